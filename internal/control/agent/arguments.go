package agent

import (
	"cmp"
	"fmt"
	"strconv"

	"golang.org/x/sys/unix"

	"fabt/internal/control/protocol"
	"fabt/internal/work"
)

// flagList builds a command line, leaving out what has its default.
type flagList []string

func (f *flagList) text(flag, value string) {
	if value != "" {
		*f = append(*f, flag, value)
	}
}

// eventsFlag names the first descriptor after the standard three.
var eventsFlag = []string{"--events", "3"}

// arguments spells out a task's parameters. They are only ever values of flags.
func (p *Programs) arguments(params *protocol.Params) []string {
	role := &params.Role
	var args flagList
	args.text("--provider", params.Variant.Provider)
	args.text("--iface", cmp.Or(p.Iface, params.Variant.Device))
	args.text("--stall-timeout", params.StallTimeout.String())
	args.text("--join-timeout", params.JoinTimeout.String())
	if role.Total > 1 {
		args.text("-n", strconv.Itoa(role.Total))
	}
	if cpus := cmp.Or(p.CPUs, params.CPUs); role.Spec.Case == "" && !role.Spec.Fuzz && (cpus != "" || role.Spec.Modes.Has(work.Pinned)) {
		args.text("-p", cmp.Or(cpus, allowedCPUs()))
	}
	if role.Barrier {
		args = append(args, "--barrier")
	}
	if role.Together {
		args = append(args, "--together")
	}
	args = append(args, role.Spec.Arguments(role.Program)...)
	if role.Peer != "" {
		args = append(args, "--", params.Address)
	}
	return args
}

// allowedCPUs spans the processors that this process may use.
func allowedCPUs() string {
	var set unix.CPUSet
	if unix.SchedGetaffinity(0, &set) != nil {
		return ""
	}
	var cpus []int
	for cpu := 0; len(cpus) < set.Count(); cpu++ {
		if set.IsSet(cpu) {
			cpus = append(cpus, cpu)
		}
	}
	return fmt.Sprintf("%d-%d", cpus[0], cpus[len(cpus)-1])
}
