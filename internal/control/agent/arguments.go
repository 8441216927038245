package agent

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"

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
	if cpus := cmp.Or(p.CPUs, params.CPUs); role.Spec.Case == "" && (cpus != "" || role.Spec.Modes.Has(work.Pinned)) {
		args.text("-p", cmp.Or(cpus, allowedCPUs()))
	}
	if role.Barrier {
		args = append(args, "--barrier")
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

// cacheless turns the registration cache off. libfabric reads a size of 0 as
// "the default", so it is the count that does it; efa and opx override that.
var cacheless = []string{
	"FI_MR_CACHE_MAX_SIZE=0", "FI_MR_CACHE_MAX_COUNT=0", "FI_EFA_MR_CACHE_ENABLE=0", "FI_OPX_TID_REUSE_ENABLE=0",
}

// variables lists what a task adds to the environment.
func (p *Programs) variables(params *protocol.Params) ([]string, error) {
	env := libraryEnv(p.library(params.Variant.Library))
	if params.Role.Spec.Modes.Has(work.Cacheless) {
		env = append(env, cacheless...)
	}
	for _, name := range slices.Sorted(maps.Keys(params.Role.Env)) {
		if !work.IsFabricVariable(name) {
			return nil, fmt.Errorf("a step may not set the variable %q", name)
		}
		env = append(env, name+"="+params.Role.Env[name])
	}
	return env, nil
}

// noBacktraces keeps the PSM libraries from taking over signals as they load, and
// from leaving backtrace files behind.
var noBacktraces = []string{"IPATH_NO_BACKTRACE=1", "HFI_NO_BACKTRACE=1"}

// noteChanges adds the agent's own settings to those that the process reported,
// and the variables among those to its environment.
func noteChanges(ended *protocol.TaskResult, params *protocol.Params) {
	if ended.Env == nil {
		return // it never started
	}
	changed := map[string]string{}
	set := noBacktraces
	if params.Role.Spec.Modes.Has(work.Cacheless) {
		set = slices.Concat(set, cacheless)
	}
	for _, variable := range set {
		name, value, _ := strings.Cut(variable, "=")
		if _, own := params.Role.Env[name]; !own {
			changed[name] = value
		}
	}
	for name, value := range ended.Outcome.Changed {
		changed[name] = value
		if work.IsFabricVariable(name) {
			ended.Env[name] = value
		}
	}
	ended.Outcome.Changed = changed
}

// libraryEnv loads libfabric from a folder.
func libraryEnv(folder string) []string {
	env := slices.Clone(noBacktraces)
	if folder == "" {
		return env
	}
	if rest := os.Getenv("LD_LIBRARY_PATH"); rest != "" {
		folder += ":" + rest
	}
	return append(env, "LD_LIBRARY_PATH="+folder)
}
