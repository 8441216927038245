package sweep

import (
	"math"
	"slices"

	"fabt/internal/result"
	"fabt/internal/work"
)

// excludeAfter is how many partners in a row an end may fail with before the rounds
// go on without it. Each failure costs a timeout.
const excludeAfter = 3

// link runs from the node that sends the data to the one that receives it.
type link struct{ from, to int }

func (l link) reversed() link { return link{l.to, l.from} }

// unordered is the same for both directions.
func (l link) unordered() link { return link{min(l.from, l.to), max(l.from, l.to)} }

// state is how a link's latest test ended, except that corrupted is for good.
type state uint8

const (
	unread state = iota
	skipped
	measured
	failed
	corrupted
)

// cell is kept small: there is one for every link.
type cell struct {
	// value is the latest reading, and loaded the one from the rounds.
	value, loaded float32
	state         state
	tries         uint8
	// retested means that value is not from the rounds, and bound that processors set it.
	retested, bound bool
	// dropped means that counters showed a loss, and noted that the link has a history.
	dropped, noted bool
}

// history is kept only for the links that failed or were retested.
type history struct {
	// retests, alone and badControls count the bad retests since the last good one: all
	// of them, those run alone, and those whose control was bad as well.
	retests, alone, badControls int
	// goodControls counts the good controls that shared the sender, and the receiver.
	goodControls [2]int
	// failures and corruptions count all there ever were, and reason tells of the worst.
	failures, corruptions int
	reason                string
	// broke means that a process failed, as opposed to a test without a figure.
	broke bool
}

// plane holds one measure of every link of one rail.
type plane struct {
	rail, nodes int
	measure     work.Measure
	// oneWay is false for round trips, and tails marks the plane that holds the slowest of those.
	oneWay, tails bool
	tree          *tree
	// sparse is set in a sample of the rounds, and plain under the first rules.
	sparse, plain bool
	// partners lists, for each node, those that it has been tested with, in order.
	partners [][]int32
	// samples lists the links tried as such, and probes counts the tests of that purpose.
	samples []link
	probes  int
	// floor is the user's absolute limit, or 0.
	floor float64
	// cells is a triangle of pairs, with a link's two directions side by side.
	cells     []cell
	histories map[link]*history
	// streaks counts an end's failed tests since its last good one.
	streaks map[end]int
	// fixed holds the norm still while links are retested against it, until it is stale.
	fixed *norm
	stale bool
	// falseAlarms counts the bad readings that a later good one disproved.
	readings, falseAlarms int
	// solo counts the tests run alone.
	solo int
	// uncontrolled was bad in the last test run alone. controlled is the link
	// that the running control speaks for.
	uncontrolled, controlled *link
}

func newPlane(rail int, t *tree, measure work.Measure, floor float64) *plane {
	nodes := len(t.leaf)
	cells := nodes * (nodes + 1)
	if measure != work.Bandwidth {
		cells /= 2
	}
	return &plane{
		rail: rail, nodes: nodes, measure: measure, oneWay: measure == work.Bandwidth, floor: floor, tree: t, partners: make([][]int32, nodes),
		cells: make([]cell, cells), histories: map[link]*history{}, streaks: map[end]int{},
	}
}

// directed is false for latency: a round trip has no direction.
func (p *plane) directed() bool { return p.oneWay }

func (p *plane) key(l link) link {
	if p.directed() {
		return l
	}
	return l.unordered()
}

func (p *plane) endsOf(l link) [2]end { return [2]end{{l.from, false}, {l.to, p.directed()}} }

func (p *plane) at(l link) *cell {
	pair := l.unordered()
	i := pair.to*(pair.to+1)/2 + pair.from
	if p.directed() {
		i *= 2
		if l != pair {
			i++
		}
	}
	return &p.cells[i]
}

func (p *plane) history(l link) history {
	if p.at(l).noted {
		return *p.histories[p.key(l)]
	}
	return history{}
}

func (p *plane) record(l link) *history {
	l = p.key(l)
	if p.histories[l] == nil {
		p.histories[l], p.at(l).noted = &history{}, true
	}
	return p.histories[l]
}

func (p *plane) test(l link, purpose Purpose) Test {
	return Test{
		Client: l.from, Server: l.to, Rail: p.rail, Latency: !p.directed(), Loss: p.tails, Purpose: purpose, Try: int(p.at(l).tries),
	}
}

func (p *plane) begin(t Test) {
	l := link{t.Client, t.Server}
	c := p.at(l)
	if c.tries == 0 && p.at(l.reversed()).tries == 0 {
		p.introduce(l.from, l.to)
		p.introduce(l.to, l.from)
	}
	if c.tries < math.MaxUint8 {
		c.tries++
	}
	p.controlled, p.uncontrolled = p.uncontrolled, nil
	if t.Purpose == first {
		p.fixed = nil
		return
	}
	p.fixed, p.stale = new(p.norm()), false
	switch t.Purpose {
	case probe:
		p.probes++
	case sample:
		p.samples = append(p.samples, l)
	case alone, control:
		p.solo++
	}
}

