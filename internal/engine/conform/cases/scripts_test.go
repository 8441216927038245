package cases

import (
	"io"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"fabt/internal/engine/conform/host"
	"fabt/internal/engine/conform/runner"
	"fabt/internal/engine/lifecycle"
	"fabt/internal/fabric"
	"fabt/internal/result"
	"fabt/internal/work/catalog"
	"fabt/internal/work/program"
)

// TestMain gives the provider the heap that it has in fabtget and fabtput.
func TestMain(m *testing.M) {
	fabric.KeepHeap()
	fabric.PerturbHeap()
	m.Run()
}

func TestCatalogAndScriptsAreInStep(t *testing.T) {
	used := map[string]bool{}
	for _, c := range catalog.Cases() {
		used[c.Family] = true
		if _, err := scriptFor(c); err != nil {
			t.Errorf("%s: %v", c.Name, err)
		}
	}
	for _, name := range slices.AppendSeq(slices.Collect(maps.Keys(families)), maps.Keys(routines)) {
		if !used[name] {
			t.Errorf("the catalog has no case of family %s", name)
		}
	}
	if _, err := scriptFor(catalog.Case{Family: "completion/*/*/*", Words: []string{"msg", "nobody", "tag"}}); err == nil {
		t.Error("a word that no table has was accepted")
	}
}

func TestLayoutIsOddAndComplete(t *testing.T) {
	for _, size := range []int{0, 1, small, large} {
		for count := 1; count <= fabric.MaxRequestSegments; count++ {
			for _, hollow := range []bool{false, true} {
				segments, span := layout(size, count, hollow)
				total, end := 0, 0
				for _, s := range segments {
					if s.Offset%2 == 0 || s.Offset <= end || s.Size < 0 || s.Size == 0 && size >= small && !hollow {
						t.Errorf("layout(%d, %d, %t) has %+v after byte %d", size, count, hollow, s, end)
					}
					total, end = total+s.Size, s.Offset+s.Size
				}
				if len(segments) != count || total != size || span != end {
					t.Errorf("layout(%d, %d, %t) = %v, %d", size, count, hollow, segments, span)
				}
			}
		}
	}
}

// tamper is a double for a faulty provider: it spoils what the real one replied.
type tamper func(host.Request, *host.Reply)

func eachEntry(invalidate func(*host.Entry)) tamper {
	return func(_ host.Request, reply *host.Reply) {
		for i := range reply.Entries {
			invalidate(&reply.Entries[i])
		}
	}
}

// atByte flips a byte of each region that is not the greeting's, counting from the end if negative.
func atByte(offset int) tamper {
	return func(request host.Request, reply *host.Reply) {
		if _, loads := request.(host.Load); loads && len(reply.Bytes) > 1000 {
			reply.Bytes = slices.Clone(reply.Bytes)
			reply.Bytes[(offset+len(reply.Bytes))%len(reply.Bytes)]++
		}
	}
}

func loseEntry(n int) tamper {
	return func(_ host.Request, reply *host.Reply) {
		reply.Entries = slices.DeleteFunc(reply.Entries, func(host.Entry) bool { n--; return n == 0 })
	}
}

func doubleEntries(_ host.Request, reply *host.Reply) {
	reply.Entries = append(reply.Entries, reply.Entries...)
}

// growing has each census find so much more than the last.
func growing(step host.Held) tamper {
	var held host.Held
	return func(request host.Request, reply *host.Reply) {
		if _, counts := request.(host.Census); counts {
			held.Descriptors, held.Mappings = held.Descriptors+step.Descriptors, held.Mappings+step.Mappings
			reply.Held = held
		}
	}
}

func neverSleep(_ host.Request, reply *host.Reply) { reply.Waiting = false }

// neverWake withholds a sleeper's entries until it reads the queue unprompted.
func neverWake() tamper {
	var held []host.Entry
	return func(request host.Request, reply *host.Reply) {
		if poll, ok := request.(host.Poll); ok && poll.Habit == host.Sleeping {
			held, reply.Entries, reply.Waiting = append(held, reply.Entries...), nil, true
		} else if ok {
			held, reply.Entries = nil, append(held, reply.Entries...)
		}
	}
}

func lackEverything(_ host.Request, reply *host.Reply) { reply.Missing = "lacks FI_TAGGED" }

// play runs a case between two hosts of this process, over the provider that opens fastest.
// Only the target is tampered with.
func play(t *testing.T, name string, invalidate tamper) result.Outcome {
	t.Helper()
	return playBoth(t, name, func(host.Request, *host.Reply) {}, invalidate)
}

func playBoth(t *testing.T, name string, atInitiator, atTarget tamper) result.Outcome {
	t.Helper()
	return playLacking(t, name, 0, atInitiator, atTarget)
}

func playLacking(t *testing.T, name string, lacks uint64, atInitiator, atTarget tamper) result.Outcome {
	t.Helper()
	c, _ := catalog.Find(name)
	r, closeAll := runnerFor(t, c, io.Discard, atInitiator, atTarget)
	defer closeAll()
	return Run(c, r, program.Caps(lacks))
}

