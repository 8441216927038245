package fuzz

import (
	"math/bits"
	"slices"
	"strings"

	"fabt/internal/engine/conform/host"
	"fabt/internal/engine/conform/model"
	"fabt/internal/work/program"
)

// Program is a plan in statements, with the features that it really uses.
type Program struct {
	Statements []program.Statement
	Features   Features
}

// sides gives each slot its process. The last may share the second's queue.
var sides = [slots]program.Side{program.Put, program.Get, program.Third, program.Get}

// builder writes a program. It keeps to what is legal, and leaves to the model what is right.
type builder struct {
	Program
	*model.Forecast
	plan   *Plan
	offer  *Offer
	limits host.Limits
	model  *model.Model
	// caps and ordered are what every endpoint is opened with.
	caps    program.Caps
	ordered bool

	slots [slots]*endpoint
	// all has the closed endpoints too.
	all  []*endpoint
	left bool
	// apart has a bit for each slot that has had an endpoint with its own domain.
	apart uint
	// wishes says how each message wants to be received.
	wishes map[program.Op]Action
	// unread are the operations whose completions no round can have read.
	unread     []program.Op
	lastBuffer program.Buffer
	lastOp     program.Op
	bytes      int
}

type endpoint struct {
	program.Open
	traits Features
	slot   int
	// peers is its address vector.
	peers  map[program.EP]bool
	mode   program.Mode
	closed bool
}

// Build turns a plan into a program that the manual and the offer allow.
func Build(plan *Plan, offer *Offer) Program {
	b := &builder{plan: plan, offer: offer, limits: offer.Limits[plan.Traits&settings], model: model.New(), wishes: map[program.Op]Action{}}
	b.begin()
	for _, a := range plan.Actions {
		b.act(b.allowed(a))
	}
	b.sync()
	b.do(program.Reset{})
	b.Features = b.Features.withImplied()
	return b.Program
}

func (b *builder) do(statements ...program.Statement) {
	for _, s := range statements {
		b.Statements = append(b.Statements, s)
		b.model.Follow(s)
		_, cancels := s.(program.Cancel)
		_, posts := s.(program.Post)
		if (cancels || posts) && b.MayTruncate() {
			b.Features |= Truncate
		}
	}
}

func (b *builder) assume(condition string, args ...any) {
	b.do(program.Assume{That: program.If(condition, args...)})
}

// allowed leaves an action the traits that its kind can have, and that the provider has.
func (b *builder) allowed(a Action) Action {
	const ofAll = kinds | Vector | Delivery | Withhold | Stranger | Exit
	a.Traits &= b.offer.Features
	if !a.Traits.hasAny(kinds) {
		a.Traits |= (b.offer.Features & kinds).each()[0]
	}
	a.Traits &= ofAll | map[Features]Features{
		Msg:    Inject | Data | Flood | Unexpected | Directed | Truncate | MultiRecv,
		Tagged: Inject | Data | Flood | Unexpected | Directed | Truncate | Wildcard | Peek | Claim | Discard,
		Write:  Inject | Data | Flood | Refused | Reregister,
		Read:   Flood | Refused | Reregister,
		Atomic: Inject,
	}[a.Traits&kinds]
	if a.Traits.Has(Write) && b.limits.NoWriteData {
		a.Traits &^= Data
	}
	return a
}

var capabilities = map[Features]program.Caps{
	Msg: program.Msg, Tagged: program.Tagged, Write: program.RMA, Read: program.RMA, Atomic: program.Atomic,
	MultiRecv: program.MultiRecv, Directed: program.DirectedRecv, Source: program.Source,
}

func capsOf(f Features) (caps program.Caps) {
	for _, one := range f.each() {
		caps |= capabilities[one]
	}
	return caps
}

// begin asks for no more than the actions need, since providers take other paths for more.
func (b *builder) begin() {
	var needs Features
	for _, a := range b.plan.Actions {
		if a.Verb == Transfer || a.Verb == Prepost {
			needs |= b.allowed(a).Traits
		}
	}
	if !needs.hasAny(kinds) {
		needs = b.allowed(Action{}).Traits
	}
	b.caps, b.Features = capsOf(needs), b.plan.Traits|needs&(MultiRecv|Directed)
	env := b.offer.Env[b.plan.Traits&settings]
	// Only in order, and without a cache, must a provider check an access.
	b.ordered = (needs | b.plan.Traits).hasAny(Refused | Ordered)
	if needs.Has(Refused) {
		env = slices.Concat(env, b.offer.Cacheless)
	}
	for _, variable := range env {
		name, value, _ := strings.Cut(variable, "=")
		b.do(program.Setenv{Name: name, Value: value})
	}
	b.do(program.Strict{Rules: b.plan.Traits.rules()})
	b.Forecast = b.model.Forecast()
}

