package machine

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"fabt/internal/control/protocol"
	"fabt/internal/result"
	"fabt/internal/text/version"
	"fabt/internal/work"
	"fabt/internal/work/suite"
)

// world drives the real Machine with simulated agents, a simulated network and a
// simulated clock. The doubles stand in for what the tests under test/ run for real.
type world struct {
	t       *testing.T
	rng     *rand.Rand
	now     time.Time
	plan    *Plan
	options Options
	machine *Machine
	agents  []*simAgent
	flights []flight
	journal []Record
	notices []string
	made    int

	// trouble is the chance that a message is lost, and also that it is doubled or late.
	trouble float64
	// ending decides how a process ends, and after how many ticks.
	ending func(node string, params *protocol.Params) (result.Outcome, int)
	// survey describes a node.
	survey func(node string) result.Survey
	// watch sees each record as it is made, and acknowledged each result that an agent may forget.
	watch        func(*Record)
	acknowledged func(taskID string)
}

// neverReady is the ticks of a process that hangs before its barrier.
const neverReady = -2

const simTick = 250 * time.Millisecond

type flight struct {
	due         time.Time
	agent       *simAgent
	coordinator string
	status      *protocol.Status
	orders      *protocol.Orders
}

type simAgent struct {
	peer, name string
	serves     bool
	dead       bool
	suspended  bool
	seq        uint64
	orders     protocol.Orders
	former     map[string]bool
	tasks      []*simTask
}

type simTask struct {
	protocol.Task
	status  protocol.TaskStatus
	outcome result.Outcome
	left    int
}

func passing(string, *protocol.Params) (result.Outcome, int) {
	return result.Outcome{Result: result.OK, Provider: "tcp"}, 1
}

func failed(cause result.Cause, detail string) result.Outcome {
	return result.Outcome{Result: result.Fail, Cause: cause, Detail: detail}
}

func offering(providers ...string) result.Survey {
	probe := result.Probe{Libfabric: "2.6"}
	for _, provider := range providers {
		probe.Offers = append(probe.Offers, result.Offer{Provider: provider, Device: "eth0", Software: provider == "tcp", OneNode: provider == "shm"})
	}
	return result.Survey{Probes: []result.Probe{probe}}
}

// newWorld has a server n1 and clients n2 and on, or with one node, n1 alone.
func newWorld(t *testing.T, seed uint64, nodes int, settings Settings) *world {
	w := &world{
		t: t, rng: rand.New(rand.NewPCG(seed, 1)), now: time.Unix(1_700_000_000, 0),
		plan:    &Plan{RunID: "sim", Seed: seed, Settings: settings},
		options: Options{JoinTimeout: time.Minute, NodeTimeout: 3 * time.Second},
		ending:  passing, survey: func(string) result.Survey { return offering("tcp") },
		watch: func(*Record) {}, acknowledged: func(string) {},
	}
	if nodes > 1 {
		w.options.Topology = Topology{Server: true, Clients: nodes - 1}
	}
	for i := range nodes {
		w.agents = append(w.agents, w.newAgent(fmt.Sprint("n", i+1), i == 0))
	}
	return w
}

func steps(names ...string) Settings {
	settings := Settings{Suite: "sim"}
	for _, name := range names {
		// The simulated processes know their step by this variable.
		settings.Steps = append(settings.Steps, suite.Step{Name: name, Env: map[string]string{"FI_STEP": name}})
	}
	return settings
}

func (w *world) newAgent(name string, serves bool) *simAgent {
	w.made++
	return &simAgent{peer: fmt.Sprint("peer", w.made), name: name, serves: serves, former: map[string]bool{}}
}

// replay reads the journal afresh, as status and resume do.
func (w *world) replay() *State {
	state := &State{}
	for i := range w.journal {
		if err := state.Apply(&w.journal[i]); err != nil {
			w.t.Fatalf("record %d does not replay: %v", i, err)
		}
	}
	return state
}

// coordinate starts a coordinator, in place of any other, and replaces dead agents.
func (w *world) coordinate(rerun ...int) {
	w.made++
	w.options.Coordinator = fmt.Sprint("coordinator", w.made)
	if len(w.journal) == 0 {
		w.machine = Begin(w.plan, w.options, w.now)
	} else {
		w.machine = Continue(w.replay(), w.options, rerun, w.now)
	}
	for i, a := range w.agents {
		if a.dead {
			w.agents[i] = w.newAgent(a.name, a.serves)
		}
	}
}

func (w *world) post(f flight) {
	f.coordinator = w.options.Coordinator
	for copies := 0; copies == 0 || copies == 1 && w.rng.Float64() < w.trouble; copies++ {
		if f.due = w.now; w.rng.Float64() < w.trouble {
			f.due = w.now.Add(time.Duration(w.rng.IntN(8)) * simTick)
		}
		if w.rng.Float64() >= w.trouble {
			w.flights = append(w.flights, f)
		}
	}
}

func (w *world) tick() {
	w.now = w.now.Add(simTick)
	for _, a := range w.agents {
		if !a.dead {
			a.step()
			w.post(flight{agent: a, status: a.status(w)})
		}
	}
	w.deliver()
	out := w.machine.Advance(w.now)
	for i := range out.Records {
		w.watch(&out.Records[i])
	}
	w.journal = append(w.journal, out.Records...)
	for _, notice := range out.Notices {
		w.notices = append(w.notices, notice.Text)
	}
	for _, dispatch := range out.Orders {
		if i := slices.IndexFunc(w.agents, func(a *simAgent) bool { return a.peer == dispatch.Peer }); i >= 0 {
			w.post(flight{agent: w.agents[i], orders: &dispatch.Orders})
		}
	}
	w.deliver()
}

