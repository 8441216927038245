// Package result owns the result document: the one model that the journal is
// read into, that every report is written from, and that JSON output spells.
// It also owns what goes into it: a process's Outcome, a Task and an Attempt.
package result

import (
	"slices"
	"time"

	"fabt/internal/work"
	"fabt/internal/work/catalog"
)

// Format is the version of the document that this build writes.
const Format = 1

// State is where a run stands.
type State string

// The states of a run.
const (
	RunPending    State = "pending"
	RunRunning    State = "running"
	RunPausing    State = "pausing"
	RunPaused     State = "paused"
	RunCancelling State = "cancelling"
	RunCancelled  State = "cancelled"
	RunTimedOut   State = "timed-out"
	RunFinished   State = "finished"
)

// Verdict is the judgement on a whole run.
type Verdict string

// The verdicts.
const (
	VerdictPass Verdict = "pass"
	VerdictFail Verdict = "fail"
)

// Document is everything known about a run, finished or not.
type Document struct {
	Format  int     `json:"format"`
	Suite   string  `json:"suite"`
	State   State   `json:"state"`
	Verdict Verdict `json:"verdict"`
	// Objections says why the verdict is fail, and Caveats what it does not cover.
	// Only package judge sets the three.
	Objections []string  `json:"objections"`
	Caveats    []string  `json:"caveats,omitempty"`
	Suspects   []Suspect `json:"suspects"`
	Nodes      []Node    `json:"nodes"`
	Steps      []Step    `json:"steps"`
	// Errors tells what fabt itself could not do, such as a comparison. Each is an objection.
	Errors []string `json:"errors,omitempty"`

	RunID string `json:"run_id,omitempty"`
	// Dir is the run directory. It is empty when that was temporary and removed.
	Dir     string    `json:"dir,omitempty"`
	Fabt    string    `json:"fabt,omitempty"`
	Started time.Time `json:"started,omitzero"`
	Seconds float64   `json:"seconds,omitempty"`
	Seed    uint64    `json:"seed,omitempty"`
	Strict  bool      `json:"strict,omitempty"`
	// Table means that the steps are those of perf for a list of operations and sizes.
	Table bool `json:"table,omitempty"`
	// CancelAfter is the delay of the cancel steps, in seconds.
	CancelAfter float64 `json:"cancel_after_seconds,omitempty"`
	// Libraries lists the --libfabric folders. Of several, the last is compared with the first.
	Libraries []string `json:"libraries,omitempty"`
	// Variants lists what the steps ran under, in order, when there are several.
	// Each has only the fields in which the run varies, as Step.Variant does.
	Variants []work.Variant `json:"variants,omitempty"`
	// Unusable lists the providers that --provider all left out.
	Unusable []Refusal `json:"unusable_providers,omitempty"`
	// Reason says why the run stopped early.
	Reason   string   `json:"reason,omitempty"`
	Warnings []string `json:"warnings,omitempty"`
	// Sweep is set by the sweep suite.
	Sweep *Sweep `json:"sweep,omitempty"`
	// Comparison is set by --baseline, by compare and by an A/B run.
	Comparison *Comparison `json:"comparison,omitempty"`
}

// NodeState is how a node stands in a run.
type NodeState string

// The states of a node.
const (
	Idle      NodeState = "idle"
	Busy      NodeState = "busy"
	Suspended NodeState = "suspended"
	Lost      NodeState = "lost"
)

// Node is one agent's host.
type Node struct {
	Name  string    `json:"name"`
	State NodeState `json:"state,omitempty"`
	// Reason says why the node is suspended or lost.
	Reason    string `json:"reason,omitempty"`
	Libfabric string `json:"libfabric,omitempty"`
	Library   string `json:"library,omitempty"`
	Kernel    string `json:"kernel,omitempty"`
	// Switches lists those above each device from the top down, as far as the node knows. "" is any device.
	Switches map[string][]string `json:"switches,omitempty"`
	// Env holds the node's FI_* and related variables.
	Env      map[string]string `json:"env,omitempty"`
	Adapters []Adapter         `json:"adapters,omitempty"`
}

