package cases

import (
	"cmp"
	"fmt"
	"math/bits"

	"fabt/internal/work/program"
)

// Sizes on either side of the points where providers change protocol: inline,
// copied, segmented, by rendezvous. No socket buffer holds a huge message whole.
const (
	tiny   = 8
	small  = 61
	medium = 20_011
	large  = 300_007
	huge   = 6<<20 + 1
)

var (
	sizeClasses = map[string]int{"small": small, "medium": medium, "large": large}
	allSizes    = []int{1, 1021, medium, large}
	// protocolSizes has one more of each kind of copy: too long to go inline, and in many segments.
	protocolSizes = []int{small, 4001, medium, 100_003, large}
	arrivals      = map[string]bool{"posted": false, "unexpected": true}
)

// kind is a kind of transfer.
type kind struct {
	tx, rx program.Kind
	// class is the capability, and the completion flag, of the calls.
	class program.Caps
	data  bool
}

var (
	msg        = kind{tx: program.KindSend, rx: program.KindRecv, class: program.Msg}
	tagged     = kind{tx: program.KindTaggedSend, rx: program.KindTaggedRecv, class: program.Tagged}
	write      = kind{tx: program.KindWrite, class: program.RMA}
	read       = kind{tx: program.KindRead, class: program.RMA}
	writeData  = write.withData()
	taggedData = tagged.withData()

	kinds = map[string]kind{
		"msg": msg, "tagged": tagged, "write": write, "read": read,
		"msg-data": msg.withData(), "tagged-data": taggedData, "write-data": writeData,
	}
)

func (k kind) withData() kind {
	k.data = true
	return k
}

func (k kind) isMessage() bool { return k.class != program.RMA }

// directions are both the access that each end's memory needs, and the flag of its completion.
func (k kind) directions() (initiator, target program.Flags) {
	switch k.tx {
	case program.KindWrite:
		return program.Write, program.RemoteWrite
	case program.KindRead:
		return program.Read, program.RemoteRead
	default:
		return program.Send, program.Recv
	}
}

// forms lists the calls that can start the transfer, the injecting one apart.
func (k kind) forms() []program.Form {
	if k.data {
		return []program.Form{program.FormData, program.FormMessage}
	}
	return []program.Form{program.FormPlain, program.FormVector, program.FormMessage}
}

func (k kind) injectForm() program.Form {
	if k.data {
		return program.FormInjectData
	}
	return program.FormInject
}

// plan describes one transfer.
type plan struct {
	kind
	form, rxForm   program.Form
	flags, rxFlags program.Flags
	size           int
	// room is the size of the receive. Zero leaves some to spare.
	room int
	// local and remote count the segments at the two ends.
	local, remote int
	hollow        bool
	// unexpected posts the receive after the message has arrived.
	unexpected bool
}

// of plans an ordinary transfer. A write completes only once it is visible.
func (k kind) of(size int) plan {
	p := plan{kind: k, size: size, form: program.FormMessage, rxForm: program.FormMessage}
	if k.tx == program.KindWrite {
		p.flags = program.DeliveryComplete
	}
	return p
}

// through changes the call that starts the transfer.
func (p plan) through(form program.Form) plan {
	p.form = form
	if form != program.FormMessage {
		p.flags = 0
	}
	return p
}

func (p plan) injects() bool { return p.form.Injects() }

// route is two ports, the first of which knows the second.
type route struct {
	*trial
	from, to *port
}

func (r route) back() route { return route{r.trial, r.to, r.from} }

// oneWayPair opens a port on each side. The target does not know the initiator.
func (t *trial) oneWayPair(spec program.Open) route {
	r := route{t, t.open(near, spec), t.open(far, spec)}
	r.from.insert(r.to)
	return r
}

// insertedPair opens two ports that know each other, and have not yet spoken.
func (t *trial) insertedPair(spec program.Open) route {
	r := t.oneWayPair(spec)
	r.to.insert(r.from)
	return r
}

// pair opens two ports with their connection, if they have one, already made.
func (t *trial) pair(spec program.Open) route {
	r := t.insertedPair(spec)
	r.greet()
	return r
}

// second opens another initiator for the same target.
func (r route) second(spec program.Open) route {
	other := route{r.trial, r.open(near, spec), r.to}
	other.from.insert(r.to)
	r.to.insert(other.from)
	other.greet()
	return other
}

// greet makes the first contact.
func (r route) greet() { r.fence() }

// fence moves a few bytes, so that whatever was due before has had its turn.
func (r route) fence() {
	k := write
	if r.from.has(program.Tagged) && r.to.has(program.Tagged) {
		k = tagged
	} else if r.from.has(program.Msg) && r.to.has(program.Msg) {
		k = msg
	}
	p := k.of(tiny)
	p.flags, p.rxFlags = p.flags|program.Completion, program.Completion
	situation := r.situation
	r.move(p)
	r.situation = situation
	r.settle()
}

