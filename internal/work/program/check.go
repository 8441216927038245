package program

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
)

// Checker follows a program, and refuses a statement that names what does not
// exist or reaches outside a buffer. It knows nothing of what a provider allows.
type Checker struct {
	eps     map[EP]*epState
	buffers map[Buffer]Alloc
	ops     map[Op]Post
	// inserted has a pair of endpoints, the first by its address vector.
	inserted map[[2]EP]bool
	// left is set once the third side has.
	left bool
}

type epState struct {
	Open
	// av is the first endpoint with this one's address vector.
	av              EP
	enabled, closed bool
}

// choices has the values of each type that is a choice of words.
var choices = map[reflect.Type][]string{
	reflect.TypeFor[Side]():        {string(Put), string(Get), string(Third)},
	reflect.TypeFor[RoutineName](): {"av", "busy", "connect", "counter", "datagram", "early", "ended", "getinfo", "identify", "leak", "order", "range", "scalable", "service", "several", "share", "shared", "survey", "taken", "traffic", "whole"},
	reflect.TypeFor[Wait]():        {"", string(Descriptor), string(Blocking)},
	reflect.TypeFor[Format]():      {"", "context", "msg", "data"},
	reflect.TypeFor[Part]():        {"", "cq", "av"},
	reflect.TypeFor[How]():         {"", string(Try), string(Later), string(Retry), string(Seek)},
	reflect.TypeFor[Mode]():        {"", string(ReadingFrom), string(ProgressOnly), string(Sleeping), string(NoProgress)},
}

// Check takes the next statement.
func (c *Checker) Check(s Statement) error {
	_, resets := s.(Reset)
	if resets || c.eps == nil {
		*c = Checker{map[EP]*epState{}, map[Buffer]Alloc{}, map[Op]Post{}, map[[2]EP]bool{}, false}
	}
	v := reflect.ValueOf(s)
	for i, f := range fields(v.Type()) {
		value := v.FieldByIndex(f.Index)
		var err error
		switch {
		case i == 0 && handlePrefixes[f.Type] != "":
			err = c.subject(s, value)
		case f.Name == "EP" && value.IsZero():
			err = errors.New("it is missing")
		default:
			err = c.field(value)
		}
		if err != nil {
			return fmt.Errorf("%s of %s: %w", key(f), verb(s), err)
		}
	}
	return c.follow(s)
}

// subject checks the handle that a statement makes, or is about.
func (c *Checker) subject(s Statement, handle reflect.Value) error {
	if handle.Int() < 1 || handle.Int() > MaxHandle {
		return fmt.Errorf("it needs a number from 1 to %d", MaxHandle)
	}
	switch s.(type) {
	case Open, Alloc, Post:
		if c.field(handle) == nil {
			return fmt.Errorf("%v exists already", handle)
		}
		return nil
	}
	return c.field(handle)
}

func (c *Checker) field(v reflect.Value) error {
	words, isChoice := choices[v.Type()]
	if isChoice && !slices.Contains(words, v.String()) {
		return fmt.Errorf("%.40q is not one of %q", v.String(), words)
	}
	exists := true
	switch value := v.Interface().(type) {
	case EP:
		exists = value == 0 || c.eps[value] != nil
	case Buffer:
		exists = value == 0 || c.buffers[value].Buffer != 0 && !c.gone(c.buffers[value].EP)
	case Op:
		exists = value == 0 || c.ops[value].Op != 0
	case Datatype:
		exists = value == "" || value.Number() >= 0
	case Operation:
		exists = value == "" || value.Number() >= 0
	case Call:
		_, exists = shapes[value]
	case []Op:
		exists = !slices.ContainsFunc(value, func(o Op) bool { return c.ops[o].Op == 0 || c.open(c.ops[o].EP) != nil })
	case Condition:
		return c.condition(value)
	}
	if !exists {
		return fmt.Errorf("there is no %.40q", fmt.Sprint(v.Interface()))
	}
	return nil
}