func (b *builder) act(a Action) {
	from := b.slots[a.From]
	switch {
	case a.Verb == Transfer || a.Verb == Prepost:
		b.transfer(a)
	case a.Verb == Collect:
		backlog := b.Backlog()
		if len(backlog) > 0 {
			b.collect(backlog[a.Pick%len(backlog)])
		}
	case a.Verb == Sync:
		b.sync()
	case a.Verb == Revoke:
		b.cancel(a.Pick)
	case a.Verb == Shut:
		b.close(b.endpoint(a.From), a)
	case a.Verb == Arrive:
		b.endpoint(a.From)
	case from == nil:
	case a.Verb == Progress:
		b.progress(from, a.Pick%2 == 1)
	case a.Verb == Attend:
		b.withhold(from, []program.Mode{program.NoProgress, program.ProgressOnly, program.Reading}[a.Pick%3])
	case a.Verb == Forget:
		b.remove(from, a)
	case a.Verb == Tug:
		b.do(program.Close{EP: from.EP, Part: []program.Part{"cq", "av"}[a.Pick%2], Try: true})
		b.assume("rc != 0")
		b.Features |= Busy
	}
}

// poolThreshold is FI_OPT_MIN_MULTI_RECV.
const poolThreshold = 256

// endpoint gives the one in a slot, which it opens if need be. It is nil if the slot's process has left.
func (b *builder) endpoint(slot int) *endpoint {
	if b.slots[slot] != nil || b.left && sides[slot] == program.Third {
		return b.slots[slot]
	}
	e := b.describe(slot)
	b.slots[slot], b.all = e, append(b.all, e)
	b.do(e.Open)
	if e.traits.Has(EarlyOption) {
		b.do(program.GetOption{EP: e.EP, Option: model.MinMultiRecv})
	}
	if b.caps&program.MultiRecv != 0 {
		b.do(program.SetOption{EP: e.EP, Option: model.MinMultiRecv, Value: poolThreshold})
		b.assume("rc == 0")
	}
	b.do(program.Bind{EP: e.EP})
	other := slices.IndexFunc(b.all, func(o *endpoint) bool { return o.Side != e.Side && !o.closed })
	if e.traits.Has(EarlyInsert) && other >= 0 && !e.peers[b.all[other].EP] {
		b.insert(e, b.all[other])
		b.Features |= EarlyInsert
	}
	b.do(program.Enable{EP: e.EP})
	if e.traits.Has(Sleep) {
		b.do(program.Attend{EP: e.EP, Mode: program.Sleeping})
	} else if e.traits.Has(Source) {
		b.do(program.Attend{EP: e.EP, Mode: program.ReadingFrom})
	}
	b.Features |= e.traits &^ EarlyInsert
	if !e.traits.Has(Beside) {
		b.apart |= 1 << slot
	}
	if bits.OnesCount(b.apart) > 2 {
		b.Features |= Peers
	}
	return e
}

func (b *builder) describe(slot int) *endpoint {
	e := &endpoint{slot: slot, traits: b.plan.Endpoints[slot] & b.offer.Features, peers: map[program.EP]bool{}}
	if b.caps&(program.Msg|program.Tagged) == 0 {
		e.traits &^= Source
	}
	// Two readers of one queue would take each other's wake-ups.
	home := slices.IndexFunc(b.all, func(o *endpoint) bool { return o.Side == sides[slot] && !o.traits.Has(Sleep) })
	e.Open = program.Open{
		Caps: b.caps | capsOf(e.traits), Rich: e.traits.Has(Rich), Ordered: b.ordered, Auto: e.traits.Has(Auto), Counted: e.traits.Has(Counters),
	}
	switch {
	case e.traits.Has(Beside) && home >= 0:
		const own = Beside | EarlyInsert | EarlyOption
		e.Open, e.peers, e.traits = b.all[home].Open, b.all[home].peers, b.all[home].traits&^own|e.traits&own
		e.Beside = b.all[home].EP
	case e.traits.Has(Sleep):
		e.Wait, e.traits = program.Descriptor, e.traits&^Beside
	default:
		e.traits &^= Beside
	}
	e.EP, e.Side = program.EP(len(b.all)+1), sides[slot]
	return e
}

