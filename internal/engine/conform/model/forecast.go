package model

import (
	"slices"

	"fabt/internal/work/program"
)

// Forecast works out, from the statements alone, what the manual says must become of each
// operation. Where that depends on timing or on the provider, it has doubts, and demands nothing.
type Forecast struct {
	rules     []program.Rule
	endpoints map[program.EP]*endpointState
	// order has the endpoints as they were opened.
	order []*endpointState
	// live are the operations that no audit has seen to their end.
	live []*opState
	// users gives the last operation on each buffer.
	users map[program.Buffer]*opState
}

// endpointState is an endpoint, as the forecast sees it.
type endpointState struct {
	program.Open
	// home is the first with its queue and address vector. Only that one's peers, shared and unsourced count.
	home   *endpointState
	peers  map[program.EP]bool
	shared bool
	// unsourced is set once the queue may have been read without fi_cq_readfrom.
	unsourced bool

	mode   program.Mode
	closed bool
	// broken is set once its connections may be, and clogged once it may hold a message that no receive will take.
	broken, clogged bool
	// met has the endpoints that it has had traffic with, and strangers those that sent before they were inserted.
	met, strangers map[program.EP]bool
	threshold      int
	// receives and messages are unmatched, oldest first.
	receives, messages []*opState
	// sent and received are what its counters must read, unless uncounted.
	sent, received int
	uncounted      bool
}

// outcome is what an operation is bound for.
type outcome int

const (
	// waits is of a receive or message that has not met the other.
	waits outcome = iota
	succeeds
	// ends is either way, as for a cancelled send.
	ends
	overrun
	refused
	cancelled
	// dropped is of a receive whose endpoint was closed.
	dropped
	// finds and misses are of a peek.
	finds
	misses
)

// opState is one Post. A series counts as one long operation.
type opState struct {
	program.Post
	outcome outcome
	doubt   bool
	// message is what a receive has taken or a peek found, and claim the peek that holds a message.
	message *opState
	claim   program.Op
	// known is true of a message whose sender its target had inserted.
	known bool
	// local and window are what the two buffers held before it. spoiled is set if something else has touched either.
	local, window []program.Piece
	spoiled       bool
	multiRecv
}

// multiRecv is the state of a multi-receive buffer.
type multiRecv struct {
	// taken are its messages, of which an audit has seen the first audited.
	taken   []*opState
	audited int
	// least and most bound the bytes that they have used, with alignment.
	least, most int
	released    bool
}

func (f *opState) size() int { return program.Length(f.Local) }

func (f *opState) isMessage() bool { return !f.Call.Kind().IsRecv() && !f.Call.Kind().IsRMA() }

func (f *opState) isMultiRecv() bool { return f.Flags&program.MultiRecv != 0 }

func newForecast(rules []program.Rule) *Forecast {
	return &Forecast{rules: rules, endpoints: map[program.EP]*endpointState{}, users: map[program.Buffer]*opState{}}
}

// Forecast is nil unless the program is strict.
func (m *Model) Forecast() *Forecast { return m.forecast }

// foresee takes a statement, before the rest of the model does.
func (m *Model) foresee(statement program.Statement) {
	strict, begins := statement.(program.Strict)
	if begins {
		m.forecast = newForecast(strict.Rules)
	}
	f := m.forecast
	if f == nil {
		return
	}
	switch s := statement.(type) {
	case program.Post:
		f.post(m.stateOf(s))
	case program.Store:
		f.touch(s.Buffer, nil)
	case program.Remap:
		f.touch(s.Buffer, nil)
	default:
		f.follow(statement)
	}
	m.provoked = m.provoked || slices.ContainsFunc(f.order, func(s *endpointState) bool { return s.broken })
}

func (m *Model) stateOf(p program.Post) *opState {
	o := &opState{Post: p}
	if p.Buffer != 0 {
		o.local = slices.Clone(m.buffers[p.Buffer].content)
	}
	if p.Window != 0 {
		o.window = slices.Clone(m.buffers[p.Window].content)
	}
	if m.invalid(p) {
		o.outcome = refused
	}
	return o
}