func runnerFor(t *testing.T, c catalog.Case, log io.Writer, atInitiator, atTarget tamper) (r *runner.Runner, closeAll func()) {
	t.Helper()
	infos, err := lifecycle.Options{Provider: "sockets", Iface: "lo"}.Find(fabric.Msg|fabric.Tagged|fabric.RMA, nil)
	if err != nil {
		t.Fatal(err)
	}
	near, far := host.New(infos[0]), host.New(infos[0])
	through := func(h *host.Host, invalidate tamper) runner.Side {
		return func(r host.Request) (host.Reply, error) {
			reply := h.Serve(r)
			invalidate(r, &reply)
			return reply, nil
		}
	}
	const patience = 500 * time.Millisecond
	r = runner.New(runner.Config{
		Put: through(near, atInitiator), Get: through(far, atTarget), Third: through(near, atInitiator), Patience: patience, FirstContact: 5 * patience, Log: log, Reference: c.Reference,
	})
	return r, func() {
		far.Serve(host.CloseAll{})
		near.Serve(host.CloseAll{})
	}
}

func wantCause(t *testing.T, o result.Outcome, cause result.Cause, text string) {
	t.Helper()
	if o.Result != result.Fail || o.Cause != cause || !strings.Contains(o.Detail, text) {
		t.Errorf("want %s with %q, got %+v", cause, text, o)
	}
}

func TestEachCheckCanFail(t *testing.T) {
	for _, tc := range []struct {
		name       string
		invalidate tamper
		cause      result.Cause
		text       string
	}{
		{"completion/tagged/target/flag-recv", eachEntry(func(e *host.Entry) { e.Flags &^= fabric.Recv }), result.Violation, "expected FI_RECV in"},
		{"completion/tagged/target/no-stray-flags", eachEntry(func(e *host.Entry) { e.Flags |= fabric.RMA }), result.Violation, "expected no FI_RMA in"},
		{"completion/tagged/target/length", eachEntry(func(e *host.Entry) { e.Len++ }), result.Violation, "expected len 8,"},
		{"completion/tagged/target/tag", eachEntry(func(e *host.Entry) { e.Tag ^= 1 << 40 }), result.Violation, "expected tag 0x"},
		{"completion/write-data/target/data", eachEntry(func(e *host.Entry) { e.Data++ }), result.Violation, "expected data 0x"},
		{"completion/tagged/target/context", doubleEntries, result.Violation, "expected one completion of fi_trecv"},
		{"completion/msg/target/payload", atByte(host.Guard + 500), result.Corrupt, "at offset 500 "},
		{"vector/write/medium", atByte(-1), result.Corrupt, "expected bytes ee at offset"},
		{"exhaust/transmit/write-data", loseEntry(700), result.Hang, "1500 calls of fi_writemsg return 0 and 1500 complete"},
		{"cancel/tagged/once", eachEntry(func(e *host.Entry) { e.Code = 0 }), result.Violation, "expected an FI_ECANCELED"},
		{"completion/release/posted", eachEntry(func(e *host.Entry) { e.Flags &^= fabric.MultiRecv }), result.Violation, "expected FI_MULTI_RECV"},
		{"peer/churn/closed-first", growing(host.Held{Descriptors: 1}), result.Leak, "more descriptors each time"},
		{"peer/churn/removed-first", growing(host.Held{Mappings: 1}), result.Leak, "more shared mappings each time"},
		{"exhaust/mixed/write", loseEntry(300), result.Hang, "700 calls of fi_writemsg return 0"},
		{"wait/idle/fresh", neverSleep, result.Violation, "kept awake"},
		{"wait/wake/tagged/target", neverWake(), result.Violation, "it stayed silent"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			if o := play(t, tc.name, func(host.Request, *host.Reply) {}); o.Result != result.OK {
				t.Fatalf("untouched, it gives %+v", o)
			}
			if o := play(t, tc.name, tc.invalidate); o.Cause != tc.cause || !strings.Contains(o.Detail, tc.text) || !strings.Contains(o.Detail, "(3), ") {
				t.Errorf("want %s with %q and the manual, got %s: %s", tc.cause, tc.text, o.Cause, o.Detail)
			}
		})
	}
	if n := fabric.OpenHandles(); n != 0 {
		t.Errorf("%d handles leaked", n)
	}
}

func TestOneFaultHidesNoOther(t *testing.T) {
	noRecvFlag := eachEntry(func(e *host.Entry) { e.Flags &^= fabric.Recv })
	if o := play(t, "completion/tagged/target/flag-tagged", noRecvFlag); o.Result != result.OK {
		t.Errorf("got %+v", o)
	}
}

func TestAMissingCapabilityIsASkip(t *testing.T) {
	want := result.Outcome{Result: result.Skip, Cause: result.Unsupported, Detail: "lacks FI_TAGGED"}
	if o := play(t, "cancel/tagged/once", lackEverything); o.Result != want.Result || o.Cause != want.Cause || o.Detail != want.Detail {
		t.Errorf("got %+v", o)
	}
}