func (w *world) deliver() {
	w.flights = slices.DeleteFunc(w.flights, func(f flight) bool {
		switch {
		case f.due.After(w.now):
			return false
		case f.status != nil && f.coordinator == w.options.Coordinator:
			w.machine.Receive(w.now, f.agent.peer, f.status)
		case f.orders != nil && !f.agent.dead && f.coordinator == w.options.Coordinator:
			f.agent.obey(w, f.orders)
		}
		return true
	})
}

// until ticks on, for at most an hour of simulated time.
func (w *world) until(what string, done func() bool) {
	w.t.Helper()
	for end := w.now.Add(time.Hour); !done(); w.tick() {
		if w.now.After(end) {
			w.t.Fatalf("seed %d: waited an hour for %s; the run is %s after %q", w.plan.Seed, what, w.machine.Phase.State, w.notices)
		}
	}
}

// finish runs to the end, and returns the document that the journal gives.
func (w *world) finish() *result.Document {
	w.t.Helper()
	if w.machine == nil {
		w.coordinate()
	}
	w.until("the end", w.machine.Over)
	doc, err := w.replay().Document("dir")
	if err != nil {
		w.t.Fatal(err)
	}
	return doc
}

func (w *world) untilRunning(step string) {
	w.t.Helper()
	w.until(step, func() bool {
		return slices.ContainsFunc(w.machine.active, func(x *execution) bool { return x.step.Name == step && x.tasks[1].status.Flowing })
	})
}

func (a *simAgent) obey(w *world, orders *protocol.Orders) {
	if orders.Coordinator != a.orders.Coordinator {
		a.tasks = nil
	} else if orders.Seq <= a.orders.Seq {
		return
	}
	a.orders, a.dead = *orders, orders.Final != nil
	var held []*simTask
	for _, task := range orders.Tasks {
		i := slices.IndexFunc(a.tasks, func(t *simTask) bool { return t.ID == task.ID })
		if i < 0 {
			t := &simTask{status: protocol.TaskStatus{ID: task.ID}}
			t.outcome, t.left = w.ending(a.name, &task.Params)
			if task.Params.Role.Spec.Modes.Has(work.Cancel) && t.outcome.Result == result.OK {
				t.left = -1
			}
			i, a.tasks = len(a.tasks), append(a.tasks, t)
		}
		a.tasks[i].Task = task
		held = append(held, a.tasks[i])
	}
	for _, t := range a.tasks {
		if !slices.Contains(held, t) && !a.dead {
			w.acknowledged(t.ID)
		}
	}
	a.tasks = held
}

// step lets each process take one step. One whose left is negative goes on until signalled.
func (a *simAgent) step() {
	for _, t := range a.tasks {
		switch s := &t.status; {
		case s.Result != nil:
		case t.Stop:
			s.Result = &protocol.TaskResult{Outcome: failed(result.Cancelled, "stopped"), Stopped: true}
		case t.Params.Role.Barrier && !t.Release:
			s.Ready = t.left != neverReady
		case !s.Flowing:
			s.Flowing, s.Address = true, "address"
		case t.left == 0 || t.Interrupt != nil:
			s.Interrupted = t.Interrupt != nil
			if t.outcome.Result == result.OK && t.outcome.Bytes == 0 {
				t.outcome.Bytes = 1000 * int64(max(t.Params.Role.Spec.Sessions, 1))
				if t.Params.Role.Program == work.Get {
					t.outcome.Bytes = 1000 * int64(t.Params.Role.Total)
				}
			}
			s.Result = &protocol.TaskResult{Outcome: t.outcome, Seconds: 1, Log: []byte("log of " + t.ID + "\n"), Reused: t.Params.Batch != "" && !t.Params.Fresh}
		default:
			if t.left > 0 && t.Params.Role.Spec.Case != "" {
				s.Advances++
			}
			t.left--
		}
	}
}

func (a *simAgent) status(w *world) *protocol.Status {
	a.seq++
	status := &protocol.Status{
		Version: protocol.Version, Seq: a.seq, Coordinator: a.orders.Coordinator, Seen: a.orders.Seq, Suspended: a.suspended,
		Hello: protocol.Hello{Name: a.name, Fabt: version.Number(), Serves: a.serves, Step: w.options.Step},
	}
	if a.orders.Survey != nil {
		status.Survey = new(w.survey(a.name))
	}
	for _, t := range a.tasks {
		status.Tasks = append(status.Tasks, t.status)
	}
	return status
}

// summary gives each step's result, cause and nodes, then the nodes that are out.
func summary(doc *result.Document) []string {
	lines := []string{fmt.Sprintf("%s %s", doc.State, doc.Verdict)}
	for _, step := range doc.Steps {
		line := fmt.Sprintf("%s %s %v", step.Name, step.Result, step.Nodes)
		if step.Failure != nil {
			line += fmt.Sprintf(" %s on %s", step.Cause, step.Failure.Node)
		}
		lines = append(lines, line)
	}
	out := map[string]bool{}
	for _, node := range doc.Nodes {
		if node.State != result.Idle {
			out[fmt.Sprintf("%s is %s", node.Name, node.State)] = true
		}
	}
	return append(lines, slices.Sorted(maps.Keys(out))...)
}

func asJSON(t *testing.T, doc *result.Document) string {
	t.Helper()
	text, err := json.Marshal(doc)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}
