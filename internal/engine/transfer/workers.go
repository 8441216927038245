package transfer

import (
	"cmp"
	"runtime"

	"fabt/internal/engine/lifecycle"
	"fabt/internal/result"
	"fabt/internal/work"
)

// workerState is the process's view of a worker.
type workerState struct {
	*worker
	// sessions is true unless the worker is the listener's.
	sessions, exited bool
	// peers holds the address that each live session began with.
	peers    map[*session][]byte
	watchdog lifecycle.Watchdog[int64]
}

// workersFor is one for each processor, but no more than there are sessions.
func (p *process) workersFor(sessions int) int {
	return min(sessions, cmp.Or(p.placement.Count(), runtime.NumCPU()))
}

func (p *process) startWorkers(sessions int) error {
	count := p.workersFor(sessions)
	// Spinning workers never give their P up, and the process and the listener need one.
	runtime.GOMAXPROCS(max(runtime.GOMAXPROCS(0), count+2))
	for n := range count {
		cpu := -1
		if p.config.CPUs != nil {
			cpu = p.config.CPUs[n]
		}
		w, err := p.startWorker(cpu)
		if err != nil {
			return err
		}
		w.sessions = true
	}
	return nil
}

func (p *process) startWorker(cpu int) (*workerState, error) {
	idler, err := newIdler(p.config.has(work.Wait))
	if err != nil {
		return nil, err
	}
	w := &workerState{peers: map[*session][]byte{}, worker: &worker{
		config: p.config, othersJoin: p.othersJoin, cpu: cpu, reports: p.reports, idler: idler, placement: &p.placement,
		inbox: make(chan task, 2*work.MaxSessions),
	}}
	p.workers = append(p.workers, w)
	info := p.info
	onKeptThread(func() { w.run(info, p.begun) })
	return w, nil
}

// keptThreads reaches the threads of workers that have ended. Each has a malloc
// arena of its own, which holds the pools that the next worker's domain will ask for.
var keptThreads = make(chan func())

func onKeptThread(run func()) {
	select {
	case keptThreads <- run:
	default:
		go func() {
			for ; ; run = <-keptThreads {
				run()
			}
		}()
	}
}

// start gives a session to the worker that has the fewest.
func (p *process) start(s *session) {
	var best *workerState
	for _, w := range p.workers {
		if w.sessions && (best == nil || len(w.peers) < len(best.peers)) {
			best = w
		}
	}
	best.peers[s], s.pair = s.peerAddress, s.hello.Pair
	p.live++
	best.assign(s)
}

// describeWorkers says how busy the workers that have gone were, and where.
func (p *process) describeWorkers(stats *result.Stats) {
	var nodes []int
	for _, w := range p.workers {
		if w.sessions && w.exited {
			stats.Busy, nodes = max(stats.Busy, w.gauge.share), append(nodes, w.node)
		}
	}
	stats.Placement = p.placement.Describe(nodes)
}
