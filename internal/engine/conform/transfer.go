package conform

import (
	"cmp"
	"fmt"
	"math/bits"

	"fabt/internal/engine/conform/host"
	"fabt/internal/fabric"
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
	arrivals    = map[string]bool{"posted": false, "unexpected": true}
)

// kind is a kind of transfer.
type kind struct {
	tx, rx fabric.Kind
	// class is the capability, and the completion flag, of the calls.
	class uint64
	data  bool
}

var (
	msg        = kind{tx: fabric.OpSend, rx: fabric.OpRecv, class: fabric.Msg}
	tagged     = kind{tx: fabric.OpTaggedSend, rx: fabric.OpTaggedRecv, class: fabric.Tagged}
	write      = kind{tx: fabric.OpWrite, class: fabric.RMA}
	read       = kind{tx: fabric.OpRead, class: fabric.RMA}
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

func (k kind) isMessage() bool { return k.class != fabric.RMA }

// directions are both the access that each end's memory needs, and the flag of its completion.
func (k kind) directions() (initiator, target uint64) {
	switch k.tx {
	case fabric.OpWrite:
		return fabric.Write, fabric.RemoteWrite
	case fabric.OpRead:
		return fabric.Read, fabric.RemoteRead
	default:
		return fabric.Send, fabric.Recv
	}
}

// forms lists the calls that can start the transfer, the injecting one apart.
func (k kind) forms() []fabric.Form {
	if k.data {
		return []fabric.Form{fabric.FormData, fabric.FormMessage}
	}
	return []fabric.Form{fabric.FormPlain, fabric.FormVector, fabric.FormMessage}
}

func (k kind) injectForm() fabric.Form {
	if k.data {
		return fabric.FormInjectData
	}
	return fabric.FormInject
}

// plan describes one transfer.
type plan struct {
	kind
	form, rxForm   fabric.Form
	flags, rxFlags uint64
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
	p := plan{kind: k, size: size, form: fabric.FormMessage, rxForm: fabric.FormMessage}
	if k.tx == fabric.OpWrite {
		p.flags = fabric.DeliveryComplete
	}
	return p
}

// through changes the call that starts the transfer.
func (p plan) through(form fabric.Form) plan {
	p.form = form
	if form != fabric.FormMessage {
		p.flags = 0
	}
	return p
}

func (p plan) injects() bool { return p.form == fabric.FormInject || p.form == fabric.FormInjectData }

// route is two ports, the first of which knows the second.
type route struct {
	*trial
	from, to *port
}

func (r route) back() route { return route{r.trial, r.to, r.from} }

// oneWayPair opens a port on each side. The target does not know the initiator.
func (t *trial) oneWayPair(spec host.Spec) route {
	r := route{t, t.open(t.near, spec), t.open(t.far, spec)}
	r.from.insert(r.to)
	return r
}

// insertedPair opens two ports that know each other, and have not yet spoken.
func (t *trial) insertedPair(spec host.Spec) route {
	r := t.oneWayPair(spec)
	r.to.insert(r.from)
	return r
}

// pair opens two ports with their connection, if they have one, already made.
func (t *trial) pair(spec host.Spec) route {
	r := t.insertedPair(spec)
	r.greet()
	return r
}

// second opens another initiator for the same target.
func (r route) second(spec host.Spec) route {
	other := route{r.trial, r.open(r.near, spec), r.to}
	other.from.insert(r.to)
	r.to.insert(other.from)
	other.greet()
	return other
}

// greet is fence for a first contact, which may take a while.
func (r route) greet() {
	usual := r.patience
	r.patience = max(usual, r.config.StallTimeout/4)
	r.fence()
	r.patience = usual
}

// fence moves a few bytes, so that whatever was due before has had its turn.
func (r route) fence() {
	k := write
	if r.from.Caps&r.to.Caps&fabric.Tagged != 0 {
		k = tagged
	} else if r.from.Caps&r.to.Caps&fabric.Msg != 0 {
		k = msg
	}
	p := k.of(tiny)
	p.flags, p.rxFlags = p.flags|fabric.WantCompletion, fabric.WantCompletion
	situation := r.situation
	r.move(p)
	r.situation = situation
	r.settle()
}

// transfer is a plan with its memory and operations.
type transfer struct {
	plan
	route
	payload      []byte
	source, sink *region
	// landing is where in sink the payload goes.
	landing []host.Segment
	// send is the initiator's operation of any kind; recv is nil for RMA.
	send, recv *op
	// logged is the length of the target's log at the start.
	logged int
}

// prepare makes a transfer's memory and operations, and posts nothing.
func (r route) prepare(p plan) *transfer {
	x := &transfer{plan: p, route: r, payload: r.bytes(p.size), logged: len(r.to.log)}
	room := p.size
	if p.isMessage() {
		room = cmp.Or(p.room, p.size+13)
	}
	local, localSpan := layout(p.size, p.local, p.hollow)
	remote, remoteSpan := layout(room, p.remote, p.hollow)
	near, far := p.directions()
	var mine, theirs *region
	if p.tx == fabric.OpRead {
		mine, theirs = r.from.allocate(localSpan, near, nil), r.to.allocate(remoteSpan, far, spread(x.payload, remote, remoteSpan))
		x.source, x.sink, x.landing = theirs, mine, local
	} else {
		mine, theirs = r.from.allocate(localSpan, near, spread(x.payload, local, localSpan)), r.to.allocate(remoteSpan, far, nil)
		x.source, x.sink, x.landing = mine, theirs, remote
	}
	x.send = r.from.newOp(r.call(p), mine, local...)
	if p.isMessage() {
		x.recv = r.to.newOp(fabric.Call{Kind: p.rx, Form: p.rxForm, Flags: p.rxFlags, Peer: fabric.AnyAddr, Tag: x.send.Call.Tag}, theirs, remote...)
	} else {
		x.send.Remote, x.send.Window = remote, theirs.Window
	}
	return x
}

func spread(payload []byte, segments []host.Segment, span int) []byte {
	content := make([]byte, span)
	scatter(content, payload, segments)
	return content
}

// call is the initiator's call, with a tag and data as wide as the provider allows.
func (r route) call(p plan) fabric.Call {
	call := fabric.Call{Kind: p.tx, Form: p.form, Flags: p.flags, Peer: r.from.peers[r.to]}
	if uint64(p.size) > r.from.MaxMessage {
		r.skip(fmt.Sprintf("max_msg_size is %d, and the case needs %d", r.from.MaxMessage, p.size))
	}
	if p.class == fabric.Tagged {
		call.Tag = r.random.Uint64() >> (bits.LeadingZeros64(r.from.TagFormat) % 64)
	}
	if p.data {
		if r.from.DataSize == 0 {
			r.skip("no remote CQ data: cq_data_size is 0")
		} else if r.from.NoWriteData && !p.isMessage() {
			r.skip("no remote CQ data with writes: the provider has it only after a site's set-up")
		}
		call.Data = r.random.Uint64() >> (64 - 8*min(r.from.DataSize, 8))
		if p.form == fabric.FormMessage {
			call.Flags |= fabric.RemoteCQData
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
	return text + ", caps " + host.CapNames(x.to.Caps&(fabric.Msg|fabric.Tagged|fabric.RMA|fabric.Source|fabric.DirectedRecv))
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
		x.await("a completion at the target", func() bool { return len(x.to.log) > x.logged })
		x.expect(x.to.log[x.logged].Code == 0, "a good completion at the target", "%v", x.to.log[x.logged])
	}
}

// verify checks the payload of a finished transfer, and the memory around it.
func (x *transfer) verify() {
	x.sink.receives(x.payload, x.landing...)
	if x.tx == fabric.OpWrite && !x.data && x.flags&fabric.DeliveryComplete == 0 {
		x.within(x.patience, x.sink.matches) // it may still be on its way
	}
	x.sink.verify()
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
