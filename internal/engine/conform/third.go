package conform

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"fabt/internal/engine/conform/host"
	"fabt/internal/engine/conform/runner"
	"fabt/internal/fabric"
	"fabt/internal/result"
)

// thirdAddress makes a fabtput the third side of its parent's case, on the descriptor that it inherits.
const (
	thirdAddress    = "case/third"
	thirdDescriptor = 3
)

// third is a process beside fabtput, which a program may have leave. It starts when it is first needed.
type third struct {
	parent *process
	// hello chose the parent's provider and device.
	hello   greeting
	channel *channel
	cmd     *exec.Cmd
	// outcome gets what it says of its own end.
	outcome bytes.Buffer
}

func (t *third) start() error {
	ends, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	theirs, p := os.NewFile(uintptr(ends[1]), "side channel"), t.parent
	defer theirs.Close() //nolint:errcheck // the child has its own
	t.channel, err = channelOn(ends[0], p.longestCall())
	if err != nil {
		return err
	}
	args := []string{"--case", p.Case.Name, "--stall-timeout", p.StallTimeout.String(), "--json", "-"}
	if p.Iface != "" {
		args = append(args, "--iface", p.Iface)
	}
	t.cmd = exec.Command("/proc/self/exe", append(args, thirdAddress)...) //nolint:noctx // it ends with its channel, or with this thread
	t.cmd.Args[0], t.cmd.Stderr, t.cmd.ExtraFiles = os.Args[0], p.Log, []*os.File{theirs}
	t.outcome.Reset()
	t.cmd.Stdout, t.cmd.WaitDelay = &t.outcome, time.Second
	t.cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	if err := t.cmd.Start(); err != nil {
		return err
	}
	return send(t.channel, t.hello)
}

func (t *third) serve(request host.Request) (reply host.Reply, err error) {
	if t.cmd == nil {
		err = t.start()
	}
	if err != nil {
		return host.Reply{Trouble: "cannot start the third process: " + err.Error()}, nil //nolint:nilerr // an error would be the provider's
	}
	reply, err = t.channel.ask(request)
	if err != nil {
		return reply, t.death(callName(request), err)
	}
	return reply, nil
}

// death ends a process that has not answered, and says what became of it.
func (t *third) death(call string, lost error) error {
	cmd := t.cmd
	t.cmd = nil
	_ = errors.Join(cmd.Process.Kill(), t.channel.Close(), cmd.Wait()) // ProcessState tells all
	fabric.RemoveSharedMemoryOf(cmd.Process.Pid)
	var own result.Outcome
	unsaid := json.Unmarshal(t.outcome.Bytes(), &own)
	if unsaid == nil && own.Result == result.Fail {
		return &runner.Loss{Cause: own.Cause, Detail: own.Detail}
	}
	status, _ := cmd.ProcessState.Sys().(syscall.WaitStatus)
	cause, observed := endOf(status, "")
	if errors.Is(lost, errSilent) {
		cause, observed = result.Hang, "that it stopped answering"
	}
	return &runner.Loss{Cause: cause, Detail: fmt.Sprintf("expected %s to return in the third process; observed %s", call, observed)}
}

// leave has the process end without closing anything, and waits for that.
func (t *third) leave() {
	if t.cmd != nil && t.cmd.Process != nil {
		_ = errors.Join(send(t.channel, order{Verdict: &result.Outcome{Result: result.OK}}), t.channel.Close(), t.cmd.Wait()) // only its end matters
	}
	t.cmd = nil
}

func (p *process) serveParent() result.Outcome {
	c, err := channelOn(thirdDescriptor, p.StallTimeout)
	if err != nil {
		return failure(result.Setup, "%q is not an address: %v", thirdAddress, err)
	}
	hello, err := receive[greeting](c)
	if err == nil {
		err = p.choose(hello.Provider, hello.Source)
	}
	if err != nil {
		return failure(result.Setup, "%v", err)
	}
	return p.serveOrders(c)
}
