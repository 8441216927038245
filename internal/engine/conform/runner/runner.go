// Package runner owns the execution of conformance programs. It turns each statement
// into requests to the two processes, keeps what they observe, and has the model
// judge that. It knows no case.
package runner

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync/atomic"
	"time"

	"fabt/internal/engine/conform/host"
	"fabt/internal/engine/conform/model"
	"fabt/internal/engine/lifecycle"
	"fabt/internal/fabric"
	"fabt/internal/result"
	"fabt/internal/work/program"
)

// Side carries a request to one of the two processes.
type Side func(host.Request) (host.Reply, error)

// Loss is the error of a side that knows what became of its process.
type Loss struct {
	Cause  result.Cause
	Detail string
}

func (l *Loss) Error() string { return l.Detail }

// Config is what a program runs with.
type Config struct {
	Put, Get, Third Side
	// Leave ends the third side. A later request starts it afresh.
	Leave func()
	// Patience is how long a completion may take, after the last other one.
	// FirstContact stands in while an endpoint has yet to hear from a new peer.
	Patience, FirstContact time.Duration
	// Log gets each statement before it runs, so even a crash leaves the program.
	Log io.Writer
	// Advances, if set, counts the statements, operations and completions.
	Advances *atomic.Int64
	// Reference ends the detail of a failure.
	Reference string
}

// Runner runs one program. Its methods end that at the first failure, as testing.T's Fatal does.
type Runner struct {
	Config
	checker program.Checker
	model   *model.Model
	note    string
	audited bool
	// subject is what the last statement is about, and nextSubject the coming one.
	subject, nextSubject string

	eps     map[program.EP]*endpoint
	buffers map[program.Buffer]*buffer
	ops     map[program.Op]*operation
	// active are the endpoints that a round attends to.
	active []*endpoint
	// contexts gives the operation that each of the hosts' numbers stands for.
	contexts map[int]context
	// heard counts completions, and taken the operations that the provider accepted.
	heard, taken int

	// last is the reply to the last call that might fail. The variables of conditions come from it.
	last               host.Reply
	value, size, spill uint64
}

// New returns a runner at the start of a program.
func New(config Config) *Runner {
	r := &Runner{Config: config}
	if r.Advances == nil {
		r.Advances = new(atomic.Int64)
	}
	r.forget()
	return r
}

func (r *Runner) forget() {
	r.model, r.note, r.active = model.New(), "", nil
	r.eps, r.buffers = map[program.EP]*endpoint{}, map[program.Buffer]*buffer{}
	r.ops, r.contexts = map[program.Op]*operation{}, map[int]context{}
}

// ending is the panic with which Stop leaves a program.
type ending struct{ result.Outcome }

// Run lets source make statements, and ends with a reset.
func (r *Runner) Run(source func()) (verdict result.Outcome) {
	defer func() {
		switch v := recover().(type) {
		case nil:
		case ending:
			verdict = v.Outcome
		default:
			panic(v)
		}
	}()
	source()
	if len(r.eps) > 0 {
		r.Do(program.Reset{})
	}
	return result.Outcome{Result: result.OK}
}

// Stop ends the program. The cause result.Unsupported makes that a skip.
func (r *Runner) Stop(cause result.Cause, format string, args ...any) {
	panic(ending{lifecycle.Outcome(lifecycle.Failf(cause, format, args...))})
}

func (r *Runner) fail(cause result.Cause, expected, observed string) {
	detail := fmt.Sprintf("expected %s; observed %s", expected, observed)
	if r.note != "" {
		detail += "; in " + r.note
	}
	if r.Reference != "" {
		detail += " [" + r.Reference + "]"
	}
	r.Stop(cause, "%s", detail)
}

// record adds a statement to the program that the log keeps.
func (r *Runner) record(s program.Statement) {
	r.subject, r.nextSubject = cmp.Or(r.nextSubject, subjectOf(s)), ""
	fmt.Fprintln(r.Log, program.Mark+program.Line(s))
}

// Do runs statements.
func (r *Runner) Do(statements ...program.Statement) {
	for _, s := range statements {
		_, resets := s.(program.Reset)
		if resets && !r.audited {
			r.Do(program.Audit{})
		}
		if resets && r.model.Forecast() != nil { // a strict audit waits only for what is due
			r.Do(program.Settle{})
			r.auditBytes()
		}
		if err := r.checker.Check(s); err != nil {
			r.Stop(result.Setup, "the program cannot go on with %q: %v", program.Line(s), err)
		}
		r.record(s)
		r.Advances.Add(1)
		r.model.Follow(s)
		_, r.audited = s.(program.Audit)
		r.execute(s)
	}
}

