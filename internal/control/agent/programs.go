package agent

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"fabt/internal/control/adapter"
	"fabt/internal/control/launch"
	"fabt/internal/result"
	"fabt/internal/work"
)

// Programs runs this node's own fabtget and fabtput. Its fields are what the
// user said on this node, which overrides the coordinator's choice.
type Programs struct {
	Iface, CPUs          string
	Providers, Libraries []string

	// libraries maps the coordinator's folders to this node's.
	libraries sync.Map
	// adapters holds what the latest survey found.
	adapters atomic.Pointer[[]result.Adapter]
	// early watches the counters for a server whose test has yet to begin.
	early  atomic.Pointer[adapter.Watch]
	spares spares
}

// findProgram looks beside fabtrun, and then on PATH.
func findProgram(program work.Program) (string, error) {
	if program != work.Get && program != work.Put {
		return "", fmt.Errorf("there is no program %s", program.Command())
	}
	name := program.Command()
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	for _, candidate := range []string{filepath.Join(filepath.Dir(self), name), name} {
		if path, err := exec.LookPath(candidate); err == nil {
			return path, nil
		}
	}
	return "", fmt.Errorf("%s is neither in %s nor on PATH; install it beside fabtrun", name, filepath.Dir(self))
}

// command prepares a child that dies with us, and that a terminal's Ctrl-C does
// not reach. Start it on a locked thread: the kernel watches the thread.
func command(ctx context.Context, path string, args, env []string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, path, args...)
	cmd.Env = append(slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, launch.SecretVariable+"=") }), env...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGTERM}
	cmd.WaitDelay = time.Second
	return cmd
}

func (p *Programs) library(coordinators string) string {
	if own, ok := p.libraries.Load(coordinators); ok {
		return own.(string)
	}
	return coordinators
}

// checkLibrary makes sure that --libfabric had its effect.
func checkLibrary(folder, loaded string) error {
	if folder == "" {
		return nil
	}
	wanted, err := os.Stat(filepath.Join(folder, "libfabric.so.1"))
	if err != nil {
		return fmt.Errorf("--libfabric: %w", err)
	}
	if got, err := os.Stat(loaded); err != nil || !os.SameFile(wanted, got) {
		return fmt.Errorf("--libfabric names %s, but the programs loaded %s; an RPATH or LD_PRELOAD can cause that", folder, loaded)
	}
	return nil
}
