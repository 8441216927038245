package cases

import (
	"encoding/hex"
	"io"
	"slices"
	"strings"
	"testing"

	"fabt/internal/engine/conform/host"
	"fabt/internal/fabric"
	"fabt/internal/result"
	"fabt/internal/work/catalog"
	"fabt/internal/work/program"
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
		if played[c.Family] || routineOf(c).Name != "" { // a routine reads its queues itself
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

func untouched(host.Request, *host.Reply) {}

// These cases look at a flag alone, so it is the audit that finds the bytes.
func TestTheAuditFindsWhatNoCaseLooksAt(t *testing.T) {
	for name, offset := range map[string]int{
		"completion/msg/target/flag-recv":       host.Guard + 500,
		"completion/tagged/target/flag-recv":    -1,
		"completion/read/initiator/flag-read":   host.Guard + 500,
		"completion/write/initiator/flag-write": 0,
	} {
		wantCause(t, play(t, name, atByte(offset)), result.Corrupt, "at offset ")
	}
}

func TestASavedProgramEndsAsItsCaseDid(t *testing.T) {
	noData := eachEntry(func(e *host.Entry) { e.Data = 0 })
	for name, fault := range map[string]tamper{
		"cancel/msg/shared-context": untouched, "completion/peek/claim": untouched, "exhaust/cq/msg": untouched, "register/remap/read": untouched,
		"option/get/others/before-enable": untouched, "recover/carry-on/bad-key/write": untouched, "wait/sread/completion": untouched,
		"completion/write-data/target/data": noData, "completion/msg/target/flag-recv": atByte(-1), "cancel/msg/once": doubleEntries,
	} {
		c, _ := catalog.Find(name)
		var log strings.Builder
		r, closeAll := runnerFor(t, c, &log, untouched, fault)
		first := Run(c, r, 0)
		closeAll()
		saved, err := program.Load(log.String())
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		r, closeAll = runnerFor(t, c, io.Discard, untouched, fault)
		again := r.Run(func() { r.Do(saved...) })
		closeAll()
		if first.Result != again.Result || first.Detail != again.Detail || first.Cause == result.Setup {
			t.Errorf("%s: first %+v, then %+v", name, first, again)
		}
	}
}

func TestProgramsHaveLibfabricsNumbers(t *testing.T) {
	for name, value := range map[string]uint64{
		"FI_MSG": fabric.Msg, "FI_TAGGED": fabric.Tagged, "FI_RMA": fabric.RMA, "FI_SEND": fabric.Send, "FI_RECV": fabric.Recv,
		"FI_READ": fabric.Read, "FI_WRITE": fabric.Write, "FI_REMOTE_READ": fabric.RemoteRead, "FI_REMOTE_WRITE": fabric.RemoteWrite,
		"FI_MULTI_RECV": fabric.MultiRecv, "FI_REMOTE_CQ_DATA": fabric.RemoteCQData, "FI_PEEK": fabric.Peek, "FI_CLAIM": fabric.Claim,
		"FI_DISCARD": fabric.Discard, "FI_INJECT": fabric.Inject, "FI_COMPLETION": fabric.WantCompletion, "FI_SOURCE": fabric.Source,
		"FI_TRANSMIT_COMPLETE": fabric.TransmitComplete, "FI_DELIVERY_COMPLETE": fabric.DeliveryComplete, "FI_LOCAL_COMM": fabric.LocalComm,
		"FI_DIRECTED_RECV": fabric.DirectedRecv, "FI_EAGAIN": uint64(fabric.ErrAgain), "FI_EBUSY": uint64(fabric.ErrBusy),
		"FI_ENOMSG": uint64(fabric.ErrNoMessage), "FI_ECANCELED": uint64(fabric.ErrCanceled), "FI_ETOOSMALL": uint64(fabric.ErrTooSmall),
		"FI_ATOMIC": fabric.Atomics, "FI_RMA_EVENT": fabric.RMAEvent,
		"FI_ETRUNC": uint64(fabric.ErrTruncated), "FI_ENOKEY": uint64(fabric.ErrNoKey), "FI_ADDR_NOTAVAIL": uint64(fabric.AnyAddr),
	} {
		if program.Constants()[name] != value {
			t.Errorf("%s is %#x, not %#x", name, value, program.Constants()[name])
		}
	}
}

func TestProgramsNumberCallsAsTheBindingDoes(t *testing.T) {
	for name, want := range map[program.Call]fabric.Call{
		"fi_send": {Kind: fabric.OpSend, Form: fabric.FormPlain}, "fi_recvv": {Kind: fabric.OpRecv, Form: fabric.FormVector},
		"fi_tinject": {Kind: fabric.OpTaggedSend, Form: fabric.FormInject}, "fi_trecvmsg": {Kind: fabric.OpTaggedRecv, Form: fabric.FormMessage},
		"fi_writedata": {Kind: fabric.OpWrite, Form: fabric.FormData}, "fi_inject_writedata": {Kind: fabric.OpWrite, Form: fabric.FormInjectData},
		"fi_read": {Kind: fabric.OpRead, Form: fabric.FormPlain},
	} {
		if fabric.Kind(name.Kind()) != want.Kind || fabric.Form(name.Form()) != want.Form {
			t.Errorf("%s is of kind %d and form %d, but the binding has %+v", name, name.Kind(), name.Form(), want)
		}
	}
}

func TestASavedProgramHasOnlyRoutinesThatCheckSomething(t *testing.T) {
	for variant, known := range map[string]bool{"limits": true, "limit": false, "churn": false, "": false} {
		err := CheckRoutines([]program.Statement{program.Settle{}, program.Routine{Name: "getinfo", Variant: variant}})
		if (err == nil) != known {
			t.Errorf("variant %q: %v", variant, err)
		}
	}
}

func TestAtomicsComputeAsTheManualSays(t *testing.T) {
	for _, c := range []struct {
		operation program.Operation
		datatype  program.Datatype
		after     string
	}{
		{"FI_MIN", "FI_INT8", "02fd00070000"}, {"FI_MIN", "FI_UINT8", "020400070000"}, {"FI_PROD", "FI_INT8", "0af4003f0000"},
		{"FI_LXOR", "FI_UINT8", "000001000100"}, {"FI_CSWAP_GT", "FI_INT8", "050400090600"}, {"FI_CSWAP_GT", "FI_UINT8", "05fd06090600"},
		{"FI_PROD", "FI_INT128", "0a000000000000000000000000000000f4ffffffffffffffffffffffffffffff"},
		{"FI_MSWAP", "FI_UINT8", "00fc060f0000"}, {"FI_SUM", "FI_DOUBLE", "0000000000001c40"}, {"FI_PROD", "FI_FLOAT_COMPLEX", "0000e04000008841"},
	} {
		_, _, _, after := compute(c.operation, c.datatype, len(c.after)/2/c.datatype.Size())
		if hex.EncodeToString(after) != c.after {
			t.Errorf("%+v: got %x", c, after)
		}
	}
}
