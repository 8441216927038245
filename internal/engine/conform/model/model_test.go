package model

import (
	"slices"
	"testing"

	"fabt/internal/engine/conform/host"
	"fabt/internal/fabric"
	"fabt/internal/work/program"
)

const pair = `open ep1 side=put caps=FI_MSG
open ep2 side=get caps=FI_MSG
enable ep1
enable ep2
insert ep1 peer=ep2
alloc buf1 ep=ep1 size=16 access=FI_SEND content=0+8:1,8+8:2
alloc buf2 ep=ep2 size=64 access=FI_REMOTE_WRITE
`

const (
	send   = "post op1 ep=ep1 call=fi_send peer=ep2 buffer=buf1 local=0+8\n"
	inject = "post op3 ep=ep1 call=fi_inject peer=ep2 buffer=buf1 local=8+8\n"
	recv   = "post op2 ep=ep2 call=fi_recv buffer=buf2 local=0+8\n"
	pool   = "post op2 ep=ep2 call=fi_recvmsg buffer=buf2 local=0+64 flags=FI_MULTI_RECV\n"
	write  = "post op1 ep=ep1 peer=ep2 buffer=buf1 local=0+8 window=buf2 remote=0+8 call="
)

// after follows a program in which the provider takes every operation that is not left for later.
func after(t *testing.T, source string) *Model {
	t.Helper()
	statements, err := program.Parse(pair + source)
	if err != nil {
		t.Fatal(err)
	}
	m := New()
	for _, s := range statements {
		m.Follow(s)
		post, posts := s.(program.Post)
		if posts && post.How != program.Later {
			m.Posted(post.Op)
		}
	}
	return m
}

func TestWhichEntriesMayExist(t *testing.T) {
	atTarget := func(op program.Op, e host.Entry) Completion { return Completion{Entry: e, Of: op, Reader: 2} }
	sent, stray := Completion{Of: 1, Reader: 1}, Completion{Reader: 2}
	message := atTarget(2, host.Entry{Completion: fabric.Completion{Len: 8}})
	release := atTarget(2, host.Entry{Completion: fabric.Completion{Flags: fabric.MultiRecv}})
	cancelled, broken := atTarget(2, host.Entry{Code: fabric.ErrCanceled}), atTarget(0, host.Entry{Code: fabric.ErrOther})
	for name, c := range map[string]struct {
		source  string
		allowed []Completion
		excess  Completion
	}{
		"refused call":       {write + "fi_write how=later", nil, sent},
		"injected":           {inject, nil, Completion{Of: 3, Reader: 1}},
		"twice":              {send, []Completion{sent}, sent},
		"another queue":      {send, nil, Completion{Of: 1, Reader: 2}},
		"shared context":     {"post op1 ep=ep2 call=fi_recv buffer=buf2 local=0+8\n" + recv[:len(recv)-1] + " context=op1", []Completion{cancelled, message}, message},
		"write without data": {write + "fi_write", nil, stray},
		"write with data":    {write + "fi_inject_writedata", []Completion{stray}, stray},
		"messages":           {pool + send + inject, []Completion{message, release, message}, message},
		"release":            {pool, []Completion{cancelled, release}, release},
		"cancel":             {pool, []Completion{release, cancelled}, cancelled},
		"error unprovoked":   {recv + send, nil, broken},
		"errors without end": {"close ep1", slices.Repeat([]Completion{broken}, mostComplaints), broken},
		"bad key":            {write + "fi_write keymask=1", []Completion{broken}, stray},
		"truncation":         {send + "post op2 ep=ep2 call=fi_recv buffer=buf2 local=0+4", []Completion{broken}, stray},
	} {
		m := after(t, c.source)
		for _, e := range c.allowed {
			if objection := m.Account(e); objection != nil {
				t.Errorf("%s: at %v, expected %s", name, e, objection.Want)
			}
		}
		if m.Account(c.excess) == nil {
			t.Errorf("%s: %v passed", name, c.excess)
		}
	}
}

func TestWhichOperationsAreDue(t *testing.T) {
	for source, due := range map[string]int{
		send: 0, recv: 0, send + recv: 2, inject + recv: 1, send + recv + "close ep1": 0, recv + "cancel op2\n" + send: 0,
		write + "fi_write": 1, write + "fi_write keymask=1": 0,
	} {
		if got := after(t, source).Due(); len(got) != due {
			t.Errorf("%q: got %v", source, got)
		}
	}
}

func TestWhatABufferMayHold(t *testing.T) {
	at := func(offset int, seed program.Seed) []program.Piece {
		return program.Fill(seed, program.Segment{Offset: offset, Size: 8})
	}
	for name, c := range map[string]struct {
		source string
		ended  Completion
		good   [][]program.Piece
		bad    [][]program.Piece
	}{
		"pending":   {send + recv, Completion{Of: 1, Reader: 1}, [][]program.Piece{nil, at(0, 7)}, [][]program.Piece{at(1, 1), at(-8, 1)}},
		"received":  {send + inject + recv, Completion{Of: 2, Reader: 2}, [][]program.Piece{at(0, 1), at(0, 2)}, [][]program.Piece{nil, at(0, 7)}},
		"overrun":   {send + "post op2 ep=ep2 call=fi_recv buffer=buf2 local=0+4", Completion{Of: 2, Reader: 2}, [][]program.Piece{nil}, [][]program.Piece{at(0, 1)}},
		"written":   {write + "fi_write", Completion{Of: 1, Reader: 1}, [][]program.Piece{nil, at(0, 1)}, [][]program.Piece{at(64, 1)}},
		"delivered": {write + "fi_writemsg flags=FI_DELIVERY_COMPLETE", Completion{Of: 1, Reader: 1}, [][]program.Piece{at(0, 1)}, [][]program.Piece{nil}},
	} {
		m := after(t, c.source)
		m.Account(c.ended)
		for i, content := range slices.Concat(c.good, c.bad) {
			actual := program.Render(content, program.Segment{Offset: -program.Guard, Size: 64 + 2*program.Guard}, nil)
			if objects := m.Bytes(2, actual) != nil; objects != (i >= len(c.good)) {
				t.Errorf("%s with %v: objects %t", name, content, objects)
			}
		}
	}
}
