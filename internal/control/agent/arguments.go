package agent

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"time"

	"golang.org/x/sys/unix"

	"fabt/internal/control/protocol"
	"fabt/internal/work"
	"fabt/internal/work/suite"
)

// flagList builds a command line, leaving out what has its default.
type flagList []string

func (f *flagList) on(flag string, on bool) {
	if on {
		*f = append(*f, flag)
	}
}

func (f *flagList) text(flag, value string) {
	if value != "" {
		*f = append(*f, flag, value)
	}
}

func (f *flagList) number(flag string, value int64) {
	if value != 0 {
		f.text(flag, strconv.FormatInt(value, 10))
	}
}

func (f *flagList) duration(flag string, value time.Duration) {
	if value != 0 {
		f.text(flag, value.String())
	}
}

// eventsFD is the first descriptor after the standard three.
const eventsFD = 3

// arguments spells out a task's parameters. They are only ever values of flags.
func (p *Programs) arguments(params *protocol.Params) []string {
	has := func(mode suite.Mode) bool { return slices.Contains(params.Modes, mode) }
	var args flagList
	args.number("--events", eventsFD)
	args.text("--provider", params.Provider)
	args.text("--iface", cmp.Or(p.Iface, params.Iface))
	args.duration("--stall-timeout", params.StallTimeout)
	args.duration("--join-timeout", params.JoinTimeout)
	args.text("--case", params.Case)
	args.on("--soak", params.Soak)
	args.on("-c", has(suite.Cancel))
	args.on("-r", has(suite.Reregister))
	args.on("-w", has(suite.Wait))
	if params.Total > 1 {
		args.number("-n", int64(params.Total))
	}
	if cpus := cmp.Or(p.CPUs, params.CPUs); params.Case == "" && (cpus != "" || has(suite.Pinned)) {
		args.text("-p", cmp.Or(cpus, allowedCPUs()))
	}
	if params.Program == suite.Get {
		return args
	}
	if params.Total > 1 {
		args.number("-k", int64(params.Own))
	}
	workload := &params.Workload
	args.on("-g", has(suite.Contiguous))
	args.number("--bytes", workload.Bytes)
	args.duration("--duration", workload.Duration)
	args.number("--size", workload.Size)
	args.number("--depth", int64(workload.Depth))
	args.text("--op", workload.Op)
	args.on("--verify=none", workload.Unverified)
	args.on("--latency", workload.Latency)
	if params.Case == "" {
		args.text("--seed", strconv.FormatUint(params.Seed, 10))
	}
	return append(args, "--", params.Address)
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
	env := libraryEnv(p.library(params.Library))
	if slices.Contains(params.Modes, suite.Cacheless) {
		env = append(env, cacheless...)
	}
	for _, name := range slices.Sorted(maps.Keys(params.Env)) {
		if !work.IsFabricVariable(name) {
			return nil, fmt.Errorf("a step may not set the variable %q", name)
		}
		env = append(env, name+"="+params.Env[name])
	}
	return env, nil
}

// libraryEnv loads libfabric from a folder. It also keeps the PSM libraries from
// taking over signals as they load, and from leaving backtrace files behind.
func libraryEnv(folder string) []string {
	env := []string{"IPATH_NO_BACKTRACE=1", "HFI_NO_BACKTRACE=1"}
	if folder == "" {
		return env
	}
	if rest := os.Getenv("LD_LIBRARY_PATH"); rest != "" {
		folder += ":" + rest
	}
	return append(env, "LD_LIBRARY_PATH="+folder)
}
