// Package protocol owns the two messages between a coordinator and an agent.
//
// Each states its sender's whole position, not a change to it, and is repeated
// as a heartbeat. So a lost, late or doubled message needs no repair. An agent
// repeats a result until the task's absence from Orders acknowledges it.
package protocol

import (
	"time"

	"fabt/internal/result"
	"fabt/internal/work"
)

// Version changes when a build could misread another's messages.
const Version = 2

// Status goes from an agent to the coordinator. One without tasks asks for work.
type Status struct {
	Version int    `json:"version"`
	Seq     uint64 `json:"seq"`
	Hello   Hello  `json:"hello"`
	// Coordinator and Seen identify the last Orders that the agent acted on.
	Coordinator string `json:"coordinator,omitempty"`
	Seen        uint64 `json:"seen,omitempty"`
	// Survey answers Orders.Survey, for as long as that is asked.
	Survey *result.Survey `json:"survey,omitempty"`
	Tasks  []TaskStatus   `json:"tasks,omitempty"`
	// Cancel is why the agent wants the run cancelled.
	Cancel string `json:"cancel,omitempty"`
	// Suspended means that the agent is about to be stopped.
	Suspended bool `json:"suspended,omitempty"`
	// Gone is set in the agent's last message.
	Gone bool `json:"gone,omitempty"`
}

// Hello says who an agent is and what it came for.
type Hello struct {
	Name string `json:"name"`
	Fabt string `json:"fabt"`
	// Host is the same for agents that share a kernel and its network.
	Host string `json:"host,omitempty"`
	// Serves is set by the agent inside the coordinator's own process.
	Serves bool `json:"serves,omitempty"`
	// Launch is the coordinator that launched the agent, if one did.
	Launch string `json:"launch,omitempty"`
	RunID  string `json:"run_id,omitempty"`
	Step   int    `json:"step,omitempty"`
}

// Orders goes from the coordinator to one agent.
type Orders struct {
	Version int `json:"version"`
	// Coordinator is unique to one coordinator process.
	Coordinator string `json:"coordinator"`
	Seq         uint64 `json:"seq"`
	// Patience is the silence after which either side gives the other up.
	Patience time.Duration `json:"patience"`
	// Suspended means that the coordinator is about to be stopped.
	Suspended bool `json:"suspended,omitempty"`
	// Standby is why the agent has not been let in. It keeps waiting.
	Standby string         `json:"standby,omitempty"`
	Survey  *SurveyRequest `json:"survey,omitempty"`
	Tasks   []Task         `json:"tasks,omitempty"`
	Final   *Final         `json:"final,omitempty"`
}

// SuspendedPatience is the patience with a side that said it was about to be stopped.
const SuspendedPatience = 24 * time.Hour

// Heartbeat is how often each side repeats itself.
func Heartbeat(patience time.Duration) time.Duration {
	return min(time.Second, max(patience/5, 10*time.Millisecond))
}

// Final dismisses an agent.
type Final struct {
	Exit    int    `json:"exit"`
	Message string `json:"message"`
}

// SurveyRequest asks an agent what its node can run.
type SurveyRequest struct {
	Iface string `json:"iface,omitempty"`
	// Devices, when several are named, are each only looked for.
	Devices []string `json:"devices,omitempty"`
	// Each provider is probed with each library. "" is any provider, or the node's own libfabric.
	Providers []string `json:"providers"`
	Libraries []string `json:"libraries"`
}

// Task is one process for an agent to run.
type Task struct {
	ID     string `json:"id"`
	Params Params `json:"params"`
	// Release lets the process go from its barrier.
	Release bool `json:"release,omitempty"`
	// Interrupt, once it appears, is carried out once.
	Interrupt *Interrupt `json:"interrupt,omitempty"`
	// Stop ends the process early. Its result is still wanted.
	Stop bool `json:"stop,omitempty"`
}

// Params is all that a coordinator may ask of fabtget or fabtput.
type Params struct {
	Role    work.Role    `json:"role"`
	Variant work.Variant `json:"variant"`
	// Address is that of the role's peer.
	Address      string        `json:"address,omitempty"`
	CPUs         string        `json:"cpus,omitempty"`
	StallTimeout time.Duration `json:"stall_timeout,omitempty"`
	JoinTimeout  time.Duration `json:"join_timeout,omitempty"`
	// Batch, if set, lets a process that passes stay for later tasks of the same batch.
	Batch string `json:"batch,omitempty"`
	// Fresh asks for a process that has served no other task.
	Fresh bool `json:"fresh,omitempty"`
	// Early marks a server that starts during the test before its own, whose counters are not its business.
	Early bool `json:"early,omitempty"`
	// JobKey is the 32 hexadecimal digits that a run's processes share, where the provider needs them.
	JobKey string `json:"job_key,omitempty"`
}

// Interrupt is a signal that is part of the test.
type Interrupt struct {
	Signal result.Signal `json:"signal"`
	After  time.Duration `json:"after"`
}

// TaskStatus is how far a task has come.
type TaskStatus struct {
	ID      string `json:"id"`
	Address string `json:"address,omitempty"`
	Ready   bool   `json:"ready,omitempty"`
	Flowing bool   `json:"flowing,omitempty"`
	Bytes   int64  `json:"bytes,omitempty"`
	// Rate is in bytes a second, by the agent's clock.
	Rate        float64 `json:"rate,omitempty"`
	Interrupted bool    `json:"interrupted,omitempty"`
	// Tally is how far a fuzzing campaign has come.
	Tally result.Tally `json:"tally,omitzero"`
	// Advances grows while a case gets further, or sessions start slowly.
	Advances int64 `json:"advances,omitempty"`
	// Result is set once the process is reaped and its leavings are removed.
	Result *TaskResult `json:"result,omitempty"`
}

// TaskResult is how a process ended.
type TaskResult struct {
	// Outcome is the process's own, or the agent's where that is missing or
	// disagrees with how the process ended.
	Outcome result.Outcome `json:"outcome"`
	Seconds float64        `json:"seconds"`
	// Stopped means that it ended only because it was told to.
	Stopped bool `json:"stopped,omitempty"`
	// Frozen means that it stood still when it was told to, and Paused that its agent did meanwhile.
	Frozen bool `json:"frozen,omitempty"`
	Paused bool `json:"paused,omitempty"`
	// Reused means that the process had served other tasks.
	Reused bool `json:"reused,omitempty"`
	// Env holds the fabric's variables as the process had them.
	Env map[string]string `json:"env,omitempty"`
	Log []byte            `json:"log,omitempty"`
	// Counters rose on Adapter while the process ran.
	Adapter  string          `json:"adapter,omitempty"`
	Counters result.Counters `json:"counters,omitzero"`
}