func (b *builder) insert(e, peer *endpoint) {
	if !e.peers[peer.EP] {
		e.peers[peer.EP] = true
		b.do(program.Insert{EP: e.EP, Peer: peer.EP})
	}
}

// remove keeps to fi_av(3): nothing that names the peer may be under way.
func (b *builder) remove(e *endpoint, a Action) {
	at := slices.IndexFunc(b.all, func(peer *endpoint) bool { return peer.slot == a.To && e.peers[peer.EP] })
	if at < 0 {
		return
	}
	peer := b.all[at]
	b.sync()
	for _, user := range b.all {
		if user.Side == e.Side && (b.Busy(user.EP, peer.EP) || b.Broken(user.EP)) {
			return
		}
	}
	delete(e.peers, peer.EP)
	b.do(program.Remove{EP: e.EP, Peer: peer.EP})
	b.Features |= Remove
}

func (b *builder) close(e *endpoint, a Action) {
	if e == nil {
		return
	}
	if a.Pick%3 == 1 {
		b.sync()
	}
	if a.Traits.Has(Exit) && e.Side == program.Third {
		b.do(program.Leave{})
		b.left, b.Features = true, b.Features|Exit
	} else {
		b.do(program.Close{EP: e.EP})
	}
	e.closed, b.slots[e.slot], b.Features = true, nil, b.Features|Close
	// A successor on the same queue reads whatever the close has left there.
	if b.plan.Endpoints[e.slot].Has(Beside) {
		b.endpoint(e.slot)
	}
}

func (b *builder) progress(e *endpoint, alone bool) {
	b.unread = slices.DeleteFunc(b.unread, func(program.Op) bool { return e.mode == program.Reading || !alone })
	if alone {
		b.do(program.Poll{EP: e.EP})
	} else {
		b.do(program.Settle{})
	}
}

func (b *builder) withhold(e *endpoint, mode program.Mode) {
	if mode != e.mode && !e.traits.hasAny(Sleep|Source) {
		e.mode, b.Features = mode, b.Features|Withhold
		b.do(program.Attend{EP: e.EP, Mode: mode})
	}
}

// wake precedes a call that is repeated until the peer has done its part.
func (b *builder) wake() {
	for _, e := range b.slots {
		if e != nil {
			b.withhold(e, program.Reading)
		}
	}
}

// awake has a sleeper read its queue for some statements, as it must after -FI_EAGAIN.
func (b *builder) awake(e *endpoint, statements ...program.Statement) {
	if e.traits.Has(Sleep) {
		b.do(program.Attend{EP: e.EP})
		defer b.do(program.Attend{EP: e.EP, Mode: program.Sleeping})
	}
	b.do(statements...)
}

// cancel takes an operation whose context is still the provider's.
func (b *builder) cancel(pick int) {
	choices := slices.DeleteFunc(b.Live(), func(p program.Post) bool {
		e := b.all[p.EP-1]
		return e.closed || b.Broken(p.EP) || p.Call.Form().Injects() || p.Times > 0 || p.Flags&(program.Peek|program.Claim) != 0 ||
			!b.Pending(p.Op) && !slices.Contains(b.unread, p.Op)
	})
	if len(choices) == 0 {
		return
	}
	op := choices[pick%len(choices)].Op
	pending := b.Pending(op)
	if !pending {
		b.assume("count(%v) == 0", op)
	}
	b.do(program.Cancel{Op: op})
	b.Features |= Cancel
	b.unread = slices.DeleteFunc(b.unread, func(other program.Op) bool { return other == op })
	if pending {
		b.audit()
	}
}

// sync posts a receive for each message that waits, so that all has to end, and has the model judge it.
func (b *builder) sync() {
	for range 2 * mostActions {
		backlog := b.Backlog()
		if len(backlog) == 0 {
			break
		}
		b.collect(backlog[0])
	}
	b.audit()
}

func (b *builder) audit() {
	_, again := b.Statements[len(b.Statements)-1].(program.Audit)
	if again {
		return
	}
	b.do(program.Audit{})
	b.Pass()
	b.unread = nil
	for _, e := range b.all {
		e.mode = program.Reading
	}
}
