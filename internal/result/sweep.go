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
)

// The symptoms of a suspect.
const (
	SymptomSlow    = "slow"
	SymptomDown    = "down"
	SymptomCorrupt = "corrupt"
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
	// Notes tell of what was seen but not blamed.
	Notes []string `json:"notes,omitempty"`
}

// Matrix holds the latest reading of one measure on every link of one device.
// A row is the sending node and a column the receiving one. Bandwidth is in
// bytes a second. Latency is a round trip in seconds, the same in both directions.
type Matrix struct {
	Device  string       `json:"device,omitempty"`
	Measure work.Measure `json:"measure"`
	// Median is the cluster's own. A reading beyond Limit is slow.
	Median float64 `json:"median"`
	Limit  float64 `json:"limit"`
	// States has one LinkState for each link.
	States []string `json:"states"`
	// Values has 0 where there is no reading.
	Values [][]float32 `json:"values"`
}

// LinkState is one character of Matrix.States.
type LinkState byte

// The states of a link.
const (
	LinkUntested LinkState = '-'
	LinkOK       LinkState = '.'
	LinkSlow     LinkState = 's'
	LinkDown     LinkState = 'D'
	LinkCorrupt  LinkState = 'C'
)

// State tells how the link from one node to another stands. A document may have
// been edited, so what it lacks is untested.
func (m *Matrix) State(from, to int) LinkState {
	if from >= len(m.States) || to >= len(m.States[from]) {
		return LinkUntested
	}
	return LinkState(m.States[from][to])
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
