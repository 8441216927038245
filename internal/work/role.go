package work

// Program is fabtget or fabtput.
type Program string

// The programs: Get serves and receives, and Put connects and sends.
const (
	Get Program = "get"
	Put Program = "put"
)

// Command is the program's file name.
func (p Program) Command() string { return "fabt" + string(p) }

// Role is one process of a step. A node may hold several.
type Role struct {
	// Name is unique within the step.
	Name    string  `json:"name"`
	Node    string  `json:"node"`
	Program Program `json:"program"`
	// Peer names the role whose address this one connects to.
	Peer string `json:"peer,omitempty"`
	Spec Spec   `json:"spec"`
	// Total counts the sessions that the role's server takes, from all its clients.
	Total int `json:"total,omitempty"`
	// Env adds to the node's variables.
	Env map[string]string `json:"env,omitempty"`
	// Timed roles give the step its duration.
	Timed bool `json:"timed,omitempty"`
	// Barrier holds the process, once its provider is loaded, until it is released.
	Barrier bool `json:"barrier,omitempty"`
	// Together has a server hold its streams until all have connected.
	Together bool `json:"together,omitempty"`
	// Part is set in a load, and Rail where the step uses several devices at once.
	Part Part   `json:"part,omitempty"`
	Rail string `json:"rail,omitempty"`
}

func (r *Role) String() string { return r.Program.Command() + " on " + r.Node }

// Variant is what a step runs under. An empty field leaves the choice to the node.
type Variant struct {
	Provider string `json:"provider,omitempty"`
	// Device is a value of --iface.
	Device string `json:"device,omitempty"`
	// Library is the folder that libfabric is loaded from.
	Library string `json:"library,omitempty"`
}

// Scenario names the way in which a step's roles are run and judged.
type Scenario string

// The scenarios that a step's other keys imply.
const (
	TransferScenario Scenario = "transfer"
	CancelScenario   Scenario = "cancel"
	FaultScenario    Scenario = "fault"
	SoakScenario     Scenario = "soak"
	CaseScenario     Scenario = "case"
	// PairsScenario has every second node send to the one before it, all at once.
	PairsScenario Scenario = "pairs"
)