func (c *Checker) condition(text Condition) error {
	n, err := text.Parse()
	if err != nil {
		return err
	}
	for _, t := range n.Terms() {
		err = errors.Join(c.field(reflect.ValueOf(t.Op)), c.field(reflect.ValueOf(t.EP)), c.field(reflect.ValueOf(t.Peer)), c.field(reflect.ValueOf(t.Buffer)))
		if err != nil {
			return err
		}
	}
	return nil
}

func need(ok bool, format string, args ...any) error {
	if ok {
		return nil
	}
	return fmt.Errorf(format, args...)
}

func (c *Checker) gone(ep EP) bool { return c.left && c.eps[ep].Side == Third }

func (c *Checker) open(ep EP) error {
	return need(!c.eps[ep].closed && !c.gone(ep), "%v is closed", ep)
}

func atomic(call Call, d Datatype, o Operation) error {
	is := call.Kind().Operands() > 0
	both, neither := d != "" && o != "", d == "" && o == ""
	return need(is && both || !is && neither, "an atomic, and nothing else, has a datatype and an operation")
}

func (c *Checker) enabled(ep EP) error {
	return errors.Join(c.open(ep), need(c.eps[ep].enabled, "%v is not enabled", ep))
}

func (c *Checker) knows(ep, peer EP) error {
	return need(c.inserted[[2]EP{c.eps[ep].av, peer}], "%v is not in the address vector of %v", peer, ep)
}

func (c *Checker) waits(ep EP, wait Wait) error {
	return need(c.eps[ep].Wait == wait, "%v was not opened with wait=%s", ep, wait)
}

// follow checks what depends on the kind of statement, and notes its effect.
func (c *Checker) follow(statement Statement) error {
	switch s := statement.(type) {
	case Open:
		c.eps[s.EP] = &epState{Open: s, av: s.EP}
		if s.Beside != 0 {
			c.eps[s.EP].av, c.eps[s.EP].Wait = c.eps[s.Beside].av, c.eps[s.Beside].Wait
			return need(c.eps[s.Beside].Side == s.Side, "%v is on the other side", s.Beside)
		}
		return errors.Join(c.open(s.EP), need(max(s.CQSize, s.Peers, s.QueueSize) <= MaxHandle, "cqsize, peers and queuesize are at most %d", MaxHandle))
	case Leave:
		c.left = true
	case SetName:
		return errors.Join(c.open(s.EP), need(s.Like != 0 && c.eps[s.Like].enabled, "like has no address until it is enabled"))
	case Census:
		return errors.Join(c.open(s.EP), need(s.Times > 0, "times is at least 1"))
	case Valid:
		return errors.Join(c.open(s.EP), atomic(s.Call, s.Datatype, s.Operation), need(s.Datatype != "", "it is about an atomic"))
	case Bind:
		return c.open(s.EP)
	case Enable:
		c.eps[s.EP].enabled = true
		return c.open(s.EP)
	case Close:
		err := c.open(s.EP)
		c.eps[s.EP].closed = c.eps[s.EP].closed || s.Part == ""
		return err
	case Insert:
		c.inserted[[2]EP{c.eps[s.EP].av, s.Peer}] = true
		return need(s.Peer != 0 && c.eps[s.Peer].enabled && !c.gone(s.EP), "the peer has no address until it is enabled")
	case Remove:
		defer delete(c.inserted, [2]EP{c.eps[s.EP].av, s.Peer})
		return c.knows(s.EP, s.Peer)
	case GetName:
		return errors.Join(c.open(s.EP), need(s.Size <= MaxTimes, "size is at most %d", MaxTimes))
	case GetOption:
		return c.option(s.EP, s.Option)
	case SetOption:
		return c.option(s.EP, s.Option)
	case GetFlags:
		return c.open(s.EP)
	case SetFlags:
		return c.open(s.EP)
	case Attend:
		if s.Mode == Sleeping {
			return c.waits(s.EP, Descriptor)
		}
	case Poll:
		return c.enabled(s.EP)
	case Block:
		return errors.Join(c.enabled(s.EP), c.waits(s.EP, Blocking))
	case Signal:
		return errors.Join(c.enabled(s.EP), c.waits(s.EP, Blocking))
	}
	return c.followData(statement)
}

