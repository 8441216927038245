// Package fuzz owns the search for programs that a provider fails: drawing plans, turning
// them into legal programs, shrinking those that fail, and grouping them. It calls no provider
// and judges nothing. Package model does that, in whatever runs a program.
package fuzz

import (
	"math/rand/v2"

	"fabt/internal/engine/conform/host"
	"fabt/internal/work/program"
)

// Offer is what a provider has.
type Offer struct {
	Features Features
	// Limits and Env are by setting, or by none.
	Limits map[Features]host.Limits
	Env    map[Features][]string
	// Cacheless are the variables that turn the registration caches off.
	Cacheless []string
}

// slots is the most endpoints that are open at once.
const slots = 4

// Plan is a program in a form that is still legal with any part left out.
type Plan struct {
	// Traits has the setting, the rules and the order, on which all endpoints must agree.
	// Endpoints has what else each slot is opened with.
	Traits    Features
	Endpoints [slots]Features
	Actions   []Action
}

// Verb is what an action does.
type Verb int

// The verbs. An action that is not legal at its place does nothing.
const (
	// Transfer moves bytes from From to To, with a receive if it needs one.
	Transfer Verb = iota
	// Prepost posts at To the receive for a message that has not been sent, and Collect for one that waits.
	Prepost
	Collect
	// Progress makes rounds, or polls From alone. Sync takes every message, and has the model audit.
	Progress
	Sync
	// Attend stops or resumes the progress of From.
	Attend
	Revoke
	// Shut closes From, which opens again when it is next needed.
	Shut
	// Forget removes To from the address vector of From.
	Forget
	// Tug tries to close what From stands on.
	Tug
	// Arrive only opens From. It is what the shrinker leaves of an action that mattered for no more.
	Arrive
)

// Action is one step of a plan. The zero value of each field is the simplest.
type Action struct {
	Verb     Verb
	From, To int
	// Traits has at most one kind. None is an untagged message.
	Traits Features
	Size   int
	// Form is the call's, and Pick makes any other choice.
	Form program.Form
	Pick int
}

// odds gives the percentage of programs that may use each feature. The rare ones cost time, or end a program's use.
var odds = []struct {
	percent  int
	features Features
}{
	{55, Msg | Tagged | Unexpected | Medium | Claim | Discard},
	{40, Write | Read | Vector | Inject | Data | Delivery | Withhold | Wildcard | Rich},
	{30, Large | Peek | Counters | Ordered | OtherProtocol},
	{22, Atomic | Directed | Truncate | MultiRecv | Cancel | Close | Peers | Auto},
	{15, Empty | Reregister | Remove | Stranger | OneProcess | Sleep | Source | Beside | Flood | LowLimits},
	{6, Refused | Busy | EarlyInsert | EarlyOption},
	{4, Huge | Exit},
}

// companions gives what a feature is of little use without.
var companions = map[Features]Features{
	Peek: Tagged, MultiRecv: Msg, Refused: Write, Exit: Close, Flood: Counters | Inject,
	Auto: Withhold, Huge: Withhold | Unexpected, OtherProtocol: Medium, LowLimits: Medium,
}

// verbs gives each verb its weight, and the feature that it needs.
var verbs = []struct {
	verb   Verb
	weight int
	needs  Features
}{
	{Transfer, 20, 0}, {Prepost, 4, 0}, {Collect, 4, Unexpected}, {Progress, 5, 0}, {Sync, 3, 0}, {Attend, 4, Withhold},
	{Revoke, 4, Cancel}, {Shut, 3, Close}, {Forget, 3, Remove}, {Tug, 2, Busy},
}

const (
	mostActions = 24
	// hugeSize is more than a socket's buffers hold.
	hugeSize = 6<<20 + 1
	// targetStops is the bit of a Pick that withholds the progress of a transfer's target, and not of its initiator.
	targetStops = 4
)

type drawer struct {
	*rand.Rand
	// swarm is what this plan may use, so that one shallow bug does not hide the rest.
	swarm Features
	// density is the percentage of actions that take each usual feature of the swarm.
	density int
	limits  host.Limits
}