func (r *Runner) execute(statement program.Statement) {
	if r.executeControl(statement) || r.executeMemory(statement) || r.executeData(statement) {
		return
	}
	switch s := statement.(type) {
	case program.Attend:
		r.eps[s.EP].mode = s.Mode
	case program.Poll:
		r.poll(r.eps[s.EP])
	case program.Block:
		r.block(s)
	case program.Signal:
		r.signal(r.eps[s.EP])
	case program.Settle:
		r.settle()
	case program.Await:
		r.awaitCondition(s)
	case program.Expect:
		if !r.Holds(s.That) {
			r.fail(result.Violation, s.Want, r.describe(s.That))
		}
	case program.Assume:
		if !r.Holds(s.That) {
			r.Stop(result.Unsupported, "the provider took another way than the program, which assumes %s", s.That)
		}
	case program.Note:
		r.note = s.Text
	case program.Audit:
		r.audit()
	case program.Reset:
		r.must(r.Put, host.CloseAll{})
		r.must(r.Get, host.CloseAll{})
		if slices.ContainsFunc(r.active, onThird) {
			r.must(r.Third, host.CloseAll{})
		}
		r.forget()
	case program.Leave:
		r.Leave()
		r.active = slices.DeleteFunc(r.active, onThird)
	case program.Routine:
		r.routine(s)
	case program.Setenv:
		r.Stop(result.Setup, "setenv comes first in a program, which then needs --fuzz in place of --case")
	}
}

func onThird(e *endpoint) bool { return e.Side == program.Third }

var routineCauses = map[fabric.RoutineVerdict]result.Cause{
	fabric.RoutineViolated: result.Violation, fabric.RoutineHung: result.Hang, fabric.RoutineLeaked: result.Leak,
}

func (r *Runner) routine(s program.Routine) {
	end := r.must(r.Put, host.Routine{Name: string(s.Name), Variant: s.Variant, Patience: max(r.Patience, r.FirstContact)}).Routine
	switch end.Verdict {
	case fabric.RoutineFine:
	case fabric.RoutineLacking:
		r.Stop(result.Unsupported, "%s", end.Observed)
	case fabric.RoutineLimited:
		r.Stop(result.Limit, "%s", end.Observed)
	default:
		r.fail(routineCauses[end.Verdict], end.Expected, end.Observed)
	}
}

// audit records only an objection, since the model would raise the rest again.
func (r *Runner) audit() {
	if r.model.Forecast() != nil {
		r.model.AuditStrictly(r)
		r.audited = true
		return
	}
	for _, e := range r.active {
		e.mode = program.Reading
	}
	r.settle()
	for _, due := range r.model.Due() {
		r.Do(due)
	}
	r.auditBytes()
	r.audited = true
}

func (r *Runner) auditBytes() {
	for _, handle := range r.model.Buffers() {
		objection := r.model.Bytes(handle, r.load(r.buffers[handle]))
		if objection != nil {
			r.Do(*objection)
		}
	}
}

func (r *Runner) side(s program.Side) Side {
	return map[program.Side]Side{program.Put: r.Put, program.Get: r.Get, program.Third: r.Third}[s]
}

// ask makes a request whose call may fail.
func (r *Runner) ask(s Side, request host.Request) host.Reply {
	reply, err := s(request)
	loss, explained := errors.AsType[*Loss](err)
	switch {
	case explained:
		r.Stop(loss.Cause, "%s", loss.Detail)
	case err != nil:
		during := ""
		if call, ok := request.(fmt.Stringer); ok {
			during = " during " + call.String()
		}
		r.Stop(result.PeerLost, "lost fabtget%s: %v", during, err)
	case reply.Missing != "":
		r.Stop(result.Unsupported, "%s", reply.Missing)
	case reply.Trouble != "":
		r.Stop(result.Setup, "%s", reply.Trouble)
	}
	return reply
}

// must makes a request whose call must succeed.
func (r *Runner) must(s Side, request host.Request) host.Reply {
	return r.succeeded(request, r.ask(s, request))
}

// try is must or, for a call that may fail, ask. It sets rc.
func (r *Runner) try(may bool, s Side, request host.Request) host.Reply {
	r.last = r.ask(s, request)
	if !may {
		r.succeeded(request, r.last)
	}
	return r.last
}

// Refusal is what made the last call that was tried fail, or nil.
func (r *Runner) Refusal() *fabric.Error { return r.last.Failed }
