package result

import (
	"strconv"

	"fabt/internal/work"
)

// The kinds of suspect.
const (
	KindNode   = "node"
	KindDevice = "device"
	KindLink   = "link"
	// KindUplink is the way between the nodes and the rest; the links among them are good.
	KindUplink = "uplink"
	// KindSwitch means that the links among them are bad too.
	KindSwitch = "switch"
)

// The symptoms of a suspect.
const (
	SymptomSlow    = "slow"
	SymptomDown    = "down"
	SymptomCorrupt = "corrupt"
	SymptomLossy   = "lossy"
)

// Sweep is the record of a sweep, whose steps are too many to list.
type Sweep struct {
	// Nodes names the rows and the columns of every matrix.
	Nodes []string `json:"nodes"`
	// Rounds counts the rounds begun, of Planned. Sampled means that the plan
	// leaves pairs out.
	Rounds  int  `json:"rounds"`
	Planned int  `json:"planned_rounds"`
	Sampled bool `json:"sampled,omitempty"`
	// Tests counts the tests that ended, Retests included.
	Tests    int      `json:"tests"`
	Retests  int      `json:"retests"`
	Matrices []Matrix `json:"matrices"`
	// Tails has the slowest round trips, for each device on which something is lossy.
	Tails []Matrix `json:"tails,omitempty"`
	// Contention has each group whose uplink was loaded on purpose.
	Contention []Contention `json:"contention,omitempty"`
	// Notes tell of what was seen but not blamed.
	Notes []string `json:"notes,omitempty"`
}

// Group is the nodes below one switch.
type Group struct {
	// Switch is empty for a group that was inferred from the readings.
	Switch string   `json:"switch,omitempty"`
	Nodes  []string `json:"nodes"`
}

// NoticeableTaper is the least that is more than noise.
const NoticeableTaper = 1.25

// Contention tells how a group's links to the rest fare when all are busy.
type Contention struct {
	Group
	Device string `json:"device,omitempty"`
	// Taper is Alone over Together: what Flows links give one at a time, and all at once.
	Taper    float64 `json:"taper"`
	Flows    int     `json:"flows"`
	Alone    float64 `json:"alone_bytes_per_second"`
	Together float64 `json:"together_bytes_per_second"`
}

// Matrix holds the latest reading of one measure on every link of one device.
// A row is the sending node and a column the receiving one. Bandwidth is in
// bytes a second. Latency is a round trip in seconds, the same in both directions.
type Matrix struct {
	Device  string       `json:"device,omitempty"`
	Measure work.Measure `json:"measure"`
	// Median is that of the good links. A reading alone beyond Limit is slow.
	Median float64 `json:"median"`
	Limit  float64 `json:"limit"`
	// States has one LinkState for each link.
	States []string `json:"states"`
	// Values has 0 where there is no reading.
	Values [][]float32 `json:"values"`
	// Bound is laid out as States, with LinkBound for each reading that processors limited. It is empty if there is none.
	Bound []string `json:"bound,omitempty"`
	// Loaded keeps the rounds' reading of each link that was retested.
	Loaded []Reading `json:"loaded,omitempty"`
	// Groups lists a switch before those below it.
	Groups []Group `json:"groups,omitempty"`
}

// Reading is a figure of one link. From and To index Sweep.Nodes.
type Reading struct {
	From  int     `json:"from"`
	To    int     `json:"to"`
	Value float32 `json:"value"`
}

// LinkState is one character of Matrix.States.
type LinkState byte

// The states of a link.
const (
	LinkUntested LinkState = '-'
	LinkOK       LinkState = '.'
	// LinkShared was slow only as links are that share a busy uplink, and was not retested.
	LinkShared  LinkState = '~'
	LinkSlow    LinkState = 's'
	LinkLossy   LinkState = 'L'
	LinkDown    LinkState = 'D'
	LinkCorrupt LinkState = 'C'
	// LinkBound is the mark of Matrix.Bound, and is never in States.
	LinkBound LinkState = 'p'
)

// State tells how the link from one node to another stands. A document may have
// been edited, so what it lacks is untested.
func (m *Matrix) State(from, to int) LinkState {
	if from >= len(m.States) || to >= len(m.States[from]) {
		return LinkUntested
	}
	return LinkState(m.States[from][to])
}

// IsBound reports whether processors, and not the link, set its reading.
func (m *Matrix) IsBound(from, to int) bool {
	return from < len(m.Bound) && to < len(m.Bound[from]) && LinkState(m.Bound[from][to]) == LinkBound
}

// Value is the reading on the link from one node to another, or 0.
func (m *Matrix) Value(from, to int) float64 {
	if from >= len(m.Values) || to >= len(m.Values[from]) {
		return 0
	}
	return float64(m.Values[from][to])
}

// Figure writes a matrix's reading to three digits, with its unit.
func (m *Matrix) Figure(value float64) string {
	value, unit := m.Measure.Scale(value)
	return strconv.FormatFloat(value, 'g', 3, 64) + " " + unit
}