func (c *Checker) option(ep EP, o Option) error {
	return errors.Join(c.open(ep), need(o.Size == 1 || o.Size == 4 || o.Size == MaxOptionSize, "an option has 1, 4 or 8 bytes"))
}

func (c *Checker) followData(statement Statement) error {
	switch s := statement.(type) {
	case Alloc:
		c.buffers[s.Buffer] = s
		return errors.Join(c.open(s.EP), need(s.Size <= MaxBufferSize, "a buffer has at most %d bytes", MaxBufferSize), c.content(s.Buffer, s.Content, 0))
	case Register:
		return c.open(c.buffers[s.Buffer].EP)
	case Remap:
		return need(c.buffers[s.Buffer].Apart, "%v was not allocated apart", s.Buffer)
	case Store:
		return c.content(s.Buffer, s.Content, 0)
	case Verify:
		return c.content(s.Buffer, s.Content, Guard)
	case Post:
		c.ops[s.Op] = s
		return c.post(s)
	case Offer:
		return c.open(c.ops[s.Op].EP)
	case Cancel:
		return c.open(c.ops[s.Op].EP)
	}
	return c.followPreamble(statement)
}

func (c *Checker) content(b Buffer, pieces []Piece, margin int) error {
	for _, p := range pieces {
		if err := c.inside(b, []Segment{p.Span()}, margin); err != nil {
			return err
		}
	}
	return nil
}

// inside allows the segments to reach into the guards by margin.
func (c *Checker) inside(b Buffer, segments []Segment, margin int) error {
	for _, s := range segments {
		if b == 0 || s.Offset < -margin || s.End() > max(c.buffers[b].Size, 1)+margin {
			return fmt.Errorf("%v lies outside %v", s, b)
		}
	}
	return nil
}

func (c *Checker) post(p Post) error {
	if p.Times > MaxTimes || max(len(p.Local), len(p.Remote)) > MaxSegments {
		return fmt.Errorf("a post has at most %d segments and %d times", MaxSegments, MaxTimes)
	}
	kind, form, last, side := p.Call.Kind(), p.Call.Form(), p.Nth(p.Count()-1), c.eps[p.EP].Side
	errs := []error{
		c.enabled(p.EP),
		c.inside(p.Buffer, slices.Concat(p.Local, last.Local), 0),
		c.inside(p.Window, slices.Concat(p.Remote, last.Remote), Guard),
		need(p.Buffer == 0 || c.eps[c.buffers[p.Buffer].EP].Side == side, "%v is on the other side", p.Buffer),
		need(p.Context == 0 || p.Times == 0 && c.eps[c.ops[p.Context].EP].Side == side, "it cannot take the context of %v", p.Context),
		need(kind.IsRMA() == (len(p.Remote) > 0), "RMA, and nothing else, has remote segments"),
		need(form == FormMessage || p.Flags == 0 && len(p.Remote) < 2, "%s takes no flags, and one remote segment at most", p.Call),
		need(form == FormMessage || form == FormVector || kind.Operands() > 0 || len(p.Local) == 1, "%s takes one segment", p.Call),
		atomic(p.Call, p.Datatype, p.Operation),
		need(kind.Operands() == 0 || len(p.Local) == kind.Operands() && len(p.Remote) == 1 && !slices.ContainsFunc(p.Local, func(s Segment) bool { return s.Size != p.Remote[0].Size }),
			"%s takes %d local segments, each as long as its one remote segment", p.Call, kind.Operands()),
		need(p.Times == 0 || p.How == Insist || p.How == Later, "a series cannot be posted by how=%s", p.How),
	}
	if p.Peer != 0 || !kind.IsRecv() {
		errs = append(errs, c.knows(p.EP, p.Peer))
	}
	return errors.Join(errs...)
}
