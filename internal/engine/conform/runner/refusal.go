package runner

import (
	"fmt"
	"slices"

	"fabt/internal/engine/conform/host"
	"fabt/internal/fabric"
	"fabt/internal/result"
	"fabt/internal/work/program"
)

// requirements lists the calls that a provider must have for what it advertises.
const requirements = `fi_provider(7), "Provider requirements"`

var (
	// discoveryCalls fail for what is wrong with the node, whatever their code.
	discoveryCalls = []string{"fi_getinfo", "fi_fabric", "fi_domain"}
	// optionalCalls are those that the requirements leave out.
	optionalCalls = []string{"fi_cancel", "fi_cq_readfrom", "fi_cq_sread", "fi_cq_signal", "fi_trywait", "fi_cntr_open"}
)

// succeeded ends the program if a call failed. It is a skip only for a call that a provider may lack.
func (r *Runner) succeeded(request host.Request, reply host.Reply) host.Reply {
	switch {
	case reply.Failed == nil:
	case reply.Returned(fabric.ErrNoMemory, fabric.ErrTooManyOpen):
		r.Stop(result.Limit, "%v", reply.Failed)
	case slices.Contains(discoveryCalls, reply.Failed.Call):
		r.Stop(result.Setup, "%v", reply.Failed)
	case reply.Returned(fabric.ErrBadFlags) && optionalFlags(request, reply) != 0:
		r.Stop(result.Unsupported, "%s returned -FI_EBADFLAGS, and the manual does not require it", r.optional(request, reply))
	case !reply.Returned(fabric.ErrNoSys, fabric.ErrNotSupported):
		r.fail(result.Violation, reply.Failed.Call+" to succeed", reply.Failed.Code.Error())
	default:
		code := "-FI_EOPNOTSUPP"
		if reply.Returned(fabric.ErrNoSys) {
			code = "-FI_ENOSYS"
		}
		what := r.optional(request, reply)
		if what != "" {
			r.Stop(result.Unsupported, "%s returned %s, and the manual does not require it", what, code)
		}
		r.fail(result.Violation, fmt.Sprintf("%s to work, as %s asks for what the provider advertises", reply.Failed.Call, requirements), code)
	}
	return reply
}

// optionalFlags returns those flags of a refused operation that a provider may lack.
func optionalFlags(request host.Request, reply host.Reply) uint64 {
	post, ok := request.(host.Post)
	if !ok {
		return 0
	}
	flags := fabric.Peek | fabric.Claim | fabric.Discard
	if reply.Returned(fabric.ErrNotSupported) { // the call is there, and a level of completion may not be
		flags |= fabric.DeliveryComplete
	}
	return flags & post.Ops[reply.Number].Call.Flags
}

// optional names the call that failed, if a provider may lack it.
func (r *Runner) optional(request host.Request, reply host.Reply) string {
	call := reply.Failed.Call
	switch q := request.(type) {
	case host.Open:
		if call == "fi_cq_open" && q.Spec.Wait != host.NoWait {
			return call + " with a wait object"
		} else if call == "fi_cq_open" && q.Spec.Format == fabric.FormatData && reply.Limits.DataSize == 0 {
			return call + " with FI_CQ_FORMAT_DATA"
		}
	case host.Post:
		flags := optionalFlags(request, reply)
		if flags != 0 {
			return call + " with " + host.FlagNames(flags)
		}
	case host.Poll:
		// It is the only call that delivers what FI_SOURCE promises.
		if call == "fi_cq_readfrom" && r.eps[program.EP(q.Port)].limits.Caps&fabric.Source != 0 {
			return ""
		}
	}
	if slices.Contains(optionalCalls, call) {
		return call
	}
	return ""
}
