package conform

import (
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"fabt/internal/engine/conform/fuzz"
	"fabt/internal/engine/conform/host"
	"fabt/internal/fabric"
	"fabt/internal/result"
	"fabt/internal/text"
)

// allowance is how long a call may take: Spin of processor time if it has little to compute, and Block in all.
type allowance struct{ Spin, Block time.Duration }

// worker is the parent's end of a process that runs Work.
type worker struct {
	workerInfo
	cmd     *exec.Cmd
	channel *channel
	// output has all that it prints.
	output *os.File
	// limit is that of the call under way. waited and cpuBefore count from its first tick.
	limit             allowance
	waited, cpuBefore time.Duration
	ended             sync.Once
}

// workerTick is the time limit of each read. Counting them leaves out the time that a job is suspended.
const workerTick = 20 * time.Millisecond

// startLimit is the least that a worker gets for loading its provider.
const startLimit = 30 * time.Second

// running has every worker, for an end that comes from another thread.
var running sync.Map

// startWorker must be called on a thread that outlives the worker.
func startWorker(told workerConfig, env []string) (*worker, error) {
	ends, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	ours, theirs := os.NewFile(uintptr(ends[0]), "side channel"), os.NewFile(uintptr(ends[1]), "side channel")
	w := &worker{cmd: exec.Command("/proc/self/exe", WorkerFlag), limit: allowance{Block: max(told.StallTimeout, startLimit)}} //nolint:noctx // stop ends it
	w.channel = &channel{File: ours, in: gob.NewDecoder(w), out: gob.NewEncoder(ours)}
	output, err := unix.MemfdCreate("worker", unix.MFD_CLOEXEC)
	w.output = os.NewFile(uintptr(output), "output")
	w.cmd.Args[0], w.cmd.Env, w.cmd.Stdout, w.cmd.Stderr, w.cmd.ExtraFiles = os.Args[0], append(os.Environ(), env...), w.output, w.output, []*os.File{theirs}
	w.cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: orphaned}
	tick := unix.NsecToTimeval(workerTick.Nanoseconds())
	err = errors.Join(err, unix.SetsockoptTimeval(ends[0], unix.SOL_SOCKET, unix.SO_RCVTIMEO, &tick))
	if err == nil {
		err = w.cmd.Start()
	}
	err = errors.Join(err, theirs.Close())
	running.Store(w, true)
	if err == nil {
		w.workerInfo, err = exchange[workerInfo](w.channel, told)
	}
	if err == nil && w.Outcome.Result != result.OK {
		err = errors.New(w.Outcome.Detail)
	}
	if err != nil {
		w.stop()
		return nil, fmt.Errorf("cannot start a worker: %w", err)
	}
	return w, nil
}

func exchange[Answer, Question any](c *channel, question Question) (answer Answer, err error) {
	err = send(c, question)
	if err != nil {
		return answer, err
	}
	return receive[Answer](c)
}

// stuckError says how a call failed to return.
type stuckError string

func (e stuckError) Error() string { return string(e) }

// Read waits for the worker's answer, within the limit.
func (w *worker) Read(b []byte) (int, error) {
	for {
		n, err := w.channel.Read(b)
		if !errors.Is(err, unix.EAGAIN) {
			return n, err
		}
		if w.waited == 0 {
			w.cpuBefore = w.cpuTime()
		}
		w.waited += workerTick
		switch {
		case w.limit.Spin > 0 && w.cpuTime()-w.cpuBefore > w.limit.Spin:
			return 0, stuckError(fmt.Sprintf("it spin for %v of processor time", w.limit.Spin))
		case w.waited > w.limit.Block:
			return 0, stuckError(fmt.Sprintf("it block for %v", w.limit.Block))
		}
	}
}

// cpuTime is 0 if the kernel does not tell, which leaves a call that spins to the other limit.
func (w *worker) cpuTime() (used time.Duration) {
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/task/%d/schedstat", w.cmd.Process.Pid, w.Thread))
	_, _ = fmt.Sscan(string(stat), &used)
	return used
}

// ask makes a request. A worker that does not answer it is ended.
func (w *worker) ask(request host.Request, limit allowance) (host.Reply, *fuzz.Death) {
	w.limit, w.waited = allowance{Block: limit.Block + w.LongestCall}, 0
	switch request.(type) {
	case host.Poll, host.Post, host.Cancel, host.Close, host.CloseAll, host.Remove:
		if w.Software && w.LongestCall == 0 {
			w.limit.Spin = limit.Spin
		}
	}
	reply, err := w.channel.ask(request)
	if err == nil {
		return reply, nil
	}
	return reply, w.death(callName(request), err)
}

func (w *worker) death(call string, lost error) *fuzz.Death {
	words := w.lastWords()
	w.stop()
	status, _ := w.cmd.ProcessState.Sys().(syscall.WaitStatus)
	cause, observed := endOf(status, words)
	stuck, isStuck := errors.AsType[stuckError](lost)
	if isStuck {
		cause, observed = result.Hang, stuck.Error()
	}
	return &fuzz.Death{Cause: cause, Detail: text.Line(fmt.Sprintf("expected %s to return; observed %s", call, observed)), LastWords: words}
}

func (w *worker) lastWords() string {
	const most = 8 << 10
	size, _ := w.output.Seek(0, io.SeekEnd) // without it, the start will do
	words := make([]byte, most)
	n, _ := w.output.ReadAt(words, max(size-most, 0))
	return string(words[:n])
}

// stop ends the worker, which closes nothing, and removes what it leaves.
func (w *worker) stop() {
	w.ended.Do(func() {
		defer running.Delete(w) // so that stopWorkers waits for this
		if w.cmd.Process != nil {
			_, _ = w.cmd.Process.Kill(), w.cmd.Wait() // ProcessState tells all
			fabric.RemoveSharedMemoryOf(w.cmd.Process.Pid)
		}
		_ = errors.Join(w.channel.Close(), w.output.Close()) // nothing in them matters now
	})
}

func stopWorkers() {
	for w := range running.Range {
		w.(*worker).stop()
	}
}
