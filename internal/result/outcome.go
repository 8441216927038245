package result

// Result is the judgement on one process or one step.
type Result string

// A process reports OK, Fail or Skip. Only fabtrun assigns the others.
const (
	OK     Result = "ok"
	Fail   Result = "fail"
	Skip   Result = "skip"
	Flaky  Result = "flaky"
	XFail  Result = "xfail"
	XPass  Result = "xpass"
	NotRun Result = "not-run"
)

// Cause is the first thing that went wrong.
type Cause string

// The causes. docs/results.md explains each.
const (
	Corrupt     Cause = "corrupt"
	Crash       Cause = "crash"
	Hang        Cause = "hang"
	Violation   Cause = "violation"
	Leak        Cause = "leak"
	PeerLost    Cause = "peer-lost"
	NodeLost    Cause = "node-lost"
	Timeout     Cause = "timeout"
	Cancelled   Cause = "cancelled"
	Limit       Cause = "limit"
	Unsupported Cause = "unsupported"
	Setup       Cause = "setup"
	Injected    Cause = "injected"
	Slow        Cause = "slow"
)

// Outcome is the object that --json writes. A mode that the provider lacks is
// Skip with cause Unsupported; the process still exits 1.
type Outcome struct {
	Result   Result `json:"result"`
	Cause    Cause  `json:"cause"`
	Detail   string `json:"detail"`
	Provider string `json:"provider"`
	// Bytes counts the payload of all sessions, warm-up included.
	Bytes int64 `json:"bytes"`
	// TransferSeconds runs from the first payload byte to the last.
	TransferSeconds float64 `json:"transfer_seconds"`

	Device    string `json:"device,omitempty"`
	Libfabric string `json:"libfabric,omitempty"`
	// Library is the file that the process really loaded.
	Library string `json:"library,omitempty"`
	// Released is true when every operation was accounted for and every handle closed.
	Released bool     `json:"released,omitempty"`
	Sessions Sessions `json:"sessions,omitzero"`
	Stats    Stats    `json:"stats,omitzero"`
	// Paused is how long the process stood still, in seconds, as when its job was suspended.
	Paused float64 `json:"paused_seconds,omitempty"`
	// Changed holds the settings that the program itself changed, such as malloc's.
	Changed map[string]string `json:"changed_settings,omitempty"`
	// LinkBitsPerSecond is the speed of the device's link, if known.
	LinkBitsPerSecond float64 `json:"link_bits_per_second,omitempty"`
	// Shares splits fabtget's rate by client, when it served several.
	Shares []Share `json:"shares,omitempty"`
	// Fuzz is fabtput's account of a campaign.
	Fuzz *Fuzz `json:"fuzz,omitempty"`
}

// Share is what fabtget received from one fabtput, which it knows by its seed.
type Share struct {
	Seed  uint64 `json:"seed,string"`
	Bytes int64  `json:"bytes"`
	// BytesPerSecond is over the same window as the process's own rate.
	BytesPerSecond float64 `json:"bytes_per_second"`
}

// Sessions counts a process's sessions by how they ended.
type Sessions struct {
	Completed int `json:"completed,omitempty"`
	Cancelled int `json:"cancelled,omitempty"`
	Failed    int `json:"failed,omitempty"`
}

// Stats shows how fast a process went and which paths it really took.
type Stats struct {
	// The rates leave out the warm-up.
	BytesPerSecond float64 `json:"bytes_per_second,omitempty"`
	OpsPerSecond   float64 `json:"ops_per_second,omitempty"`
	Latency        Latency `json:"latency,omitzero"`
	// Directions splits the rate of bidirectional sessions.
	Directions Directions `json:"directions,omitzero"`

	// Operations counts the payload operations that this process issued, and the
	// two segment counts their sum of local and remote segments.
	Operations     int64 `json:"operations,omitempty"`
	LocalSegments  int64 `json:"local_segments,omitempty"`
	RemoteSegments int64 `json:"remote_segments,omitempty"`
	Registrations  int64 `json:"registrations,omitempty"`

	Service Service `json:"service,omitzero"`

	CPUSeconds float64 `json:"cpu_seconds,omitempty"`
	PeakMemory int64   `json:"peak_memory_bytes,omitempty"`
	// Busy is the share of its time in which the busiest worker had work, while data flowed.
	Busy float64 `json:"busy,omitempty"`
	// Background means that processors also moved the data outside the workers, where Busy does not see them.
	Background bool      `json:"background,omitempty"`
	Placement  Placement `json:"placement,omitzero"`
	// Starved is the largest share of a worker's time that went in waiting for a processor.
	Starved float64 `json:"starved,omitempty"`
	// Unchecked names each check that could not be made, and why.
	Unchecked []string `json:"unchecked,omitempty"`
	// Notes name what was asked for but could not be exercised, such as scatter.
	Notes []string `json:"notes,omitempty"`
}

// Directions holds the bytes a second from fabtput to fabtget, and back.
type Directions struct {
	Forward float64 `json:"forward_bytes_per_second"`
	Reverse float64 `json:"reverse_bytes_per_second"`
}

// Method names what a timed round trip consists of.
type Method string

// The methods. A write's trip ends when its buffer is advertised again.
const (
	// PingPong is a message, and an answer of the same size.
	PingPong Method = "ping-pong"
	// ReadCompletion is a read, from its post to its completion.
	ReadCompletion Method = "read"
	// WriteData is a write that reports itself through remote CQ data.
	WriteData Method = "write-data"
	// WriteOrdered is a write with a report right behind it.
	WriteOrdered Method = "write-ordered"
	// WriteDelivered is a write whose report waits for its delivery, which makes two trips of the link.
	WriteDelivered Method = "write-delivered"
	// Request is a service's request, from its post to its reply.
	Request Method = "request"
)

// Latency holds percentiles of whole round trips.
type Latency struct {
	RoundTrips int64   `json:"round_trips,omitempty"`
	P50        float64 `json:"p50_seconds,omitempty"`
	P99        float64 `json:"p99_seconds,omitempty"`
	P999       float64 `json:"p999_seconds,omitempty"`
	Method     Method  `json:"method,omitempty"`
}

// Because joins a cause and its detail, either of which may be empty.
func Because(cause Cause, detail string) string {
	if cause == "" || detail == "" {
		return string(cause) + detail
	}
	return string(cause) + ": " + detail
}

// CutShort is the note of a process that ended a stream at its time limit.
const CutShort = "cut short: the time of --cut-after ran out before all bytes had moved; those that did were accounted for"
