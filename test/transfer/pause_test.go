package transfer

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"fabt/internal/result"
	"fabt/test/transfer/rig"
)

// stop returns once the process has stopped.
func stop(p *rig.Process) {
	p.Signal(syscall.SIGSTOP)
	must(0, unix.Waitid(unix.P_PID, p.Process.Pid, new(unix.Siginfo), unix.WSTOPPED, nil))
}

func TestAPauseCountsAgainstNoTimer(t *testing.T) {
	t.Parallel()
	const stall, pause = "-w --stall-timeout 3 ", 3.5
	const timeouts = stall + "--join-timeout 3 "
	joining, address := programs.Get(t, timeouts)
	stop(joining)
	held, release := atBarrier(t, timeouts+"--bytes 1k", address)
	stop(held)
	// On a busy machine, fabtput may take longer to start than that join timeout.
	get, put := flowing(t, programs, stall, stall+"--duration 2")
	stop(put)
	stop(get)
	// The pause lasts until a process that is not stopped has run into a longer timeout.
	programs.Start(t, "fabtget", fmt.Sprint("-w --join-timeout ", pause)).Wait().MustFail(t, result.Timeout, "joined")
	all := []*rig.Process{get, put, joining, held}
	for _, p := range all {
		p.Signal(syscall.SIGCONT)
	}
	must(fmt.Fprintln(release))
	for _, p := range all {
		r := p.Wait().MustPass(t)
		if r.Paused < pause-0.5 || p == put && (r.TransferSeconds < 1.9 || r.TransferSeconds > 1+pause) {
			t.Errorf("%s: paused for %v s, and moved data for %v s", p.Args, r.Paused, r.TransferSeconds)
		}
	}
}

// Not parallel: the thread that it ends could be the parent of another test's process.
func TestAStoppedProcessEndsWithItsParent(t *testing.T) {
	events, sink, err := os.Pipe()
	must(0, err)
	defer events.Close() //nolint:errcheck // it is only read
	get := rig.Command(t, nil, filepath.Join(programs.Dir, "fabtget"), "--provider", "shm", "--iface", "lo", "--events", "3")
	get.ExtraFiles, get.SysProcAttr.Pdeathsig = []*os.File{sink}, syscall.SIGTERM
	var regions []string
	stopped := make(chan error)
	// To the kernel the parent is the thread, which ends with a goroutine that is locked to it.
	var parent func()
	parent = func() {
		runtime.LockOSThread()
		if unix.Gettid() == unix.Getpid() {
			// The first thread never ends.
			go parent()
			return
		}
		must(0, get.Start())
		must(0, sink.Close())
		must(events.Read(make([]byte, 1)))
		regions = rig.SharedMemory(get.Process.Pid)
		must(0, get.Process.Signal(syscall.SIGSTOP))
		stopped <- unix.Waitid(unix.P_PID, get.Process.Pid, new(unix.Siginfo), unix.WSTOPPED, nil)
	}
	go parent()
	must(0, <-stopped)
	_ = get.Wait() // the status is checked below
	if left := rig.SharedMemory(get.Process.Pid); get.ProcessState.ExitCode() != 1 || len(regions) == 0 || len(left) > 0 {
		t.Errorf("%v, leaving %v of %v", get.ProcessState, left, regions)
	}
}
