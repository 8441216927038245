package cases

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"fabt/internal/engine/conform/host"
	"fabt/internal/fabric"
	"fabt/internal/result"
)

// failing has the requests whose log line holds text fail in the call.
func failing(text, call string, code fabric.Errno) tamper {
	return func(request host.Request, reply *host.Reply) {
		if line, ok := request.(fmt.Stringer); ok && strings.Contains(line.String(), text) {
			reply.Number, reply.Failed = 0, &fabric.Error{Call: call, Code: code}
		}
	}
}

func TestOnlyAnOptionalCallMayBeMissing(t *testing.T) {
	const required = "fi_provider(7)"
	missing := func(call string) tamper { return failing(call, call, fabric.ErrNoSys) }
	noReadFrom := func(request host.Request, reply *host.Reply) {
		if poll, ok := request.(host.Poll); ok && poll.Habit == host.ReadingFrom {
			reply.Failed = &fabric.Error{Call: "fi_cq_readfrom", Code: fabric.ErrNoSys}
		}
	}
	noSource := func(request host.Request, reply *host.Reply) {
		reply.Limits.Caps &^= fabric.Source
		noReadFrom(request, reply)
	}
	for _, c := range []struct {
		name  string
		fault tamper
		cause result.Cause
		text  string
	}{
		{"completion/tagged/target/tag", missing("fi_trecvv"), result.Violation, required},
		{"recover/carry-on/bad-key/write", missing("fi_tsendmsg"), result.Violation, required},
		{"recover/refused/bad-key/read/ordered", missing("fi_readmsg"), result.Violation, required},
		{"address/remove/used/rich", missing("fi_av_remove"), result.Violation, required},
		{"register/remap/write", failing("fi_mr_reg", "fi_mr_reg", fabric.ErrNotSupported), result.Violation, "observed -FI_EOPNOTSUPP"},
		{"completion/format/msg", failing("fi_endpoint", "fi_cq_open", fabric.ErrNoSys), result.Violation, required},
		{"completion/source/known", noReadFrom, result.Violation, required},
		{"completion/source/not-requested", noSource, result.Unsupported, "fi_cq_readfrom returned -FI_ENOSYS"},
		{"cancel/msg/once", missing("fi_cancel"), result.Unsupported, "fi_cancel returned -FI_ENOSYS, and the manual does not require it"},
		{"completion/peek/absent", failing("FI_PEEK", "fi_trecvmsg", fabric.ErrNoSys), result.Unsupported, "fi_trecvmsg with FI_PEEK returned"},
		{"completion/delivery", missing("fi_writemsg"), result.Violation, required},
		{"completion/delivery", failing("fi_writemsg", "fi_writemsg", fabric.ErrNotSupported), result.Unsupported, "with FI_DELIVERY_COMPLETE returned"},
		{"wait/sread/timeout", failing("fi_endpoint", "fi_cq_open", fabric.ErrNoSys), result.Unsupported, "fi_cq_open with a wait object returned"},
		{"wait/sread/timeout", failing("fi_endpoint", "fi_getinfo", fabric.ErrNoSys), result.Setup, "fi_getinfo: "},
		{"cancel/msg/once", failing("fi_endpoint", "fi_fabric", fabric.ErrNotSupported), result.Setup, "fi_fabric: "},
		{"cancel/msg/once", failing("fi_endpoint", "fi_domain", fabric.ErrNoSys), result.Setup, "fi_domain: "},
	} {
		o := playBoth(t, c.name, c.fault, c.fault)
		if o.Cause != c.cause || (o.Result == result.Skip) != (c.cause == result.Unsupported) || !strings.Contains(o.Detail, c.text) {
			t.Errorf("%s: want %s with %q, got %s %s: %s", c.name, c.cause, c.text, o.Result, o.Cause, o.Detail)
		}
	}
}

func TestAPassSaysWhatItCouldNotCheck(t *testing.T) {
	for _, c := range []struct {
		name, note string
		fault      tamper
	}{
		{"option/get/min-multi-recv/after-enable", "an option that is accepted: ", failing("fi_getopt", "fi_getopt", fabric.ErrNoSys)},
		{"option/default-flags/after-enable", "the default flags: ", failing("FI_GETOPSFLAG", "fi_control", fabric.ErrNoSys)},
		{"truncate/msg/small/overflow", "olen: ", eachEntry(func(e *host.Entry) { e.Code = 0 })},
		{"completion/write-data/target/length", "len: ", eachEntry(func(e *host.Entry) { e.Len = 0 })},
		{"completion/write-data/target/data", "data: ", eachEntry(func(e *host.Entry) { e.Flags, e.Data = e.Flags&^fabric.RemoteCQData, 0 })},
	} {
		says := func(o result.Outcome) bool {
			return slices.ContainsFunc(o.Stats.Unchecked, func(note string) bool { return strings.HasPrefix(note, c.note) })
		}
		whole, hollow := play(t, c.name, func(host.Request, *host.Reply) {}), playBoth(t, c.name, c.fault, c.fault)
		if whole.Result != result.OK || says(whole) || hollow.Result != result.OK || !says(hollow) {
			t.Errorf("%s: got %+v, and with the fault %+v", c.name, whole, hollow)
		}
	}
}
