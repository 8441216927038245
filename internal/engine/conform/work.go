package conform

import (
	"encoding/gob"
	"fmt"
	"net/netip"
	"os"
	"os/signal"
	"runtime"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"fabt/internal/engine/lifecycle"
	"fabt/internal/fabric"
	"fabt/internal/result"
)

// WorkerFlag is the only argument of a process that is a worker of its parent, on the descriptor that it inherits.
// With --fuzz only workers load the provider, so that a crash or a hang ends one program and no more.
const WorkerFlag = "--fuzz-worker"

// workerConfig is what a worker is told first.
type workerConfig struct {
	lifecycle.Options
	// Peer is the other side's device, if known.
	Peer []byte
}

// workerInfo is its answer.
type workerInfo struct {
	// Outcome says what it has loaded, or why it has not.
	Outcome result.Outcome
	Source  []byte
	// IP is where a side channel may listen, unless NoIP says why not.
	IP   netip.Addr
	NoIP string

	// Thread makes its calls. A provider's own threads may spin while that one waits for a processor.
	Thread int

	Software    bool
	LongestCall time.Duration
	// Settings has the variables of each that changes the provider's protocols.
	Settings map[string][]string
}

// Work is a worker's whole life. It returns the exit status.
func Work() int {
	lifecycle.Start(false)
	runtime.LockOSThread()
	fabric.KeepHeap()
	fabric.PerturbHeap()
	go endWithParent()
	file := os.NewFile(thirdDescriptor, "side channel")
	c := &channel{File: file, in: gob.NewDecoder(file), out: gob.NewEncoder(file)}
	told, err := receive[workerConfig](c)
	if err != nil {
		fmt.Fprintf(os.Stderr, "%s is for fabt's own use: %v\n", WorkerFlag, err)
		return 1
	}
	p := &process{Config: Config{Options: told.Options}}
	err = send(c, p.workerInfo(told.Peer))
	for err == nil {
		var o order
		o, err = receive[order](c)
		if err == nil {
			err = send(c, p.host.Serve(o.Request))
		}
	}
	fabric.RemoveSharedMemory()
	return 0
}

// orphaned is the signal that a worker gets when its parent is killed.
const orphaned = syscall.SIGUSR1

// endWithParent also works while a call into the provider does not return.
func endWithParent() {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, orphaned)
	<-signals
	fabric.RemoveSharedMemory()
	_ = syscall.Kill(os.Getpid(), syscall.SIGKILL) // an exit would run the provider's destructors
}

func (p *process) workerInfo(peer []byte) workerInfo {
	err := p.choose(p.Provider, peer)
	if err != nil {
		return workerInfo{Outcome: failure(result.Setup, "%v", err)}
	}
	own := workerInfo{
		Outcome: lifecycle.Finish(lifecycle.Outcome(nil), p.info), Source: p.info.SourceAddress(), Thread: unix.Gettid(),
		Software: p.info.Quirks.Software, LongestCall: p.info.Quirks.LongestCall, Settings: p.info.Settings(),
	}
	own.IP, err = channelIP(p.info, p.Iface)
	if err != nil {
		own.NoIP = err.Error()
	}
	return own
}