func (p *plane) introduce(node, partner int) {
	at, _ := slices.BinarySearch(p.partners[node], int32(partner))
	p.partners[node] = slices.Insert(p.partners[node], at, int32(partner))
}

// read turns an observation into a cell. A pass without a figure is no pass.
func (p *plane) read(o Observation) cell {
	switch {
	case o.Result == result.Skip || o.Result == result.XFail:
		return cell{state: skipped}
	case p.tails && o.Result == result.Fail && o.Cause != result.Cancelled: // the latency plane has it
		return cell{state: skipped}
	case o.Cause == result.Corrupt:
		return cell{state: corrupted}
	case o.Result == result.NotRun || o.Cause == result.Cancelled:
		return cell{state: unread}
	}
	value := p.figure(o.Sample)
	switch {
	case o.Result != result.Fail && value > 0 && value < math.MaxFloat32:
		return cell{state: measured, value: float32(value), bound: o.Bound, dropped: p.tails && o.dropped()}
	case p.tails:
		return cell{state: skipped}
	}
	return cell{state: failed}
}

func (p *plane) figure(sample result.Sample) float64 {
	switch {
	case p.tails && sample.Latency.P50 == 0: // one trip took the whole test
		return sample.TransferSeconds
	case p.tails:
		return max(sample.Latency.P50, sample.Latency.P99, sample.Latency.P999)
	case !p.directed():
		return sample.Latency.P50
	case sample.BytesPerSecond > 0:
		return sample.BytesPerSecond
	}
	// A short transfer may end within its warm-up.
	return float64(sample.Bytes) / sample.TransferSeconds
}

func (p *plane) excluded(e end) bool { return p.streaks[e] >= excludeAfter }

func (p *plane) observe(t Test, o Observation) {
	l, reading := link{t.Client, t.Server}, p.read(o)
	if reading.state == unread {
		return
	}
	for _, e := range p.endsOf(l) {
		if reading.state == failed {
			p.streaks[e]++
		} else {
			delete(p.streaks, e)
		}
	}
	c := p.at(l)
	before := *c
	p.readings++
	if c.state != corrupted {
		reading.tries, reading.loaded, reading.noted, reading.retested = c.tries, c.loaded, c.noted, t.Purpose != first
		if t.Purpose == first {
			reading.loaded = reading.value
		}
		*c = reading
	}
	if reading.state >= failed || o.Retried && !p.tails {
		p.record(l).noteFailure(reading.state, o)
	}
	if t.Purpose != first && p.fixed != nil {
		p.observeRetest(t, p.fixed.judge(l, before), p.fixed.judge(l, *c))
		// A sample of the rounds may not have shown what the fabric can do.
		p.stale = p.stale || p.sparse && (t.Purpose == sample || t.Purpose == probe)
	}
}

func (h *history) noteFailure(how state, o Observation) {
	if how == corrupted {
		h.corruptions++
	} else {
		h.failures++
	}
	h.broke = h.broke || o.Retried || o.Result == result.Fail && o.Cause != result.NodeLost
	if how == corrupted || how == failed && h.corruptions == 0 {
		h.reason = o.reason()
	}
}

func (p *plane) observeRetest(t Test, before, now result.LinkState) {
	l := link{t.Client, t.Server}
	if t.Purpose == control && p.controlled != nil {
		p.observeControl(l, now)
	}
	h := p.record(l)
	if !isBad(now) {
		if isBad(before) {
			p.falseAlarms += 1 + h.retests
		}
		h.retests, h.alone, h.badControls, h.goodControls = 0, 0, 0, [2]int{}
		return
	}
	if isBad(before) {
		h.retests++
	}
	if t.Purpose == alone {
		h.alone++
		p.uncontrolled = new(p.key(l))
	}
	if t.Purpose == alone && now == result.LinkSlow && p.at(l).bound {
		h.badControls, p.uncontrolled = h.badControls+1, nil
	}
}

func (p *plane) observeControl(l link, now result.LinkState) {
	h := p.record(*p.controlled)
	switch {
	case now != result.LinkOK:
		h.badControls++
	case l.from == p.controlled.from || l.to == p.controlled.from:
		h.goodControls[0]++
	default:
		h.goodControls[1]++
	}
}

func isBad(s result.LinkState) bool {
	return s != result.LinkOK && s != result.LinkUntested && s != result.LinkShared
}

// gradual reports whether the symptom is a matter of degree, which noise can imitate.
func gradual(s result.LinkState) bool { return s == result.LinkSlow || s == result.LinkLossy }
