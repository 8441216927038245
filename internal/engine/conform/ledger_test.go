package conform

import (
	"slices"
	"strings"
	"testing"

	"fabt/internal/engine/conform/host"
	"fabt/internal/fabric"
	"fabt/internal/result"
	"fabt/internal/work/catalog"
)

func inEachPoll(e host.Entry) tamper {
	return func(request host.Request, reply *host.Reply) {
		if _, polls := request.(host.Poll); polls {
			reply.Entries = append(reply.Entries, e)
		}
	}
}

func TestEveryFamilyFailsOnAPhantom(t *testing.T) {
	phantoms := []host.Entry{
		{}, {Code: fabric.ErrOther}, {Completion: fabric.Completion{Context: 8, Flags: fabric.Recv | fabric.Msg}},
		{Completion: fabric.Completion{Flags: fabric.RemoteCQData | fabric.RemoteWrite}},
	}
	played := map[string]bool{}
	for _, c := range slices.Backward(catalog.Cases()) {
		if played[c.Family] {
			continue
		}
		played[c.Family] = true
		fault := inEachPoll(phantoms[len(played)%len(phantoms)])
		o := playBoth(t, c.Name, fault, fault)
		if o.Cause != result.Violation || !strings.Contains(o.Detail, "no completion without an operation") {
			t.Errorf("%s: got %s %s", c.Name, o.Result, o.Detail)
		}
	}
	if len(played) != len(families) {
		t.Errorf("played %d of %d families", len(played), len(families))
	}
}

// repeatLater gives the nth entry again, in the next poll.
func repeatLater(n int) tamper {
	var held []host.Entry
	return func(request host.Request, reply *host.Reply) {
		if _, polls := request.(host.Poll); !polls {
			return
		}
		again := held
		held = nil
		for _, e := range reply.Entries {
			n--
			if n == 0 {
				held = append(held, e)
			}
		}
		reply.Entries = append(reply.Entries, again...)
	}
}

func TestAnyOneEntryDoubledFails(t *testing.T) {
	for _, name := range []string{"option/set/limits/before-enable", "completion/release/posted", "completion/empty/write-data", "cancel/msg/once"} {
		entries := 0
		o := play(t, name, eachEntry(func(*host.Entry) { entries++ }))
		if o.Result != result.OK || entries == 0 {
			t.Fatalf("untouched, %s gives %d entries and %+v", name, entries, o)
		}
		for _, n := range slices.Compact([]int{1, (entries + 1) / 2, entries}) {
			o = play(t, name, repeatLater(n))
			if o.Cause != result.Violation {
				t.Errorf("%s with entry %d of %d doubled: got %s %s", name, n, entries, o.Result, o.Detail)
			}
		}
	}
}

func TestLedger(t *testing.T) {
	op := func(id int, kind fabric.Kind, form fabric.Form, flags uint64) host.Op {
		return host.Op{ID: id, Call: fabric.Call{Kind: kind, Form: form, Flags: flags}}
	}
	send, inject := op(1, fabric.OpSend, fabric.FormPlain, 0), op(1, fabric.OpSend, fabric.FormInject, 0)
	pool := op(2, fabric.OpRecv, fabric.FormMessage, fabric.MultiRecv)
	message := host.Entry{Op: 2, Completion: fabric.Completion{Len: 8}}
	release := host.Entry{Op: 2, Completion: fabric.Completion{Flags: fabric.MultiRecv}}
	cancelled, broken := host.Entry{Op: 2, Code: fabric.ErrCanceled}, host.Entry{Code: fabric.ErrOther}
	for name, c := range map[string]struct {
		provoked bool
		posted   []host.Op
		allowed  []host.Entry
		excess   host.Entry
	}{
		"refused call":       {excess: host.Entry{Op: 1}},
		"injected":           {posted: []host.Op{inject}, excess: host.Entry{Op: 1}},
		"posted twice":       {posted: []host.Op{send, send}, allowed: []host.Entry{{Op: 1}, {Op: 1}}, excess: host.Entry{Op: 1}},
		"write without data": {posted: []host.Op{op(1, fabric.OpWrite, fabric.FormPlain, 0)}},
		"write with data":    {posted: []host.Op{op(1, fabric.OpWrite, fabric.FormInjectData, 0)}, allowed: []host.Entry{{}}},
		"messages":           {posted: []host.Op{pool, send, inject}, allowed: []host.Entry{message, release, message}, excess: message},
		"release":            {posted: []host.Op{pool}, allowed: []host.Entry{cancelled, release}, excess: release},
		"cancel":             {posted: []host.Op{pool}, allowed: []host.Entry{release, cancelled}, excess: cancelled},
		"error unprovoked":   {excess: broken},
		"errors without end": {provoked: true, allowed: slices.Repeat([]host.Entry{broken}, mostComplaints), excess: broken},
		"success provoked":   {provoked: true},
	} {
		l := ledger{provoked: c.provoked}
		l.post(1, c.posted)
		for _, e := range c.allowed {
			if expected := l.account(1, e); expected != "" {
				t.Errorf("%s: at %v, expected %s", name, e, expected)
			}
		}
		if l.account(1, c.excess) == "" {
			t.Errorf("%s: %v passed", name, c.excess)
		}
	}
	var l ledger
	l.post(1, []host.Op{send})
	if l.account(2, host.Entry{Op: 1}) == "" {
		t.Error("an entry passed on another endpoint's queue")
	}
}
