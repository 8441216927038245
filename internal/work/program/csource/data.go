package csource

import (
	"cmp"
	"fmt"
	"strings"

	"fabt/internal/work/program"
)

var macros = map[program.How]string{program.Insist: "POST", program.Try: "TRY", program.Retry: "RETRY", program.Seek: "SEEK"}

func (s *story) data(statement program.Statement) bool {
	switch d := statement.(type) {
	case program.Post:
		s.ops[d.Op] = d
		s.add("struct op *%v = op(%v, %d, %d, %s);", d.Op, d.EP, d.Count(), d.Depth, cmp.Or(when(d.Context != 0, d.Context.String()), "NULL"))
		if d.How != program.Later {
			s.add("%s(%v, %s);", macros[d.How], d.Op, s.dataCall(d))
		}
	case program.Offer:
		p := s.ops[d.Op]
		s.add("%s(%v, %d, %s);", cmp.Or(when(d.Insist, "INSIST"), "OFFER"), d.Op, cmp.Or(d.Most, p.Count()), s.dataCall(p))
	case program.Cancel:
		s.add("cancel(%v);", d.Op)
	default:
		return false
	}
	return true
}

// arguments holds each argument of a data call, in C.
type arguments struct {
	program.Post
	key string
}

// stepped is a number that grows with each operation of a series.
func (a arguments) stepped(first string, step int) string {
	switch {
	case a.Times == 0 || step == 0:
		return first
	case step == 1:
		return fmt.Sprintf("%s + %v->posted", first, a.Op)
	}
	return fmt.Sprintf("%s + %d * %v->posted", first, step, a.Op)
}

func (a arguments) local(s program.Segment) string {
	return fmt.Sprintf("%s, %d", a.stepped(fmt.Sprintf("%v->at + %d", a.Buffer, s.Offset), a.Step), s.Size)
}

func (a arguments) remote(s program.Segment) string {
	return a.stepped(fmt.Sprintf("%v->remote + %d", a.Window, s.Offset), a.RemoteStep)
}

// vector gives the segments, their descriptors and their number.
func (a arguments) vector() string {
	if len(a.Local) == 0 {
		return "(struct iovec[1]){{0}}, (void *[1]){0}, 0"
	}
	var each []string
	for _, s := range a.Local {
		each = append(each, "{"+a.local(s)+"}")
	}
	return fmt.Sprintf("(struct iovec[]){%s}, %v->desc, %d", strings.Join(each, ", "), a.Buffer, len(each))
}

func (a arguments) remoteVector() string {
	var each []string
	for _, s := range a.Remote {
		each = append(each, fmt.Sprintf("{%s, %d, %s}", a.remote(s), s.Size, a.key))
	}
	return fmt.Sprintf("(struct fi_rma_iov[]){%s}, %d", strings.Join(each, ", "), len(each))
}

func list(items ...string) string {
	var set []string
	for _, item := range items {
		if item != "" {
			set = append(set, item)
		}
	}
	return strings.Join(set, ", ")
}

func hex(n uint64) string {
	if n == 0 {
		return "0"
	}
	return fmt.Sprintf("%#x", n)
}

func (s *story) dataCall(p program.Post) string {
	a := arguments{p, p.Window.String() + "->key"}
	if s.rawKeys {
		a.key = fmt.Sprintf("mapped_key(%v, %v)", p.EP, p.Window)
	}
	a.key += when(p.KeyMask != 0, " ^ "+hex(p.KeyMask))
	kind, form := p.Call.Kind(), p.Call.Form()
	peer := cmp.Or(when(p.Peer != 0, fmt.Sprintf("addr(%v, %v)", p.EP, p.Peer)), "FI_ADDR_UNSPEC")
	context, data := when(!form.Injects(), fmt.Sprintf("context(%v)", p.Op)), when(p.HasData(), a.stepped(hex(p.Data), 1))
	tag := when(kind.IsTagged(), a.stepped(hex(p.Tag), 1))
	var args string
	switch {
	case kind.Operands() > 0:
		args = a.atomic(peer, context)
	case form == program.FormMessage && kind.IsRMA():
		args = fmt.Sprintf("&(struct fi_msg_rma){%s,\n\t\t%s}, %s", a.vector(), list(peer, a.remoteVector(), context, cmp.Or(data, "0")), bits(p.Flags))
	case form == program.FormMessage:
		args = fmt.Sprintf("&(struct fi_msg%s){%s,\n\t\t%s}, %s", when(kind.IsTagged(), "_tagged"), a.vector(),
			list(peer, tag, when(kind.IsTagged(), hex(p.Ignore)), context, cmp.Or(data, "0")), bits(p.Flags))
	default:
		memory, window := a.vector(), ""
		if form != program.FormVector {
			memory = list(a.local(p.Local[0]), when(!form.Injects(), "*"+p.Buffer.String()+"->desc"))
		}
		if kind.IsRMA() {
			window = list(a.remote(p.Remote[0]), a.key)
		}
		args = list(memory, data, peer, window, tag, when(kind == program.KindTaggedRecv, hex(p.Ignore)), context)
	}
	return fmt.Sprintf("%s(%v->ep, %s)", p.Call, p.EP, args)
}

func (a arguments) atomic(peer, context string) string {
	count, form := a.Remote[0].Size/a.Datatype.Size(), a.Call.Form()
	at := func(i int) string { return a.stepped(fmt.Sprintf("%v->at + %d", a.Buffer, a.Local[i].Offset), a.Step) }
	operand := func(i int) string {
		switch {
		case i >= len(a.Local):
			return ""
		case form == program.FormVector || form == program.FormMessage:
			return fmt.Sprintf("&(struct fi_ioc){%s, %d}, %v->desc, 1", at(i), count, a.Buffer)
		}
		return list(at(i), when(i == 0, fmt.Sprint(count)), when(!form.Injects(), "*"+a.Buffer.String()+"->desc"))
	}
	what := list(string(a.Datatype), string(a.Operation), context)
	if form != program.FormMessage {
		return list(operand(0), operand(2), operand(1), "\n\t\t"+peer, a.remote(a.Remote[0]), a.key, what)
	}
	message := fmt.Sprintf("&(struct fi_msg_atomic){%s, %s,\n\t\t&(struct fi_rma_ioc){%s, %d, %s}, 1, %s, 0}", operand(0), peer, a.remote(a.Remote[0]), count, a.key, what)
	return list(message, operand(2), operand(1), bits(a.Flags))
}