// Step is one step with all its repetitions. Its Name and Variant identify it.
type Step struct {
	ID   int    `json:"id"`
	Name string `json:"name"`
	// Nodes lists the server, then the clients, each once.
	Nodes     []string `json:"nodes"`
	Provider  string   `json:"provider"`
	Device    string   `json:"device"`
	Libfabric string   `json:"libfabric"`
	Result    Result   `json:"result"`
	Cause     Cause    `json:"cause"`
	Detail    string   `json:"detail"`
	// Samples has one entry for each repetition that passed.
	Samples []Sample `json:"samples"`

	Under
	// Scenario and Work say what ran. A document of the first release may lack them.
	Scenario work.Scenario `json:"scenario,omitempty"`
	Work     *work.Spec    `json:"work,omitempty"`
	// Side is the program that had the modes and was timed, if only one was.
	Side work.Program `json:"side,omitempty"`
	// Env holds the fabric's variables as the step's processes had them, and
	// Loaded the file that they loaded libfabric from.
	Env    map[string]string `json:"env,omitempty"`
	Loaded string            `json:"loaded_library,omitempty"`
	// Changed holds the settings that fabt itself changed for them. Its variables are in Env too.
	Changed map[string]string `json:"changed_settings,omitempty"`
	// Unchecked names each check that did not happen in a step that passed, and why.
	Unchecked []string `json:"unchecked,omitempty"`
	// Counters lists the adapters whose counters moved, over all the step's attempts.
	Counters []AdapterCounters `json:"counters,omitempty"`
	// Retaken counts the attempts that were taken again because a pause fell into them.
	Retaken int `json:"retaken,omitempty"`
	// Unrepeated lists the failures in processes that had served other cases, which fresh ones did not repeat.
	Unrepeated []Finding `json:"unrepeated_failures,omitempty"`
	// Objection says why the step fails the run. Only package judge sets it.
	Objection string `json:"objection,omitempty"`
	// Measure says which figure of a sample tells the step's speed.
	Measure work.Measure `json:"measure,omitempty"`
	// MinBandwidth and MaxLatency are the floors that it was held to.
	MinBandwidth float64 `json:"min_bytes_per_second,omitempty"`
	MaxLatency   float64 `json:"max_latency_seconds,omitempty"`
	// Op and Size describe a sized workload.
	Op   string `json:"op,omitempty"`
	Size int64  `json:"size,omitempty"`
	// Reference cites the manual page behind a conformance case.
	Reference string `json:"reference,omitempty"`
	// Standing says whether that page demands what the case checks.
	Standing catalog.Standing `json:"standing,omitempty"`
	// Fuzz is set on a campaign, and Group on each of its findings, whose Work has the program.
	Fuzz  *Campaign  `json:"fuzz,omitempty"`
	Group *Frequency `json:"group,omitempty"`
	// Expected is the reason from --expect, on an xfail or xpass.
	Expected string `json:"expected,omitempty"`
	// Failure locates the failure behind a fail, xfail or flaky.
	Failure *Failure `json:"failure,omitempty"`
	// Reproduce is a shell command that prints the failure as C. Only package report sets it.
	Reproduce string `json:"reproduce,omitempty"`
	// Failures lists every failure of every repetition and retry, oldest first.
	Failures []Finding `json:"failures,omitempty"`
	// Earlier lists the attempts that a retry or rerun replaced, oldest first.
	Earlier []EarlierAttempt `json:"earlier_attempts,omitempty"`
}

// Under is a step's variant. Each field is set only when the run has several of its kind.
type Under struct {
	// AskedProvider is the name from --provider.
	AskedProvider string `json:"asked_provider,omitempty"`
	Iface         string `json:"iface,omitempty"`
	// Library is the --libfabric folder.
	Library string `json:"library,omitempty"`
}

// Variant gives the same as one of Document.Variants.
func (u Under) Variant() work.Variant {
	return work.Variant{Provider: u.AskedProvider, Device: u.Iface, Library: u.Library}
}

// StepKey identifies a step from one run to the next.
type StepKey struct {
	name, provider, iface string
	// library counts, since the folders of two A/B runs may differ.
	library int
}