// touch notes a use of a buffer. An injected operation has let go of its own at once.
func (f *Forecast) touch(b program.Buffer, by *opState) {
	last := f.users[b]
	if b != 0 && slices.Contains(f.live, last) && (last.Buffer != b || !last.Call.Form().Injects() && last.Flags&program.Inject == 0) {
		last.spoiled = true
		if by != nil {
			by.spoiled = true
		}
	}
	if by != nil {
		f.users[b] = by
	}
}

func (f *Forecast) follow(statement program.Statement) {
	switch s := statement.(type) {
	case program.Open:
		f.open(s)
	case program.Attend:
		e := f.endpoints[s.EP]
		e.home.unsourced = e.home.unsourced || s.Mode != program.ReadingFrom || len(e.met) > 0
		e.mode = s.Mode
	case program.Insert:
		f.endpoints[s.EP].home.peers[s.Peer] = true
	case program.Remove:
		f.remove(f.endpoints[s.EP].home, f.endpoints[s.Peer])
	case program.SetOption:
		if s.Number == MinMultiRecv.Number {
			f.endpoints[s.EP].threshold = int(min(s.Value, program.MaxBufferSize))
		}
	case program.Cancel:
		f.cancel(s.Op)
	case program.Close:
		if s.Part == "" {
			f.close(f.endpoints[s.EP])
		}
	case program.Leave:
		for _, e := range f.order {
			if e.Side == program.Third {
				f.close(e)
			}
		}
	}
}

// MinMultiRecv is the option that a strict program sets, and assumes to be set, before a multi-receive.
var MinMultiRecv = program.Option{Name: "FI_OPT_MIN_MULTI_RECV", Size: 8}

func (f *Forecast) open(o program.Open) {
	e := &endpointState{Open: o, peers: map[program.EP]bool{}, met: map[program.EP]bool{}, strangers: map[program.EP]bool{}}
	e.home = e
	if o.Beside != 0 {
		e.home = f.endpoints[o.Beside].home
		e.home.shared, e.Auto = true, e.home.Auto
	}
	f.endpoints[o.EP], f.order = e, append(f.order, e)
}

// spoil puts an endpoint in doubt, with every one that it has transfers under way with.
func (f *Forecast) spoil(e *endpointState, clogs bool) {
	reached := map[program.EP]bool{e.EP: true}
	for grown := true; grown; {
		grown = false
		for _, o := range f.live {
			if !o.Call.Kind().IsRecv() && reached[o.EP] != reached[o.Peer] {
				reached[o.EP], reached[o.Peer], grown = true, true, true
			}
		}
	}
	for _, o := range f.live {
		if reached[o.EP] {
			o.doubt = true
			clogs = clogs || o.isMessage() && o.outcome != ends
		}
	}
	for ep := range reached {
		f.endpoints[ep].broken, f.endpoints[ep].clogged = true, f.endpoints[ep].clogged || clogs
	}
}

// spoilAround is spoil, but for the operations that cause it. Their own outcome stands,
// unless they may be held up by a message that nobody will take any more.
func (f *Forecast) spoilAround(clogs bool, causes ...*opState) {
	doubted := len(f.Backlog()) > 0 || slices.ContainsFunc(causes, func(o *opState) bool { return o.doubt })
	f.spoil(f.endpoints[causes[0].EP], clogs)
	for _, o := range causes {
		o.doubt = doubted
	}
}

// Busy is true if a live operation of one endpoint names the other.
func (f *Forecast) Busy(a, b program.EP) bool {
	return slices.ContainsFunc(f.live, func(o *opState) bool { return o.EP == a && o.Peer == b || o.EP == b && o.Peer == a })
}

// remove may drop the connection to a peer, whose own end need not notice in time.
func (f *Forecast) remove(home, peer *endpointState) {
	delete(home.peers, peer.EP)
	for _, e := range f.order {
		if e.home == home && (f.Busy(e.EP, peer.EP) || e.met[peer.EP] && !peer.closed) {
			f.spoil(e, false)
			f.spoil(peer, false)
		}
	}
}