// transfer is a plan with its memory and operations.
type transfer struct {
	plan
	route
	payload      program.Seed
	source, sink *region
	// landing is where in sink the payload goes.
	landing []program.Segment
	// send is the initiator's operation of any kind; recv is nil for RMA.
	send, recv *op
	// logged counts what the target had read at the start.
	logged int
}

// prepare makes a transfer's memory and operations, and posts nothing.
func (r route) prepare(p plan) *transfer {
	x := &transfer{plan: p, route: r, payload: r.seed(), logged: r.number("count(%v)", r.to.id)}
	room := p.size
	if p.isMessage() {
		room = cmp.Or(p.room, p.size+13)
	}
	local, localSpan := layout(p.size, p.local, p.hollow)
	remote, remoteSpan := layout(room, p.remote, p.hollow)
	access, remoteAccess := p.directions()
	var mine, theirs *region
	if p.tx == program.KindRead {
		mine, theirs = r.from.allocate(localSpan, access), r.to.allocate(remoteSpan, remoteAccess, program.Fill(x.payload, remote...)...)
		x.source, x.sink, x.landing = theirs, mine, local
	} else {
		mine, theirs = r.from.allocate(localSpan, access, program.Fill(x.payload, local...)...), r.to.allocate(remoteSpan, remoteAccess)
		x.source, x.sink, x.landing = mine, theirs, remote
	}
	x.send = r.from.newOp(r.call(p), mine, local...)
	if p.isMessage() {
		x.recv = r.to.newOp(program.Post{Call: p.rx.Through(p.rxForm), Flags: p.rxFlags, Tag: x.send.Tag}, theirs, remote...)
	} else {
		x.send.Remote, x.send.Window = remote, theirs.id
	}
	return x
}

// call is the initiator's call, with a tag and data as wide as the provider allows.
func (r route) call(p plan) program.Post {
	call := program.Post{Call: p.tx.Through(p.form), Flags: p.flags, Peer: r.to.id}
	if uint64(p.size) > r.from.MaxMessage {
		r.skip(fmt.Sprintf("max_msg_size is %d, and the case needs %d", r.from.MaxMessage, p.size))
	}
	if p.class == program.Tagged {
		call.Tag = r.random.Uint64() >> (bits.LeadingZeros64(r.from.TagFormat) % 64)
	}
	if p.data {
		if r.from.DataSize == 0 {
			r.skip("no remote CQ data: cq_data_size is 0")
		} else if r.from.NoWriteData && !p.isMessage() {
			r.skip("no remote CQ data with writes: the provider has it only after a site's set-up")
		}
		call.Data = r.random.Uint64() >> (64 - 8*min(r.from.DataSize, 8))
		if p.form == program.FormMessage {
			call.Flags |= program.RemoteCQData
		}
	}
	return call
}

func (x *transfer) String() string {
	text := x.send.String()
	if x.recv != nil && x.unexpected {
		text += " that arrives before its " + x.recv.String()
	} else if x.recv != nil {
		text += " into a posted " + x.recv.String()
	}
	return text + ", caps " + (program.Caps(x.to.Caps) & (program.Msg | program.Tagged | program.RMA | program.Source | program.DirectedRecv)).String()
}

// start posts the operations in the planned order.
func (x *transfer) start() {
	x.situation = x.String()
	if x.recv != nil && !x.unexpected {
		x.to.post(x.recv)
	}
	x.from.post(x.send)
	if x.recv != nil && x.unexpected {
		x.settle()
		x.to.post(x.recv)
	}
}

// finish waits for the transfer to succeed at both ends.
func (x *transfer) finish() {
	if !x.injects() {
		x.send.succeeds()
	}
	if x.recv != nil {
		x.recv.succeeds()
	} else if x.data {
		x.await("a completion at the target", "count(%v) > %d", x.to.id, x.logged)
		x.expect("a good completion at the target", "%v[%d].err == 0", x.to.id, x.logged)
	}
}

// verify checks the payload of a finished transfer, and the memory around it.
func (x *transfer) verify() {
	x.sink.content = landed(x.payload, x.size, x.landing...)
	onItsWay := x.tx == program.KindWrite && !x.data && x.flags&program.DeliveryComplete == 0
	x.do(program.Verify{Buffer: x.sink.id, Content: x.sink.content, Eventually: onItsWay})
}

// complete is finish and verify.
func (x *transfer) complete() {
	x.finish()
	x.verify()
}

// move carries out a plan from start to end.
func (r route) move(p plan) *transfer {
	x := r.prepare(p)
	x.start()
	x.complete()
	return x
}

// exchange moves a transfer each way.
func (r route) exchange(k kind) {
	r.move(k.of(small))
	r.back().move(k.of(small))
}
