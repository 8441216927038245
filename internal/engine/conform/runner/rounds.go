package runner

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"fabt/internal/engine/conform/host"
	"fabt/internal/engine/conform/model"
	"fabt/internal/engine/lifecycle"
	"fabt/internal/result"
	"fabt/internal/work/program"
)

const (
	// settleRounds lets whatever is on its way arrive. Each round is a round trip
	// on the side channel, so they stretch with the network's latency.
	settleRounds = 5
	// spinRounds without a completion pass before a wait begins to pause.
	spinRounds = 100
	// leastRounds must pass as well as the patience, so that a starved
	// process does not blame the provider.
	leastRounds = 400
	// loggedEntries is how many of a poll's entries the log shows.
	loggedEntries = 4
)

var modes = map[program.Mode]host.PollMode{
	program.Reading: host.Reading, program.ReadingFrom: host.ReadingFrom, program.ProgressOnly: host.ProgressOnly, program.Sleeping: host.Sleeping,
}

func (r *Runner) poll(e *endpoint) {
	if e.mode == program.NoProgress {
		return
	}
	reply := r.must(e.side, host.Poll{Port: e.id, Habit: modes[e.mode]})
	if !e.waiting {
		e.since = lifecycle.Now()
	}
	e.waiting, e.blocked = reply.Waiting, max(e.blocked, reply.Blocked)
	if e.mode != program.ProgressOnly && !e.waiting {
		e.counts = reply.Counts
	}
	for i, entry := range reply.Entries {
		c := model.Completion{Entry: entry, Reader: e.EP}
		posted, known := r.contexts[entry.Op]
		if known {
			c.Of, c.Index = posted.Op, posted.index
			posted.entries = append(posted.entries, c)
		}
		e.log, e.fresh = append(e.log, c), false
		r.heard++
		r.Advances.Add(1)
		objection := r.model.Account(c)
		if i < loggedEntries || objection != nil {
			fmt.Fprintf(r.Log, "  %v reads %v %v\n", e.EP, c.Of, entry)
		}
		if objection != nil {
			r.record(program.Settle{})
			r.record(*objection)
			r.fail(result.Violation, objection.Want, entry.String())
		}
	}
	if reply.Event != "" {
		r.event(e, reply.Event)
	}
}

func (r *Runner) event(e *endpoint, text string) {
	e.events = append(e.events, text)
	fmt.Fprintf(r.Log, "  %v reads the %s\n", e.EP, text)
	objection := r.model.Event(e.EP)
	if objection != nil {
		r.record(program.Settle{})
		r.record(*objection)
		r.fail(result.Violation, objection.Want, text)
	}
}

// round attends to each endpoint once, and reports whether one had a completion.
func (r *Runner) round() bool {
	before := r.heard
	for _, e := range r.active {
		r.poll(e)
	}
	return r.heard != before
}

// settle gives what has been posted the chance to go as far as it can.
func (r *Runner) settle() {
	for quiet := 0; quiet < settleRounds; quiet++ {
		if r.round() {
			quiet = 0
		}
	}
}

func (r *Runner) patience() time.Duration {
	if slices.ContainsFunc(r.active, func(e *endpoint) bool { return e.fresh }) {
		return max(r.Patience, r.FirstContact)
	}
	return r.Patience
}

// within makes rounds until done, and reports whether that came in time.
func (r *Runner) within(done func() bool) bool {
	since, quiet, taken := lifecycle.Now(), 0, r.taken
	for !done() {
		if taken != r.taken { // injected operations have no completions
			since, quiet, taken = lifecycle.Now(), 0, r.taken
		}
		if quiet > leastRounds && lifecycle.Now()-since > r.patience() {
			return false
		} else if quiet > spinRounds {
			time.Sleep(min(time.Millisecond, r.patience()/leastRounds))
		}
		quiet++
		if r.round() {
			since, quiet = lifecycle.Now(), 0
		}
	}
	return true
}

// await makes rounds until done, or fails the program.
func (r *Runner) await(expected string, done func() bool) {
	if !r.within(done) {
		r.hung(expected, "")
	}
}

func (r *Runner) awaitCondition(s program.Await) {
	until, _ := s.Until.Parse() // the checker has
	switch {
	case r.within(func() bool {
		for _, op := range s.Offering {
			r.offer(r.ops[op], r.ops[op].Count())
		}
		return until.Value(r.Observe) != 0
	}):
	case s.Violation:
		r.fail(result.Violation, s.Want, fmt.Sprintf("%s after %v", r.describe(s.Until), r.patience()))
	case len(s.Offering) > 0:
		r.hung(s.Want, r.tally(s.Offering)+", then ")
	default:
		r.hung(s.Want, "")
	}
}

func (r *Runner) tally(series []program.Op) string {
	var each []string
	for _, op := range series {
		o := r.ops[op]
		each = append(each, fmt.Sprintf("%d calls of %s return 0 and %d complete", o.posted, o.Call, len(o.entries)))
	}
	return strings.Join(each, ", ")
}

// hung tells a lost wake-up from a completion that never came.
func (r *Runner) hung(expected, before string) {
	patience := r.patience()
	for _, e := range r.active {
		if e.mode != program.Sleeping || !e.waiting {
			continue
		}
		heard := r.heard
		e.mode = program.Reading
		r.settle()
		if r.heard != heard {
			r.fail(result.Violation, "the wait descriptor to become ready, since fi_trywait had returned 0",
				fmt.Sprintf("that it stayed silent for %v, and then fi_cq_read brought a completion", patience))
		}
	}
	r.fail(result.Hang, expected, fmt.Sprintf("%snothing for %v%s", before, patience, r.unexpectedEntries()))
}

// unexpectedEntries lists the entries that may explain why an awaited one is missing.
func (r *Runner) unexpectedEntries() string {
	var odd []string
	for _, e := range r.active {
		for _, c := range e.log {
			if c.Code != 0 || c.Of == 0 && c.Flags&program.RemoteCQData == 0 {
				odd = append(odd, c.String())
			}
		}
		for _, event := range e.events {
			odd = append(odd, "{"+event+"}")
		}
	}
	if len(odd) == 0 {
		return ""
	}
	return ", after " + strings.Join(slices.Compact(odd[max(0, len(odd)-3):]), " and ")
}

func (r *Runner) block(s program.Block) {
	e := r.eps[s.EP]
	r.must(e.side, host.Block{Port: e.id, Timeout: time.Duration(s.Timeout) * time.Millisecond})
	e.waiting, e.since = true, lifecycle.Now()
	// The thread gives no sign once it is inside. If it is late, the program only proves less.
	time.Sleep(5 * time.Millisecond)
}

func (r *Runner) signal(e *endpoint) {
	r.await("fi_cq_signal to end fi_cq_sread", func() bool {
		r.must(e.side, host.Signal{Port: e.id})
		return !e.waiting
	})
}
