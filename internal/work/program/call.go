package program

import (
	"fmt"
	"strings"
)

// Call is the name of a data call, such as fi_tsendmsg.
type Call string

// Kind is what a call does.
type Kind int

// The kinds. Up to KindRead they have the numbers of package fabric, as the forms have.
const (
	KindSend Kind = iota
	KindRecv
	KindTaggedSend
	KindTaggedRecv
	KindWrite
	KindRead
	KindAtomic
	KindFetch
	KindCompare
)

// Form is one of the ways to ask for a kind of operation. Providers implement each apart, so each can be wrong apart.
type Form int

// The forms, by their untagged send.
const (
	FormPlain      Form = iota // fi_send
	FormVector                 // fi_sendv
	FormMessage                // fi_sendmsg, the only one that takes flags
	FormData                   // fi_senddata
	FormInject                 // fi_inject
	FormInjectData             // fi_injectdata
)

var calls = [...][]Call{
	KindSend:       {"fi_send", "fi_sendv", "fi_sendmsg", "fi_senddata", "fi_inject", "fi_injectdata"},
	KindRecv:       {"fi_recv", "fi_recvv", "fi_recvmsg"},
	KindTaggedSend: {"fi_tsend", "fi_tsendv", "fi_tsendmsg", "fi_tsenddata", "fi_tinject", "fi_tinjectdata"},
	KindTaggedRecv: {"fi_trecv", "fi_trecvv", "fi_trecvmsg"},
	KindWrite:      {"fi_write", "fi_writev", "fi_writemsg", "fi_writedata", "fi_inject_write", "fi_inject_writedata"},
	KindRead:       {"fi_read", "fi_readv", "fi_readmsg"},
	KindAtomic:     {"fi_atomic", "fi_atomicv", "fi_atomicmsg", "", "fi_inject_atomic"},
	KindFetch:      {"fi_fetch_atomic", "fi_fetch_atomicv", "fi_fetch_atomicmsg"},
	KindCompare:    {"fi_compare_atomic", "fi_compare_atomicv", "fi_compare_atomicmsg"},
}

type shape struct {
	kind Kind
	form Form
}

var shapes = func() map[Call]shape {
	all := map[Call]shape{}
	for kind, names := range calls {
		for form, name := range names {
			all[name] = shape{Kind(kind), Form(form)}
		}
	}
	delete(all, "")
	return all
}()

// Through names the call of the kind in a form.
func (k Kind) Through(f Form) Call { return calls[k][f] }

// IsTagged is true of both ends of a tagged message.
func (k Kind) IsTagged() bool { return k == KindTaggedSend || k == KindTaggedRecv }

// IsRecv is true of both kinds of receive.
func (k Kind) IsRecv() bool { return k == KindRecv || k == KindTaggedRecv }

// IsRMA is true of a write, a read and an atomic.
func (k Kind) IsRMA() bool { return k >= KindWrite }

// Injects is true of the forms that have no completion.
func (f Form) Injects() bool { return f == FormInject || f == FormInjectData }

// Kind is what the call does.
func (c Call) Kind() Kind { return shapes[c].kind }

// Form is the way in which it asks for that.
func (c Call) Form() Form { return shapes[c].form }

// HasData is true if the operation carries remote CQ data.
func (p Post) HasData() bool {
	return p.Call.Form() == FormData || p.Call.Form() == FormInjectData || p.Flags&RemoteCQData != 0
}

// String describes the operation for a person.
func (p Post) String() string {
	text := fmt.Sprintf("%s(%s", p.Call, sizes(p.Local))
	if len(p.Remote) > 1 {
		text += ", remote " + sizes(p.Remote)
	}
	if p.Call.Kind().IsTagged() {
		text += fmt.Sprintf(", tag %#x", p.Tag)
	}
	if p.Flags != 0 {
		text += ", " + p.Flags.String()
	}
	return text + ")"
}

func sizes(segments []Segment) string {
	if len(segments) == 0 {
		return "0 bytes"
	}
	var each []string
	for _, s := range segments {
		each = append(each, fmt.Sprint(s.Size))
	}
	return strings.Join(each, "+") + " bytes"
}