// Key returns the key of one of the document's steps.
func (d *Document) Key(s *Step) StepKey {
	return StepKey{s.Name, s.AskedProvider, s.Iface, slices.Index(d.Libraries, s.Library)}
}

// Sample is one passing repetition of a step.
type Sample struct {
	// Seconds is the timed process's elapsed time; the slowest, of several clients.
	Seconds         float64 `json:"seconds"`
	TransferSeconds float64 `json:"transfer_seconds"`
	Bytes           int64   `json:"bytes"`

	BytesPerSecond float64 `json:"bytes_per_second,omitempty"`
	OpsPerSecond   float64 `json:"ops_per_second,omitempty"`
	Latency        Latency `json:"latency,omitzero"`
	// QuietLatency is a victim's before its load began.
	QuietLatency Latency `json:"quiet_latency,omitzero"`
	// Limit is what held the bandwidth back, and LinkShare its part of LinkBitsPerSecond.
	Limit             Bound   `json:"limit,omitempty"`
	LinkShare         float64 `json:"link_share,omitempty"`
	LinkBitsPerSecond float64 `json:"link_bits_per_second,omitempty"`
	// Sessions and Depth are what --sessions auto chose, by its Trials.
	Sessions int     `json:"sessions,omitempty"`
	Depth    int     `json:"depth,omitempty"`
	Trials   []Trial `json:"trials,omitempty"`
	// Flows has each sender's part of BytesPerSecond, when there are several.
	Flows []Flow `json:"flows,omitempty"`
	// Fairness is Jain's index of the flows.
	Fairness float64 `json:"fairness,omitempty"`
	// Get is the server's own account, and Put the clients' added up.
	Get Stats `json:"get,omitzero"`
	Put Stats `json:"put,omitzero"`
}

// Flow is one sender's stream. All of a sample's flows are rated over the same
// window, as their receiver saw it, so they add up to the sample's figure.
type Flow struct {
	From           string  `json:"from"`
	To             string  `json:"to"`
	BytesPerSecond float64 `json:"bytes_per_second"`
	Role           string  `json:"role"`
	// Share is its fraction of the total, and Device is set where the step used several at once.
	Share  float64 `json:"share,omitempty"`
	Device string  `json:"device,omitempty"`
	// Bytes and Seconds are of the whole stream.
	Bytes   int64   `json:"bytes"`
	Seconds float64 `json:"seconds"`
}

// Failure says where a step failed and how to see it again.
type Failure struct {
	Node    string `json:"node,omitempty"`
	Program string `json:"program,omitempty"`
	// Log is the whole log's path, relative to Document.Dir.
	Log     string `json:"log,omitempty"`
	LogTail string `json:"log_tail,omitempty"`
	// Repeat is a shell command that runs the step again.
	Repeat string `json:"repeat,omitempty"`
}

// EarlierAttempt is a try at a step that no longer decides its result.
type EarlierAttempt struct {
	Nodes   []string `json:"nodes"`
	Result  Result   `json:"result"`
	Cause   Cause    `json:"cause,omitempty"`
	Detail  string   `json:"detail,omitempty"`
	Failure *Failure `json:"failure,omitempty"`
}

// Suspect is a part of the fabric that a sweep blames.
type Suspect struct {
	Kind    string   `json:"kind"`
	Nodes   []string `json:"nodes"`
	Symptom string   `json:"symptom"`

	// Device is set when the sweep covered several and the fault is on one.
	Device string `json:"device,omitempty"`
	// Switch names an uplink's or a switch's, where the topology is known.
	Switch string `json:"switch,omitempty"`
	// OneWay marks a link that is bad only from its first node to its second.
	OneWay bool `json:"one_way,omitempty"`
	// Undecided means that something is wrong among Nodes, but the evidence
	// cannot say where.
	Undecided bool     `json:"undecided,omitempty"`
	Evidence  []string `json:"evidence,omitempty"`
	// Adapters says why. Only package judge sets it.
	Adapters []SuspectAdapter `json:"adapters,omitempty"`
}
