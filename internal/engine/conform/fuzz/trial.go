package fuzz

import (
	"fmt"
	"slices"
	"strings"

	"fabt/internal/engine/conform/host"
	"fabt/internal/engine/conform/runner"
	"fabt/internal/fabric"
	"fabt/internal/result"
	"fabt/internal/work/program"
)

// Trial is one run of a program.
type Trial struct {
	result.Outcome
	// Subject says in a word what failed.
	Subject string
	// Died is true if a process crashed, or was ended in a call.
	Died bool
	// Log has the statements that ran, the model's among them, and the last words of a process that died.
	Log string
}

// accuses is true of a failure that is the provider's.
func (t *Trial) accuses() bool {
	return t.Result == result.Fail && slices.Contains([]result.Cause{result.Crash, result.Corrupt, result.Hang, result.Violation}, t.Cause)
}

// symptom is what must stay the same while a program shrinks.
func (t *Trial) symptom() string {
	if !t.accuses() {
		return ""
	}
	return string(t.Cause) + "/" + t.Subject
}

const completionFields = `fi_cq(3), "Completion fields"`

// references gives the page that a demand rests on, by its subject.
var references = map[string]string{
	"flags": `fi_cq(3), "Completion flags"`, "len": completionFields, "olen": completionFields, "tag": completionFields, "cq-data": completionFields,
	"src-addr": `fi_cq(3), "fi_cq_readfrom"`, "count": "fi_cntr(3)", "release": `fi_msg(3), "FI_MULTI_RECV"`, "silence": `fi_endpoint(3), "fi_close"`,
	"access": `fi_domain(3), "Resource Management"`, "target": `fi_rma(3), "fi_writedata"`,
	"completion": `fi_cq(3), and fi_domain(3), "Progress Models"`, "entry": "fi_cq(3)", "result": "fi_cq(3)",
	"close": `fi_endpoint(3), "fi_close"`, "cancel": `fi_endpoint(3), "fi_cancel"`, "insert": "fi_av(3)", "remove": "fi_av(3)",
}

func (t *Trial) reference() string { return references[t.Subject] }

// Death is the error of a side whose process crashed, or did not return from a call.
type Death struct {
	Cause  result.Cause
	Detail string
	// LastWords is the end of what it printed.
	LastWords string
}

func (d *Death) Error() string { return d.Detail }

// Play runs statements against the sides of a config, and has the model judge them.
func Play(statements []program.Statement, config runner.Config) (t Trial) {
	var log strings.Builder
	var death *Death
	// call names the last request if it died or failed.
	var call string
	for _, side := range []*runner.Side{&config.Put, &config.Get, &config.Third} {
		serve := *side
		*side = func(request host.Request) (host.Reply, error) {
			reply, err := serve(request)
			call = ""
			died, dead := err.(*Death) //nolint:errorlint // a side returns it bare
			if dead {
				death, call = died, requestName(request)
			} else if reply.Failed != nil && !reply.Returned(fabric.ErrAgain) {
				call = requestName(request)
			}
			return reply, err
		}
	}
	env, rest := program.Environment(statements)
	for _, s := range statements[:len(env)] {
		fmt.Fprintln(&log, program.Mark+program.Line(s))
	}
	config.Log = &log
	r := runner.New(config)
	t.Outcome = r.Run(func() { r.Do(rest...) })
	t.Subject, t.Log = r.Subject(), log.String()
	if death != nil {
		t.Cause, t.Detail, t.Log, t.Died = death.Cause, death.Detail, t.Log+death.LastWords, true
	}
	if call != "" && (death != nil || t.Cause == result.Violation) {
		t.Subject = call
	}
	return t
}

func requestName(request host.Request) string {
	switch request.(type) {
	case host.Poll:
		return "progress"
	case host.CloseAll:
		return "close"
	case host.Allocate:
		return "register"
	}
	return strings.ToLower(strings.TrimPrefix(fmt.Sprintf("%T", request), "host."))
}

// Saved is the program in a trial's log, which says itself what it expects.
func (t *Trial) Saved() string {
	var b strings.Builder
	for line := range strings.Lines(t.Log) {
		statement, marked := strings.CutPrefix(line, program.Mark)
		if marked {
			b.WriteString(statement)
		}
	}
	return b.String()
}
