package machine

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"path"
	"regexp"
	"slices"

	"fabt/internal/result"
)

// conclude records an execution whose tasks have all ended, and frees its nodes.
// Their next orders or heartbeat acknowledge it, which spares a message.
func (m *Machine) conclude(x *execution) {
	u := x.attempt.unit
	end := &End{Number: x.attempt.Attempt, Attempt: result.Attempt{Variant: m.variant(x.step).Variant, Tasks: x.records(), Findings: x.findings()}}
	if x.search != nil {
		end.Trials = x.search.Trials
	}
	if m.Options.RandomFail && end.First().Result != result.Fail && m.tossesHeads(x) {
		injected := failure(result.Injected, "FABTSUITE_RANDOM_FAIL picked this step to fail")
		injected.Role = end.Tasks[max(slices.IndexFunc(end.Tasks, func(t result.Task) bool { return t.Role.Timed }), 0)].Role.Name
		end.Findings = []result.Finding{*injected}
	}
	if first := end.First(); first.Result == result.Fail {
		m.locate(x, end.Findings)
		end.Interrupted = m.ending != "" && (first.Cause == result.Cancelled || first.Detail == m.endingReason().Detail)
	}
	end.Retake = m.retakes(x, end)
	end.Afresh = !end.Retake && x.needsFreshProcesses(end)
	end.Retry = !end.Retake && !end.Afresh && x.attempt.Without == "" && m.retries(u, end)
	if x.step.placed != nil && len(end.Findings) == 0 {
		digest := end.Digest()
		digest.Library, digest.Env, digest.Changed = "", nil, nil // the nodes' own records have these
		digest.Sample.Get, digest.Sample.Put = result.Stats{}, result.Stats{}
		digest.Sample.Trials = nil
		end.Attempt = result.Attempt{Compact: &digest}
	}
	for i := range end.Tasks {
		if log := x.tasks[i].log(); len(log) > 0 {
			end.Tasks[i].Log = m.logPath(x, x.tasks[i])
			m.out.Logs = append(m.out.Logs, Log{end.Tasks[i].Log, log})
		}
	}
	m.record(Record{End: end})
	for _, n := range x.nodes {
		n.holds = slices.DeleteFunc(n.holds, func(other *execution) bool { return other == x })
	}
	if end.Retry {
		m.backOff(u)
	}
	if end.Retake {
		m.notify("%s is taken again, since a pause fell into it", x.step.Name)
	} else if !end.Afresh {
		m.weigh(x)
	}
	m.changed = true
}

// locate says where each finding is from. Of many with one cause, only the first quotes its log.
func (m *Machine) locate(x *execution, findings []result.Finding) {
	quoted := map[result.Cause]bool{}
	for i := range findings {
		f, t := &findings[i], x.task(findings[i].Role)
		f.Node, f.Program = t.node.name, t.Params.Role.Program.Command()
		if len(t.log()) > 0 {
			f.Log = m.logPath(x, t)
		}
		if !quoted[f.Cause] {
			f.LogTail, quoted[f.Cause] = tail(t.log()), true
		}
	}
}

// skip records an attempt that needs no process to tell that it cannot run.
func (m *Machine) skip(u *unit, reason string) {
	m.record(Record{Start: &Start{Attempt: m.attempts + 1, Step: u.step.id, Repetition: u.repetition, Nodes: []string{}}})
	m.record(Record{End: &End{Number: m.attempts, Attempt: result.Attempt{
		Variant: m.variant(u.step).Variant, Findings: []result.Finding{{Result: result.Skip, Cause: result.Unsupported, Detail: reason}},
	}}})
	m.changed = true
}

// tossesHeads depends only on the run's seed and the attempt.
func (m *Machine) tossesHeads(x *execution) bool {
	return rand.New(rand.NewPCG(m.Plan.Seed, uint64(x.attempt.Attempt)<<24)).IntN(2) == 0
}

func (t *task) log() []byte {
	if !t.ended() {
		return nil
	}
	return t.status.Result.Log
}

var unsafeInName = regexp.MustCompile(`[^\w.-]+`)

func (m *Machine) logPath(x *execution, t *task) string {
	name := fmt.Sprintf("%s%s-%s-%.64s.log", LogPrefix(x.step.id), t.ID, t.Params.Role.Program.Command(), unsafeInName.ReplaceAllString(t.node.name, "_"))
	return path.Join(m.Options.LogDir, name)
}

// tail keeps the end of a log, from the start of a line.
func tail(log []byte) string {
	const most = 4096
	if len(log) > most {
		log = log[len(log)-most:]
		if _, rest, _ := bytes.Cut(log, []byte("\n")); len(rest) > 0 {
			log = rest
		}
	}
	return string(bytes.ToValidUTF8(log, []byte("\uFFFD")))
}

// LogPrefix starts the name of each of a step's logs.
func LogPrefix(step int) string { return fmt.Sprintf("step%02d-", step) }

// LogAttempt is the number of the attempt that left a log.
func LogAttempt(log string) (attempt int) {
	var step int
	_, _ = fmt.Sscanf(path.Base(log), "step%d-%d.", &step, &attempt) // 0 for a file that is not ours
	return attempt
}
