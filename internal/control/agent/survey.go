package agent

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"fabt/internal/control/protocol"
	"fabt/internal/result"
	"fabt/internal/work"
	"fabt/internal/work/suite"
)

const probeLimit = 45 * time.Second

// Survey probes each library in a child, since a provider may crash or hang.
func (p *Programs) Survey(ctx context.Context, request protocol.SurveyRequest) result.Survey {
	survey := describeNode()
	if len(p.Libraries) > 0 && len(p.Libraries) != len(request.Libraries) {
		survey.Problem = fmt.Sprintf("it was given %d --libfabric folders and the server %d", len(p.Libraries), len(request.Libraries))
		return survey
	}
	for i, library := range request.Libraries {
		if len(p.Libraries) > 0 {
			p.libraries.Store(library, p.Libraries[i])
		}
		probe, err := p.probe(ctx, request, p.library(library))
		if err != nil {
			survey.Problem = err.Error()
			break
		}
		survey.Probes = append(survey.Probes, probe)
	}
	return survey
}

func (p *Programs) probe(ctx context.Context, request protocol.SurveyRequest, library string) (result.Probe, error) {
	var probe result.Probe
	if _, err := findProgram(suite.Put); err != nil {
		return probe, err
	}
	path, err := findProgram(suite.Get)
	if err != nil {
		return probe, err
	}
	if p.Provider != "" && request.Provider != "" && !sameCore(p.Provider, request.Provider) {
		return probe, fmt.Errorf("it was given --provider %s and the server %s; give both the same", p.Provider, request.Provider)
	}
	ctx, cancel := context.WithTimeout(ctx, probeLimit)
	defer cancel()
	args := flagList{"--probe"}
	args.text("--provider", cmp.Or(request.Provider, p.Provider))
	args.text("--iface", cmp.Or(p.Iface, request.Iface))
	var stdout bytes.Buffer
	var stderr logBuffer
	cmd := command(ctx, path, args, libraryEnv(library))
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := onLockedThread(cmd.Run); err != nil || json.Unmarshal(stdout.Bytes(), &probe) != nil {
		if ctx.Err() != nil {
			return probe, fmt.Errorf("%s --probe did not end within %v", path, probeLimit)
		}
		return probe, fmt.Errorf("%s --probe failed (%v): %s", path, cmd.ProcessState, cmp.Or(tellingLine(stderr.bytes()), fmt.Sprint(err)))
	}
	return probe, checkLibrary(library, probe.Library)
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
	var limit unix.Rlimit
	if unix.Getrlimit(resource, &limit) != nil || limit.Cur > math.MaxInt64 {
		return -1
	}
	return int64(limit.Cur)
}
