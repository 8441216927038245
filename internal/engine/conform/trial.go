package conform

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"fabt/internal/engine/conform/host"
	"fabt/internal/engine/lifecycle"
	"fabt/internal/fabric"
	"fabt/internal/result"
)

const (
	// settleRounds lets whatever is on its way arrive. Each round is a round trip
	// on the side channel, so they stretch with the network's latency.
	settleRounds = 5
	// spinRounds without a completion pass before await begins to pause.
	spinRounds = 100
	// leastRounds must pass as well as the patience, so that a starved
	// process does not blame the provider.
	leastRounds = 400
)

// side carries a request to one of the two processes.
type side func(host.Request) (host.Reply, error)

// trial is one run of a script. Its methods end the script at the first
// failure, as testing.T's Fatal does.
type trial struct {
	config    Config
	near, far side
	// patience is how long a completion may take, after the last other one.
	patience time.Duration
	// lacks has the classes of transfer that the provider does not offer.
	lacks uint64
	// situation says what the script is doing, for the failure's report.
	situation string
	// remaps is set by a script that will unmap its regions and map them again.
	remaps bool

	// unchecked names what the script could not check, and why.
	unchecked []string

	ledger ledger
	ports  []*port
	ops    map[int]*op
	lastID int
	heard  int
	random *rand.ChaCha8
}

func newTrial(config Config, patience time.Duration, near, far side) *trial {
	return &trial{
		config: config, near: near, far: far, patience: patience,
		ops: map[int]*op{}, random: rand.NewChaCha8([32]byte{}),
	}
}

// ending is the panic with which stop leaves a script.
type ending struct{ result.Outcome }

func (t *trial) run(s script) (verdict result.Outcome) {
	defer func() {
		switch v := recover().(type) {
		case nil:
		case ending:
			verdict = v.Outcome
		default:
			panic(v)
		}
	}()
	s(t)
	t.reset()
	return result.Outcome{Result: result.OK, Stats: result.Stats{Unchecked: t.unchecked}}
}

// reset closes everything on both sides, after a last look for entries that nobody posted.
func (t *trial) reset() {
	for _, p := range t.ports {
		p.pollMode = host.Reading
	}
	t.settle()
	t.must(t.near, host.CloseAll{})
	t.must(t.far, host.CloseAll{})
	t.ports, t.situation, t.ledger = nil, "", ledger{}
}

func (t *trial) stop(verdict result.Outcome) { panic(ending{verdict}) }

func (t *trial) skip(missing string) {
	t.stop(failure(result.Unsupported, "%s", missing))
}

// cannotCheck notes a check that the provider's behaviour, though allowed, left no room for.
func (t *trial) cannotCheck(what, why string) {
	note := what + ": " + why
	if !slices.Contains(t.unchecked, note) {
		t.unchecked = append(t.unchecked, note)
	}
}

func (t *trial) fail(cause result.Cause, expected, observed string) {
	detail := fmt.Sprintf("expected %s; observed %s", expected, observed)
	if t.situation != "" {
		detail += "; in " + t.situation
	}
	t.stop(failure(cause, "%s [%s]", detail, t.config.Case.Reference))
}

// expect fails the case unless ok. The format describes what was observed.
func (t *trial) expect(ok bool, expected, format string, args ...any) {
	if !ok {
		t.fail(result.Violation, expected, fmt.Sprintf(format, args...))
	}
}

// ask makes a request whose call may fail.
func (t *trial) ask(s side, request host.Request) host.Reply {
	reply, err := s(request)
	switch {
	case err != nil:
		during := ""
		if call, ok := request.(fmt.Stringer); ok {
			during = " during " + call.String()
		}
		t.stop(failure(result.PeerLost, "lost fabtget%s: %v", during, err))
	case reply.Missing != "":
		t.skip(reply.Missing)
	case reply.Trouble != "":
		t.stop(failure(result.Setup, "%s", reply.Trouble))
	}
	return reply
}

// must makes a request whose call must succeed.
func (t *trial) must(s side, request host.Request) host.Reply {
	return t.succeeded(request, t.ask(s, request))
}

func (t *trial) nextID() int {
	t.lastID++
	return t.lastID
}

// bytes returns a payload unlike any other of the case.
func (t *trial) bytes(size int) []byte {
	b := make([]byte, size)
	_, _ = t.random.Read(b) // it cannot fail
	return b
}

// round attends to each port once.
func (t *trial) round() {
	for _, p := range t.ports {
		p.poll()
	}
}

// settle gives what has been posted the chance to go as far as it can.
func (t *trial) settle() {
	for quiet := 0; quiet < settleRounds; quiet++ {
		before := t.heard
		t.round()
		if t.heard != before {
			quiet = 0
		}
	}
}

// within makes rounds until done, and reports whether that came in time.
func (t *trial) within(patience time.Duration, done func() bool) bool {
	since, quiet := lifecycle.Now(), 0
	for !done() {
		if quiet > leastRounds && lifecycle.Now()-since > patience {
			return false
		} else if quiet > spinRounds {
			time.Sleep(time.Millisecond)
		}
		before := t.heard
		t.round()
		quiet++
		if t.heard != before {
			since, quiet = lifecycle.Now(), 0
		}
	}
	return true
}

// await makes rounds until done, or fails the case.
func (t *trial) await(expected string, done func() bool) {
	if !t.within(t.patience, done) {
		t.hung(expected)
	}
}

// hung tells a lost wake-up from a completion that never came.
func (t *trial) hung(expected string) {
	for _, p := range t.ports {
		if p.pollMode == host.Sleeping && p.waiting {
			before := t.heard
			p.pollMode = host.Reading
			t.settle()
			t.expect(t.heard == before, "the wait descriptor to become ready, since fi_trywait had returned 0",
				"that it stayed silent for %v, and then fi_cq_read brought a completion", t.patience)
		}
	}
	t.fail(result.Hang, expected, fmt.Sprintf("nothing for %v%s", t.patience, t.unexpectedEntries()))
}

// unexpectedEntries lists the entries that may explain why an awaited one is missing.
func (t *trial) unexpectedEntries() string {
	var odd []string
	for _, p := range t.ports {
		for _, e := range p.log {
			if e.Code != 0 || e.Op == 0 && e.Flags&fabric.RemoteCQData == 0 {
				odd = append(odd, e.String())
			}
		}
	}
	if len(odd) == 0 {
		return ""
	}
	return ", after " + strings.Join(slices.Compact(odd[max(0, len(odd)-3):]), " and ")
}
