package fuzz

import (
	"math/bits"
	"slices"
	"strings"

	"fabt/internal/work/program"
)

// Features is a set of things that a program does. Those that a shrunk program still needs name its finding.
type Features uint64

// The features, in the order of a name.
const (
	Msg Features = 1 << iota
	Tagged
	Write
	Read
	Atomic
	// RMA is either of Write and Read.
	RMA

	Empty
	// Medium is of more than 4 KiB, and each of the next two includes those before it.
	Medium
	Large
	Huge
	Flood
	Vector
	Inject
	Data
	Delivery

	Unexpected
	Wildcard
	Directed
	Truncate
	MultiRecv
	Peek
	Claim
	Discard
	Refused
	Reregister

	Withhold
	Cancel
	Close
	Exit
	Remove
	Busy
	Stranger
	OneProcess
	Peers

	Rich
	Ordered
	Auto
	Sleep
	Counters
	Source
	Beside
	EarlyInsert
	EarlyOption
	OtherProtocol
	LowLimits

	// firstRule is followed by a bit for each other of program.Rules.
	firstRule
)

var featureNames = strings.Fields(`msg tagged write read atomic rma empty medium large huge flood vector inject data delivery
	unexpected wildcard directed truncate multi-recv peek claim discard refused reregister
	withhold cancel close exit remove busy stranger one-process peers
	rich ordered auto sleep counters source beside early-insert early-option other-protocol low-limits`)

const (
	kinds = Msg | Tagged | Write | Read | Atomic
	// ofEndpoints are the features that an endpoint is opened with.
	ofEndpoints = Rich | Auto | Sleep | Counters | Source | Beside | EarlyInsert | EarlyOption
	settings    = OtherProtocol | LowLimits
	named       = firstRule - 1
	// plain is the name of no feature.
	plain = "plain"
)

// Has is true if f has all of them.
func (f Features) Has(all Features) bool { return f&all == all }

func (f Features) hasAny(some Features) bool { return f&some != 0 }

// each lists the features one by one.
func (f Features) each() (all []Features) {
	for ; f != 0; f &= f - 1 {
		all = append(all, f&-f)
	}
	return all
}

// withImplied adds what other features include.
func (f Features) withImplied() Features {
	if f.hasAny(Write | Read) {
		f |= RMA
	}
	if f.Has(Huge) {
		f |= Large
	}
	if f.Has(Large) {
		f |= Medium
	}
	return f
}

// String joins the names with plus signs. It leaves out what others imply.
func (f Features) String() string {
	var names []string
	for _, one := range (f & named).each() {
		if !(f &^ one).withImplied().Has(one) {
			names = append(names, featureNames[bits.TrailingZeros64(uint64(one))])
		}
	}
	if names == nil {
		return plain
	}
	return strings.Join(names, "+")
}

func (f Features) rules() (all []program.Rule) {
	for i, rule := range program.Rules {
		if f.Has(firstRule << i) {
			all = append(all, rule)
		}
	}
	return all
}

// Avoided gives the features that a program must have all of to raise a finding with this
// name. It may be a pattern with stars. The set is empty if the name does not tell.
func Avoided(pattern string) Features {
	parts := strings.Split(pattern, "/")
	if len(parts) != 4 || parts[0] != "fuzz" {
		return 0
	}
	var f Features
	for _, word := range strings.FieldsFunc(parts[3], func(r rune) bool { return r == '+' || r == '*' }) {
		at := slices.Index(featureNames, word)
		if at >= 0 {
			f |= 1 << at
		} else if word != plain {
			return 0
		}
	}
	rule := slices.Index(program.Rules, program.Rule(parts[2]))
	if rule >= 0 {
		f |= firstRule << rule
	}
	return f.withImplied()
}