// Draw gives the plan with a number. It depends on nothing else than its arguments.
func Draw(offer *Offer, seed, number uint64) Plan {
	d := drawer{Rand: rand.New(rand.NewPCG(seed, number*0x9e3779b97f4a7c15))}
	for _, o := range odds {
		for _, f := range o.features.each() {
			if d.IntN(100) < o.percent && offer.Features.Has(f) {
				d.swarm |= (f | companions[f]) & offer.Features
			}
		}
	}
	if !d.swarm.hasAny(kinds) {
		d.swarm |= d.oneOf(offer.Features & kinds)
	}
	d.density = 25 * (1 + d.IntN(3))
	plan := Plan{Traits: d.oneOf(d.swarm & settings)}
	d.limits = offer.Limits[plan.Traits]
	plan.Traits |= d.swarm & Ordered
	for i := range program.Rules {
		if d.IntN(3) > 0 {
			plan.Traits |= firstRule << i
		}
	}
	for i := range plan.Endpoints {
		plan.Endpoints[i] = d.someOf(d.swarm&ofEndpoints, 70)
	}
	var last Action
	for range 2 + d.IntN(mostActions-1) {
		a := d.action()
		if last.Size == hugeSize { // what comes next is to disturb it
			a.From, a.To = last.From, last.To
		}
		plan.Actions, last = append(plan.Actions, a), a
	}
	return plan
}

func (d *drawer) oneOf(set Features) Features {
	all := set.each()
	if len(all) == 0 {
		return 0
	}
	return all[d.IntN(len(all))]
}

func (d *drawer) someOf(set Features, percent int) (some Features) {
	for _, f := range set.each() {
		if d.IntN(100) < percent {
			some |= f
		}
	}
	return some
}

func (d *drawer) verb() Verb {
	var bag []Verb
	for _, v := range verbs {
		for i := 0; i < v.weight && d.swarm.Has(v.needs); i++ {
			bag = append(bag, v.verb)
		}
	}
	return bag[d.IntN(len(bag))]
}

func (d *drawer) action() Action {
	const (
		usual = Vector | Inject | Data | Delivery | Unexpected | Wildcard | Directed | MultiRecv | Peek | Claim | Discard | Withhold | Stranger | Exit
		rare  = Truncate | Flood | Refused | Reregister
	)
	a := Action{Verb: d.verb(), Form: program.Form(d.IntN(3)), Pick: d.IntN(1 << 12), Size: d.size()}
	a.Traits = d.oneOf(d.swarm&kinds)&^Msg | d.someOf(d.swarm&usual, d.density) | d.someOf(d.swarm&rare, d.density/3)
	if a.Size == hugeSize { // it is there to be stopped half way, mostly by its sender
		a.Verb, a.Traits = Transfer, a.Traits|d.swarm&(Withhold|Unexpected)
		a.Pick &^= d.IntN(2) * targetStops
	}
	used := 2
	if d.swarm.hasAny(Peers | OneProcess | Beside | Exit) {
		used = slots
	}
	a.From, a.To = d.IntN(used), d.IntN(used)
	for i := 0; i < 16 && (a.From == a.To || sides[a.From] == sides[a.To] && !d.swarm.Has(OneProcess)); i++ {
		a.To = d.IntN(used)
	}
	return a
}

// size lies at a power of two or the inject size, or short of it by a header, where providers change protocol.
func (d *drawer) size() int {
	least, most := 3, 12
	switch roll := d.IntN(12); {
	case roll == 0 && d.swarm.Has(Empty):
		return 0
	case roll >= 10 && d.swarm.Has(Huge):
		return hugeSize
	case roll == 2:
		return max(d.limits.InjectSize+d.IntN(3)-1, 1)
	case roll < 5 && d.swarm.Has(Large):
		least, most = 17, 19
	case roll < 8 && d.swarm.Has(Medium):
		least, most = 12, 16
	}
	size := 1 << (least + d.IntN(most-least+1))
	return max(size+[]int{0, 1, -1, -8 * d.IntN(16), d.IntN(size / 2)}[d.IntN(5)], 1)
}

// Always are the features that need nothing of a provider.
const Always = named &^ (kinds | settings | Data | Directed | MultiRecv | Refused | Auto | Sleep | Counters | Source)

// CanTransfer is false of an offer from which no program can be drawn.
func (o *Offer) CanTransfer() bool { return o.Features.hasAny(kinds) }
