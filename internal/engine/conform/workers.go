package conform

import (
	"fmt"
	"slices"
	"strings"

	"fabt/internal/engine/conform/fuzz"
	"fabt/internal/engine/conform/host"
	"fabt/internal/result"
	"fabt/internal/work"
)

// workerOrder is what is asked of one side's workers. It crosses the side channel for fabtget's.
type workerOrder struct {
	// Env chooses the worker. libfabric reads its variables only once, so each set has its own.
	Env []string
	// Without a Request, the worker is stopped.
	Request host.Request
	Limit   allowance
	// Verdict ends fabtget.
	Verdict *result.Outcome
}

// workerReply is the answer to an order.
type workerReply struct {
	Reply host.Reply
	Death *fuzz.Death
}

// workers are those of one side. Each starts when it is first needed.
type workers struct {
	workerConfig
	byEnv map[string]*worker
}

// mostWorkers is more sets of variables than a campaign has.
const mostWorkers = 16

func (ws *workers) with(env []string) (*worker, error) {
	key := keyOf(env)
	if ws.byEnv[key] != nil {
		return ws.byEnv[key], nil
	}
	foreign := slices.IndexFunc(env, func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return !work.IsFabricVariable(name)
	})
	if foreign >= 0 || len(ws.byEnv) >= mostWorkers {
		return nil, fmt.Errorf("no worker may have the variables %q", env)
	}
	w, err := startWorker(ws.workerConfig, env)
	if err == nil {
		ws.byEnv[key] = w
	}
	return w, err
}

func (ws *workers) run(e workerOrder) (r workerReply) {
	key := keyOf(e.Env)
	if e.Request != nil {
		w, err := ws.with(e.Env)
		if err != nil {
			return workerReply{Reply: host.Reply{Trouble: err.Error()}}
		}
		r.Reply, r.Death = w.ask(e.Request, e.Limit)
	}
	if ws.byEnv[key] != nil && (e.Request == nil || r.Death != nil) {
		ws.byEnv[key].stop()
		delete(ws.byEnv, key)
	}
	return r
}

func newWorkers(told workerConfig) *workers { return &workers{told, map[string]*worker{}} }

func (ws *workers) has(env []string) bool { return ws.byEnv[keyOf(env)] != nil }

func keyOf(env []string) string { return strings.Join(env, "\x00") }
