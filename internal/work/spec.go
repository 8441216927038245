// Package work owns what there is to do: the Spec of a transfer or case, the
// roles that processes play, and the variants that they run under.
package work

import (
	"cmp"
	"encoding/json"
	"errors"
	"strconv"
	"time"
)

// The bounds of a Spec.
const (
	// ClassicBytes is the length of the stream that fabtsuite's programs always move.
	ClassicBytes = 7_600_000
	MaxSize      = 1 << 30
	MaxDepth     = 4096
	// MaxSessions is the most that one fabtget serves.
	MaxSessions = 1024
	// CancelLimit is how long a process that expects a signal waits for it.
	CancelLimit = time.Minute
)

// Spec is what a process is asked to do. It keeps this one form from a flag or a
// suite key to the handshake, the journal and the result document. The zero value
// is the classic workload. A new field needs a row in Fields.
type Spec struct {
	Op Op `json:"op,omitempty"`
	// Size is the bytes in an operation. Zero selects the classic buffers.
	Size int64 `json:"size,omitempty"`
	// Bytes or Duration is the length of each session's stream.
	Bytes    int64         `json:"bytes,omitempty"`
	Duration time.Duration `json:"duration_ns,omitempty"`
	// CutAfter ends a stream of Bytes early, and well, if it takes that long. It is each side's own.
	CutAfter time.Duration `json:"cut_after_ns,omitempty"`
	// Depth is the window: that many operations, or cycles of classic buffers.
	Depth int `json:"depth"`
	// Sessions counts those of one fabtput.
	Sessions   int     `json:"sessions"`
	Unverified Negated `json:"verify"`
	// Latency times round trips of one operation at a time.
	Latency bool `json:"latency,omitempty"`
	// Bidirectional gives each session a second stream, from fabtget to fabtput.
	Bidirectional bool  `json:"bidirectional,omitempty"`
	Modes         Modes `json:"modes"`
	// Case names a conformance case, which runs instead of a transfer.
	Case string `json:"case,omitempty"`
	// Soak runs sessions of random workloads that come and go.
	Soak bool `json:"soak,omitempty"`
	// Service has clients call on one server, whose endpoint that many Threads share.
	// Returning clients take the names of those that had their seed.
	Service   bool `json:"service,omitempty"`
	Threads   int  `json:"threads,omitempty"`
	Returning bool `json:"returning,omitempty"`
	// Fuzz runs random programs for the Duration, or else the Program, which is in its text form.
	// Avoid lists the findings to steer round, with commas between them.
	Fuzz    bool   `json:"fuzz,omitempty"`
	Program string `json:"program,omitempty"`
	Avoid   string `json:"avoid,omitempty"`
	// Seed varies the payload. It is a string in JSON, whose readers round large numbers.
	Seed uint64 `json:"seed,omitempty,string"`
}

// Op is the operation that moves the payload.
type Op string

// The operations. With Read, fabtget pulls the data.
const (
	Write  Op = "write"
	Read   Op = "read"
	Send   Op = "send"
	Tagged Op = "tagged"
)

// Ops lists every operation.
var Ops = []Op{Write, Read, Send, Tagged}

// IsMessage is true of the operations that need a receive, and false of RMA.
func (o Op) IsMessage() bool { return o == Send || o == Tagged }

// Negated is a truth that JSON spells as its opposite. It lets a Spec say
// "verify": true, while one that nobody filled in still verifies.
type Negated bool

// MarshalJSON implements json.Marshaler.
func (n Negated) MarshalJSON() ([]byte, error) { return strconv.AppendBool(nil, !bool(n)), nil }

// UnmarshalJSON implements json.Unmarshaler.
func (n *Negated) UnmarshalJSON(data []byte) error {
	opposite := true
	err := json.Unmarshal(data, &opposite)
	*n = Negated(!opposite)
	return err
}

// Check refuses fields that contradict each other.
func (s Spec) Check() error {
	switch {
	case s.Bytes > 0 && s.Duration > 0:
		return errors.New("give bytes or duration, not both")
	case s.Latency && s.Depth > 1:
		return errors.New("latency times one operation at a time, so it takes no depth above 1")
	case s.Latency && s.Bidirectional:
		return errors.New("latency times one operation at a time, so it cannot be bidirectional")
	case (s.Case != "" || s.Soak) && s.Sessions > 1:
		return errors.New("a case or soak has sessions of its own choosing")
	case s.Case != "" && s != Spec{Case: s.Case, Sessions: s.Sessions, Seed: s.Seed}:
		return errors.New("a case takes no modes or workload")
	case s.Soak && s != Spec{Soak: true, Duration: s.Duration, Modes: s.Modes, Sessions: s.Sessions, Seed: s.Seed}:
		return errors.New("a soak takes a duration, and chooses the rest of its workload itself")
	}
	return cmp.Or(s.checkFuzz(), s.checkService())
}

const (
	classicDepth = 256
	// A default window is as large as keeps both sides busy, and as small as
	// stays in the processors' caches.
	defaultWindow   = 2 << 20
	defaultMaxDepth = 2048
	// Above this size, the default is a single buffer.
	doubleBufferLimit = 256 << 20
	latencySize       = 8
	soakDuration      = time.Minute
)

// WithDefaults fills in what was left to fabt, and so gives what really runs.
func (s Spec) WithDefaults() Spec {
	s.Sessions = cmp.Or(s.Sessions, 1)
	if s.Soak {
		s.Duration = cmp.Or(s.Duration, soakDuration)
	}
	if s.Fuzz && s.Program == "" {
		s.Duration = cmp.Or(s.Duration, FuzzDuration)
	}
	if s.Case != "" || s.Soak || s.Fuzz {
		return s
	}
	if s.Service {
		return s.serviceDefaults()
	}
	s.Op = cmp.Or(s.Op, Write)
	if s.Latency {
		s.Modes, s.Depth, s.Size = s.Modes|Contiguous, 1, cmp.Or(s.Size, latencySize)
	}
	switch {
	case s.Bytes > 0 || s.Duration > 0:
	case s.Modes.Has(Cancel):
		s.Duration = CancelLimit
	case s.Size > 0:
		s.Duration = time.Second
	default:
		s.Bytes = ClassicBytes
	}
	s.Depth = cmp.Or(s.Depth, defaultDepth(s.Size))
	if s.Size > 0 && s.Bytes > 0 {
		s.Depth = int(min(int64(s.Depth), (s.Bytes-1)/s.Size+1))
	}
	return s
}

func defaultDepth(size int64) int {
	switch {
	case size == 0:
		return classicDepth
	case size > doubleBufferLimit:
		return 1
	case size > defaultWindow:
		return 2
	}
	return int(min(max(defaultWindow/size, 4), defaultMaxDepth))
}
