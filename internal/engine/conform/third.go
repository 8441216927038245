package conform

import (
	"errors"
	"os"
	"os/exec"
	"syscall"

	"golang.org/x/sys/unix"

	"fabt/internal/engine/conform/host"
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
	args := []string{"--case", p.Case.Name, "--stall-timeout", p.StallTimeout.String()}
	if p.Iface != "" {
		args = append(args, "--iface", p.Iface)
	}
	t.cmd = exec.Command("/proc/self/exe", append(args, thirdAddress)...) //nolint:noctx // it ends with its channel, or with this thread
	t.cmd.Args[0], t.cmd.Stderr, t.cmd.ExtraFiles = os.Args[0], p.Log, []*os.File{theirs}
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
	if err == nil {
		reply, err = t.channel.ask(request)
	}
	if err != nil {
		reply.Trouble = "lost the third process: " + err.Error()
	}
	return reply, nil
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
	return p.obey(c)
}
