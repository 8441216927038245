package agent

import (
	"bufio"
	"context"
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"runtime"
	"syscall"
	"time"

	"fabt/internal/result"
)

// child is a running fabtget or fabtput. With --more it serves one task after another.
type child struct {
	cmd *exec.Cmd
	log logBuffer
	// input is nil unless it waits at a barrier, or for more work.
	input  io.WriteCloser
	pipe   *os.File
	events chan result.Event
	// exited is closed once it has been reaped, at exitedAt.
	exited   chan struct{}
	exitedAt time.Time
	// batch and key say which later tasks it may serve. Without a batch, none.
	batch, key string
}

func (c *child) spawn(path string, args, env []string, withInput bool) error {
	pipe, childEnd, err := os.Pipe()
	if err != nil {
		return err
	}
	defer func() { _ = childEnd.Close() }()
	c.cmd = command(context.Background(), path, args, env)
	c.cmd.Stdout, c.cmd.Stderr, c.cmd.ExtraFiles = &c.log, &c.log, []*os.File{childEnd}
	c.pipe, c.events, c.exited = pipe, make(chan result.Event), make(chan struct{})
	if withInput {
		c.input, err = c.cmd.StdinPipe()
	}
	if err == nil {
		started := make(chan error)
		go c.run(started)
		err = <-started
	}
	if err != nil {
		_ = pipe.Close()
		return err
	}
	go readEvents(pipe, c.events)
	return nil
}

// run keeps the thread that started the process until that has been reaped.
func (c *child) run(started chan<- error) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	err := c.cmd.Start()
	started <- err
	if err == nil {
		_ = c.cmd.Wait() // ProcessState tells all
		c.exitedAt = time.Now()
		close(c.exited)
	}
}

func readEvents(pipe io.Reader, events chan<- result.Event) {
	defer close(events)
	lines := bufio.NewScanner(pipe)
	for lines.Buffer(nil, 1<<20); lines.Scan(); {
		var event result.Event
		if json.Unmarshal(lines.Bytes(), &event) == nil {
			events <- event
		}
	}
}

func (c *child) signal(sig syscall.Signal) bool { return c.cmd.Process.Signal(sig) == nil }

// release lets it go from its barrier. One that has ended needs no release.
func (c *child) release() {
	if c.input != nil {
		_, _ = c.input.Write([]byte("\n"))
	}
}
