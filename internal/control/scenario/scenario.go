// Package scenario owns what each kind of step does: which roles it has, when
// they are started and signalled, and what their outcomes must be. It is pure.
package scenario

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"fabt/internal/result"
	"fabt/internal/text"
	"fabt/internal/work"
	"fabt/internal/work/suite"
)

// Scenario runs one attempt at a step. Tasks are in the order of its roles.
type Scenario interface {
	// Roles places the processes on the nodes that the step was given. It is called first, and once.
	Roles(nodes []string) []work.Role
	// Advance is called while the attempt goes well. An action that was already taken has no effect.
	Advance(now time.Time, tasks []TaskView) []Action
	// Judge finds what is wrong with the tasks that have ended. Any finding stops the others.
	Judge(tasks []result.Task) []result.Finding
}

var scenarios = map[work.Scenario]func(Setting) Scenario{
	work.TransferScenario: func(s Setting) Scenario { return transfer{s} },
	work.CancelScenario:   func(s Setting) Scenario { return cancel{s} },
	work.FaultScenario:    func(s Setting) Scenario { return &fault{Setting: s} },
	work.SoakScenario:     func(s Setting) Scenario { return soak{transfer{s}} },
	work.ServiceScenario:  func(s Setting) Scenario { return service{s} },
	work.CaseScenario:     func(s Setting) Scenario { return conformanceCase{transfer{s}} },
	work.FuzzScenario:     func(s Setting) Scenario { return fuzzing{conformanceCase{transfer{s}}} },
	work.PairsScenario:    func(s Setting) Scenario { return pairs{transfer{s}} },
	work.HealthScenario:   func(s Setting) Scenario { return health{transfer{s}} },

	work.IncastScenario:      func(s Setting) Scenario { return load{s, incast} },
	work.BisectionScenario:   func(s Setting) Scenario { return load{s, bisection} },
	work.AllToAllScenario:    func(s Setting) Scenario { return load{s, allToAll} },
	work.AllAdaptersScenario: func(s Setting) Scenario { return load{s, s.allAdapters} },
	work.VictimScenario:      func(s Setting) Scenario { return victim{load{s, intoVictim}} },
	work.BystanderScenario:   func(s Setting) Scenario { return victim{load{s, besideVictim}} },
}

// Setting is a step, with what the run adds to it.
type Setting struct {
	*suite.Step
	// LocalClients is how many clients one node stands for when it plays both parts.
	LocalClients int
	Seed         uint64
	// Rails labels the devices of a step that uses them all at once.
	Rails []string
	// Known gives patterns for the findings that a fuzzer is to steer round.
	Known func() []string
	// CancelAfter is the delay of a cancel, and Stall and Join are the programs' time limits.
	CancelAfter, Stall, Join time.Duration
}

// Check refuses a step whose scenario does not exist.
func Check(step *suite.Step) error {
	if scenarios[step.ScenarioName()] != nil {
		return nil
	}
	var names []string
	for _, name := range slices.Sorted(maps.Keys(scenarios)) {
		names = append(names, string(name))
	}
	return fmt.Errorf("step %s: there is no scenario %q; there are %s", step.Name, step.ScenarioName(), text.Names(names))
}

// New makes the scenario of a step that has passed Check.
func New(s Setting) Scenario {
	scenario := scenarios[s.ScenarioName()](s)
	if s.MinBandwidth > 0 || s.MaxLatency > 0 {
		return floored{scenario, s.Step}
	}
	return scenario
}

// TaskView is how far a role's process has come.
type TaskView struct {
	Role *work.Role
	// CanStart means that the role has no peer, or that its peer's address is known.
	CanStart bool
	// Ready means that it waits at the barrier, and Flowing that it has moved payload.
	Started, Ready, Flowing, Signalled, Ended bool
}

// Verb is what an Action does.
type Verb int

// The verbs.
const (
	Start Verb = iota
	// Release lets a task go from the barrier.
	Release
	// Signal has the task's agent send Action.Signal, Action.After from now.
	Signal
	// Stop ends a task that has served its purpose.
	Stop
	// Fail ends the attempt with Action.Finding.
	Fail
)

// Action is one thing for the coordinator to do.
type Action struct {
	Verb    Verb
	Task    int
	Signal  result.Signal
	After   time.Duration
	Finding *result.Finding
}