func (f *Forecast) close(e *endpointState) {
	var silent []*opState
	for _, o := range f.live {
		switch {
		case o.EP == e.EP && o.Call.Kind().IsRecv() && o.outcome == waits && !o.doubt && !o.isMultiRecv():
			silent = append(silent, o)
		case o.EP == e.EP, o.Peer == e.EP && o.Call.Kind().IsRecv():
			o.doubt = true
		}
	}
	if slices.ContainsFunc(f.live, func(o *opState) bool { return !o.Call.Kind().IsRecv() && (o.EP == e.EP || o.Peer == e.EP) }) {
		f.spoil(e, true)
	}
	for _, o := range silent {
		o.outcome, o.doubt = dropped, false
	}
	e.closed, e.receives, e.messages = true, nil, nil
}

func (f *Forecast) cancel(op program.Op) {
	at := slices.IndexFunc(f.live, func(o *opState) bool { return o.Op == op })
	if at < 0 {
		return
	}
	o := f.live[at]
	e := f.endpoints[o.EP]
	e.uncounted = true
	switch {
	case o.outcome == cancelled:
	case slices.Contains(e.receives, o) && o.audited == len(o.taken):
		o.outcome = cancelled
		e.receives = slices.DeleteFunc(e.receives, func(r *opState) bool { return r == o })
	case o.outcome != succeeds || o.isMultiRecv() || o.Times > 0:
		f.spoil(e, true)
	default:
		o.outcome = ends
		f.spoilAround(true, o)
	}
}

// Broken is true once an endpoint's operations may fail or be lost.
func (f *Forecast) Broken(ep program.EP) bool { return f.endpoints[ep].broken }

// Clogged is true once a message that nobody will take may hold up an endpoint's others.
func (f *Forecast) Clogged(ep program.EP) bool { return f.endpoints[ep].clogged }

// MayTruncate is true if a message under way is too long for its receive, or for one that it may meet since its own may be gone.
func (f *Forecast) MayTruncate() bool {
	return slices.ContainsFunc(f.live, func(r *opState) bool {
		longer := func(m *opState) bool {
			return m.Peer == r.EP && m.Call.Kind()+1 == r.Call.Kind() && m.size() > r.size()
		}
		return r.outcome == overrun || r.Call.Kind().IsRecv() && f.Broken(r.EP) && slices.ContainsFunc(f.live, longer)
	})
}

// Met is true once two endpoints have had traffic.
func (f *Forecast) Met(ep, peer program.EP) bool { return f.endpoints[ep].met[peer] }

// Stranger is true if the peer sent to the endpoint before that had inserted it.
func (f *Forecast) Stranger(ep, peer program.EP) bool { return f.endpoints[ep].strangers[peer] }

// Live lists the operations that no audit has seen to their end.
func (f *Forecast) Live() (all []program.Post) {
	for _, o := range f.live {
		all = append(all, o.Post)
	}
	return all
}

// Pending is true of a receive that no message has been sent for since the last audit.
func (f *Forecast) Pending(op program.Op) bool {
	return slices.ContainsFunc(f.live, func(o *opState) bool {
		return o.Op == op && o.Call.Kind().IsRecv() && o.outcome == waits && !o.released && !o.doubt && o.audited == len(o.taken)
	})
}

// Backlog lists the messages that wait for a receive. A provider may hold up everything behind one.
func (f *Forecast) Backlog() (all []program.Post) {
	for _, o := range f.live {
		if o.isMessage() && o.outcome == waits && !o.doubt {
			all = append(all, o.Post)
		}
	}
	return all
}

// Pass is what an audit does to the forecast, for one who writes a program and runs none.
func (f *Forecast) Pass() { f.retire(f.due()) }

// due lists the operations that an audit can judge now.
func (f *Forecast) due() (all []*opState) {
	held := len(f.Backlog()) > 0
	for _, o := range f.live {
		local := o.outcome == cancelled || o.outcome == dropped || o.outcome == finds || o.outcome == misses
		if !o.doubt && (local || !held && (o.outcome != waits || o.audited < len(o.taken))) {
			all = append(all, o)
		}
	}
	return all
}

// retire keeps what is in doubt, which may be under way for ever.
func (f *Forecast) retire(judged []*opState) {
	for _, o := range judged {
		o.audited = len(o.taken)
	}
	f.live = slices.DeleteFunc(f.live, func(o *opState) bool {
		return slices.Contains(judged, o) && (o.outcome != waits || o.released)
	})
}
