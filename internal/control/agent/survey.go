package agent

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"runtime"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"fabt/internal/control/protocol"
	"fabt/internal/control/suspend"
	"fabt/internal/result"
	"fabt/internal/text/limits"
	"fabt/internal/text/topology"
	"fabt/internal/work"
)

const probeLimit = 45 * time.Second

// Survey probes each provider and library in a child, since a provider may crash or hang.
func (p *Programs) Survey(ctx context.Context, request protocol.SurveyRequest) result.Survey {
	survey := describeNode()
	survey.Adapters = p.listAdapters()
	if len(p.Libraries) > 0 && len(p.Libraries) != len(request.Libraries) {
		survey.Problem = fmt.Sprintf("it was given %d --libfabric folders and the server %d", len(p.Libraries), len(request.Libraries))
		return survey
	}
	for i, own := range p.Libraries {
		p.libraries.Store(request.Libraries[i], own)
	}
	for _, provider := range request.Providers {
		for _, library := range request.Libraries {
			probe, err := p.probe(ctx, work.Variant{Provider: provider, Device: request.Iface, Library: p.library(library)})
			if err != nil {
				survey.Problem = err.Error()
				return survey
			}
			survey.Probes = append(survey.Probes, probe)
		}
	}
	for _, device := range request.Devices {
		survey.Devices = append(survey.Devices, p.deviceProblem(ctx, &request, device))
	}
	return survey
}

func (p *Programs) probe(ctx context.Context, v work.Variant) (result.Probe, error) {
	var probe result.Probe
	if _, err := findProgram(work.Put); err != nil {
		return probe, err
	}
	path, err := findProgram(work.Get)
	if err != nil {
		return probe, err
	}
	switch {
	case v.Provider == "" && len(p.Providers) == 1:
		v.Provider = p.Providers[0]
	case v.Provider != "" && len(p.Providers) > 0 && !slices.ContainsFunc(p.Providers, func(own string) bool { return sameCore(own, v.Provider) }):
		return probe, fmt.Errorf("it was given --provider %s and the server %s; give both the same", strings.Join(p.Providers, ","), v.Provider)
	}
	pauses := suspend.Pauses()
	limited, cancel := context.WithTimeout(ctx, probeLimit)
	defer cancel()
	args := flagList{"--probe"}
	args.text("--provider", v.Provider)
	args.text("--iface", cmp.Or(p.Iface, v.Device))
	var stdout bytes.Buffer
	var stderr logBuffer
	cmd := command(limited, path, args, libraryEnv(v.Library))
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	runtime.LockOSThread()
	err = cmd.Run()
	runtime.UnlockOSThread()
	if err == nil && json.Unmarshal(stdout.Bytes(), &probe) != nil {
		err = errors.New("its output is not JSON")
	}
	switch {
	case err == nil:
		return probe, checkLibrary(v.Library, probe.Library)
	case limited.Err() != nil && ctx.Err() == nil && suspend.Pauses() != pauses:
		return p.probe(ctx, v)
	case limited.Err() != nil:
		return probe, fmt.Errorf("%s --probe did not end within %v", path, probeLimit)
	case cmd.ProcessState == nil:
		return probe, fmt.Errorf("%s --probe could not start: %s", path, unable(err).Detail)
	}
	return probe, fmt.Errorf("%s --probe failed (%v): %s", path, cmd.ProcessState, cmp.Or(tellingLine(stderr.bytes()), err.Error()))
}

// deviceProblem says why none of the providers can use a device, or is empty.
func (p *Programs) deviceProblem(ctx context.Context, request *protocol.SurveyRequest, device string) (problem string) {
	for _, provider := range request.Providers {
		probe, err := p.probe(ctx, work.Variant{Provider: provider, Device: device, Library: p.library(request.Libraries[0])})
		if err == nil && len(probe.Offers) > 0 {
			return ""
		}
		problem = cmp.Or(probe.Problem, fmt.Sprint(err))
	}
	return problem
}

// Host tells this machine's kernel and network from every other's, whatever its name.
// It is empty where /proc does not say.
func Host() string {
	boot, bootErr := os.ReadFile("/proc/sys/kernel/random/boot_id")
	network, networkErr := os.Readlink("/proc/self/ns/net")
	if bootErr != nil || networkErr != nil {
		return ""
	}
	return fmt.Sprintf("%.8x", sha256.Sum256(append(boot, network...)))
}

func sameCore(a, b string) bool {
	a, _, _ = strings.Cut(a, ";")
	b, _, _ = strings.Cut(b, ";")
	return strings.EqualFold(a, b)
}

func describeNode() result.Survey {
	survey := result.Survey{
		Env: work.FabricVariables(os.Environ()), LockedMemory: softLimit(unix.RLIMIT_MEMLOCK), Descriptors: softLimit(unix.RLIMIT_NOFILE),
	}
	survey.Processors = runtime.GOMAXPROCS(0) // which heeds a container's quota
	interfaces, _ := net.Interfaces()         // without them, only Slingshot's switches stay unknown
	survey.Switches = topology.OfNode(os.Getenv, interfaces)
	var system unix.Utsname
	if unix.Uname(&system) == nil {
		survey.Kernel = unix.ByteSliceToString(system.Release[:])
	}
	for _, variable := range os.Environ() {
		if name, value, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "SLINGSHOT_") {
			survey.Env[name] = value
		}
	}
	return survey
}

func softLimit(resource int) int64 {
	limit, limited := limits.Soft(resource)
	if !limited {
		return -1
	}
	return limit
}
