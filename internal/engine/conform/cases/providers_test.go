package cases

import (
	"io"
	"strings"
	"testing"

	"fabt/internal/engine/conform/host"
	"fabt/internal/engine/conform/runner"
	"fabt/internal/fabric"
	"fabt/internal/result"
	"fabt/internal/work/program"
)

// cxiCalls is a double for cxi, which has CQ data for messages alone, and no FI_DISCARD.
func cxiCalls(request host.Request, reply *host.Reply) {
	reply.Limits.NoWriteData = true
	failing("FI_DISCARD", "fi_trecvmsg", fabric.ErrBadFlags)(request, reply)
	post, posts := request.(host.Post)
	if posts && post.Ops[0].Call.Kind == fabric.OpWrite && post.Ops[0].Call.Data != 0 {
		reply.Number, reply.Failed = 0, &fabric.Error{Call: "fi_writedata", Code: fabric.ErrNoSys}
	}
}

func TestWhatCxiLacksIsSkipped(t *testing.T) {
	for name, reason := range map[string]string{
		"completion/msg-data/target/data":   "",
		"completion/write-data/target/data": "no remote CQ data with writes",
		"completion/peek/claim":             "",
		"completion/peek/discard":           "FI_PEEK|FI_DISCARD returned -FI_EBADFLAGS",
	} {
		want := result.Skip
		if reason == "" {
			want = result.OK
		}
		o := playBoth(t, name, cxiCalls, cxiCalls)
		if o.Result != want || !strings.Contains(o.Detail, reason) {
			t.Errorf("%s: got %s: %s", name, o.Result, o.Detail)
		}
	}
	refusal := failing("fi_writemsg", "fi_writemsg", fabric.ErrBadFlags)
	wantCause(t, playBoth(t, "completion/delivery", refusal, refusal), result.Violation, "fi_writemsg to succeed")
}

// lacking is a double for a provider such as lnx, which opens no port with these capabilities.
func lacking(caps uint64) tamper {
	return func(request host.Request, reply *host.Reply) {
		open, opens := request.(host.Open)
		if opens && open.Spec.Caps&caps != 0 {
			reply.Missing = "not offered"
		}
		reply.Limits.Caps &^= caps
	}
}

func TestACaseTakesTheMessagesThatThereAre(t *testing.T) {
	for _, lacks := range []uint64{fabric.Msg | fabric.RMA, fabric.Tagged} {
		for name, partly := range map[string]bool{"completion/format/msg": false, "wait/sread/timeout": false, "endpoint/discard/receives/minimal": true} {
			o := playLacking(t, name, lacks, lacking(lacks), lacking(lacks))
			if o.Result != result.OK || (len(o.Stats.Unchecked) > 0) != partly {
				t.Errorf("%s without %s: got %+v", name, host.CapNames(lacks), o)
			}
		}
	}
	o := playLacking(t, "cancel/msg/once", fabric.Msg, lacking(fabric.Msg), lacking(fabric.Msg))
	if o.Result != result.Skip {
		t.Errorf("a case about untagged messages ran without them: %+v", o)
	}
}

// unordered is a double for efa-direct, whose messages may overtake each other.
func unordered(_ host.Request, reply *host.Reply) { reply.Limits.Order = 0 }

func TestOnlyCasesThatNeedOrderSkipWithoutIt(t *testing.T) {
	for name, want := range map[string]result.Result{
		"completion/msg/target/payload": result.OK, "completion/read/initiator/payload": result.OK, "cancel/msg/once": result.OK,
		"completion/format/msg": result.Skip, "exhaust/transmit/msg": result.Skip,
	} {
		o := playBoth(t, name, unordered, unordered)
		if o.Result != want || want == result.Skip && !strings.Contains(o.Detail, "FI_ORDER_SAS") {
			t.Errorf("%s: got %s: %s", name, o.Result, o.Detail)
		}
	}
}

func TestAnEventFailsACaseThatBrokeNothing(t *testing.T) {
	raise := func(request host.Request, reply *host.Reply) {
		if _, polls := request.(host.Poll); polls {
			reply.Event = "event queue: the provider's words"
		}
	}
	wantCause(t, play(t, "cancel/msg/once", raise), result.Violation, "observed event queue: the provider's words")
}

func TestAFailureQuotesTheProvider(t *testing.T) {
	spoil := eachEntry(func(e *host.Entry) { e.Code, e.Cause = fabric.ErrOther, "the provider's words" })
	wantCause(t, play(t, "completion/msg/target/payload", spoil), result.Violation, "err the provider's words")
}

// The provider here is a double, which takes one injected message in each round.
func TestOperationsThatAreTakenCountAsProgress(t *testing.T) {
	taken := 0
	trickle := func(request host.Request) (reply host.Reply, _ error) {
		if _, posts := request.(host.Post); posts {
			taken++
			reply.Number, reply.Failed = 1, &fabric.Error{Code: fabric.ErrAgain}
		}
		reply.Limits.Order = fabric.SendAfterSend
		return reply, nil
	}
	statements, err := program.Parse(`open ep1 side=put caps=FI_MSG
bind ep1
enable ep1
insert ep1 peer=ep1
alloc buf1 ep=ep1 size=8 access=FI_SEND
post op1 ep=ep1 call=fi_inject peer=ep1 buffer=buf1 local=0+8 times=500
`)
	if err != nil {
		t.Fatal(err)
	}
	r := runner.New(runner.Config{Put: trickle, Get: trickle, Log: io.Discard})
	o := r.Run(func() {
		r.Do(statements...)
		r.Stop(result.Unsupported, "all were taken")
	})
	if o.Result != result.Skip || taken != 500 {
		t.Errorf("after %d operations: %+v", taken, o)
	}
}
