package transfer

import (
	"errors"
	"sync"
	"testing"
	"time"

	"fabt/internal/engine/wire"
	"fabt/internal/fabric"
	"fabt/internal/result"
	"fabt/test/transfer/rig"
)

// script is a peer in the test's own process, which sends whatever it is told.
type script struct {
	t      *testing.T
	port   *fabric.Port
	ops    fabric.Ops
	memory *fabric.Memory
	name   []byte
	used   int
}

const scriptSlot = 8192

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

var scriptInfo = sync.OnceValue(func() *fabric.Info {
	must(0, fabric.Prepare(""))
	return must(fabric.Find(fabric.Query{Provider: "tcp", Iface: "lo", Caps: fabric.Msg | fabric.Tagged | fabric.RMA}))[0]
})

func newScript(t *testing.T) *script {
	domain := must(fabric.Open(scriptInfo()))
	s := &script{t: t, port: must(domain.OpenPort(16, 4, false)), ops: must(fabric.AllocOps(4)), memory: must(fabric.Alloc(4 * scriptSlot))}
	s.name = must(s.port.Name())
	t.Cleanup(func() {
		if err := errors.Join(s.port.Close(), s.ops.Close(), s.memory.Close(), domain.Close()); err != nil {
			t.Error(err)
		}
	})
	return s
}

// do posts one operation with tag 0, and waits for it. For a receive, message only gives the size.
func (s *script) do(kind fabric.Kind, to, message []byte) []byte {
	peer, ops := fabric.AnyAddr, s.ops.All[s.used:s.used+1]
	if to != nil {
		peer = must(s.port.AV.Insert(to))
	}
	buffer := s.memory.Bytes[s.used*scriptSlot:][:len(message)]
	copy(buffer, message)
	s.used++
	ops[0].Reset(kind, peer, 0, 0)
	ops[0].AddLocal(buffer, &fabric.MR{})
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(time.Millisecond) {
		if len(ops) > 0 {
			ops = ops[must(s.port.Post(ops)):]
		}
		if done, err := s.port.CQ.Read(); len(done) > 0 || err != nil {
			return buffer // an error means that the program has hung up
		}
	}
	s.t.Fatal(kind, " never completed")
	return nil
}

func TestMalformedMessagesFromAClient(t *testing.T) {
	type bad struct {
		initial, progress []byte
		text              string
	}
	each(t, map[string]bad{
		"short initial":      {initial: make([]byte, 10), text: "malformed initial"},
		"oversized initial":  {initial: make([]byte, 5000), text: "oversized"},
		"short progress":     {progress: make([]byte, 9), text: "malformed progress"},
		"oversized progress": {progress: make([]byte, 5000), text: "oversized"},
		"excessive progress": {progress: wire.Progress{Bytes: 1 << 40, Mark: wire.More}.Encode(make([]byte, 16)), text: "were advertised"},
	}, func(t *testing.T, _ string, b bad) {
		get, address := programs.Get(t, "")
		s, server := newScript(t), must(wire.ParseAddress(address))
		if b.initial != nil {
			s.do(fabric.OpSend, server, b.initial)
		} else {
			s.do(fabric.OpSend, server, wire.Initial{Sessions: 1, Address: s.name}.Encode(make([]byte, wire.InitialSize)))
			ack := must(wire.DecodeAck(s.do(fabric.OpRecv, nil, make([]byte, wire.AckSize))))
			s.do(fabric.OpTaggedSend, ack.Address, b.progress)
		}
		get.Wait().MustFail(t, result.Violation, b.text)
	})
}

// answer starts fabtput against a script, and returns it with its endpoint's address.
func (s *script) answer(flags string, ack []byte) (*rig.Process, []byte) {
	put := programs.Put(s.t, flags, wire.FormatAddress(s.name))
	initial := must(wire.DecodeInitial(s.do(fabric.OpRecv, nil, make([]byte, wire.InitialSize))))
	if ack == nil {
		ack = wire.Ack{Address: s.name}.Encode(make([]byte, wire.AckSize))
	}
	s.do(fabric.OpSend, initial.Address, ack)
	return put, initial.Address
}

func TestMalformedMessagesFromAServer(t *testing.T) {
	type bad struct{ ack, vector []byte }
	each(t, map[string]bad{
		"malformed ack":    {ack: make([]byte, 100)},
		"malformed vector": {vector: make([]byte, 20)},
		"oversized":        {vector: make([]byte, 5000)},
		"ended the stream": {vector: make([]byte, 8)},
	}, func(t *testing.T, text string, b bad) {
		s := newScript(t)
		put, client := s.answer("", b.ack)
		if b.vector != nil {
			s.do(fabric.OpTaggedSend, client, b.vector)
		}
		put.Wait().MustFail(t, result.Violation, text)
	})
}

func TestAServerWithoutTheExtensionIsNeverGivenAnotherWorkload(t *testing.T) {
	t.Parallel()
	put, _ := newScript(t).answer("--size 1M", nil)
	put.Wait().MustFail(t, result.Unsupported, "only the classic workload")
}
