package work

import "slices"

// The scenarios in which many flows load the fabric at once.
const (
	IncastScenario      Scenario = "incast"
	BisectionScenario   Scenario = "bisection"
	AllToAllScenario    Scenario = "all-to-all"
	AllAdaptersScenario Scenario = "all-adapters"
	VictimScenario      Scenario = "victim"
	BystanderScenario   Scenario = "bystander"
)

// LoadScenarios lists them.
var LoadScenarios = []Scenario{IncastScenario, BisectionScenario, AllToAllScenario, AllAdaptersScenario, VictimScenario, BystanderScenario}

// IsLoad reports whether the scenario is one of LoadScenarios.
func (s Scenario) IsLoad() bool { return slices.Contains(LoadScenarios, s) }

// HasVictim reports whether the scenario times round trips beside its flows.
func (s Scenario) HasVictim() bool { return s == VictimScenario || s == BystanderScenario }

// Part is what a role does in a load scenario.
type Part string

// The parts. A flow streams, and the other two time round trips: before the flows, and among them.
const (
	FlowPart   Part = "flow"
	QuietPart  Part = "quiet"
	VictimPart Part = "victim"
)
