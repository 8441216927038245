package result

// Event is one line of JSON on the descriptor named by --events. Exactly one
// field is set.
type Event struct {
	// Address comes from fabtget once a client may use it.
	Address string `json:"address,omitempty"`
	// Ready comes from fabtput --barrier, which then waits to be released.
	Ready bool `json:"ready,omitempty"`
	// Flowing comes once, when every session of the process has moved payload.
	Flowing bool `json:"flowing,omitempty"`
	// Bytes is the running total, sent a few times a second while it grows.
	Bytes int64 `json:"bytes,omitempty"`
	// Tally comes from fabtput --fuzz, a few times a second.
	Tally *Tally `json:"tally,omitempty"`
	// Advances grows with work that moves no payload: once a second while a case gets further,
	// and with each session that was slow to open.
	Advances int64 `json:"advances,omitempty"`
	// Outcome is the last event.
	Outcome *Outcome `json:"outcome,omitempty"`
}

// WaitingForMore ends what a program with --more prints about one command line, if that passed.
const WaitingForMore = "waiting for another command line"
