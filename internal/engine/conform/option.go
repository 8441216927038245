package conform

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"fmt"

	"fabt/internal/engine/conform/host"
	"fabt/internal/fabric"
)

// Options go by number, since the headers of a build may be older than its library.
var minMultiRecv = sizeOption("FI_OPT_MIN_MULTI_RECV", 0, threshold)

var optionSets = map[string][]host.Option{
	"min-multi-recv": {minMultiRecv},
	"limits": {
		sizeOption("FI_OPT_MAX_MSG_SIZE", 12, 4096), sizeOption("FI_OPT_MAX_TAGGED_SIZE", 13, 4096),
		sizeOption("FI_OPT_MAX_RMA_SIZE", 14, 4096), sizeOption("FI_OPT_MAX_ATOMIC_SIZE", 15, 4096),
		sizeOption("FI_OPT_INJECT_MSG_SIZE", 16, tiny), sizeOption("FI_OPT_INJECT_TAGGED_SIZE", 17, tiny),
		sizeOption("FI_OPT_INJECT_RMA_SIZE", 18, tiny), sizeOption("FI_OPT_INJECT_ATOMIC_SIZE", 19, tiny),
	},
	"others": {
		sizeOption("FI_OPT_CM_DATA_SIZE", 1, 0),
		sizeOption("FI_OPT_BUFFERED_MIN", 2, 64), sizeOption("FI_OPT_BUFFERED_LIMIT", 3, 4096),
		sizeOption("FI_OPT_SEND_BUF_SIZE", 4, 65536), sizeOption("FI_OPT_RECV_BUF_SIZE", 5, 65536),
		sizeOption("FI_OPT_TX_SIZE", 6, 64), sizeOption("FI_OPT_RX_SIZE", 7, 64),
		{Name: "FI_OPT_FI_HMEM_P2P", Number: 8, Value: make([]byte, 4)},
		{Name: "FI_OPT_CUDA_API_PERMITTED", Number: 10, Value: []byte{0}},
		{Name: "FI_OPT_SHARED_MEMORY_PERMITTED", Number: 11, Value: []byte{1}},
		{Name: "FI_OPT_FIREWALL_ADDR", Number: 20, Value: []byte{0}},
		sizeOption("an option that does not exist", 9999, 0),
	},
}

func sizeOption(name string, number int, value uint64) host.Option {
	return host.Option{Name: name, Number: number, Value: binary.NativeEndian.AppendUint64(nil, value)}
}

// optionCall reports whether the provider took the call.
type optionCall func(*port, host.Option) bool

// Any call may fail with an error code. None may crash, or spoil the endpoint.
var optionCalls = map[string]optionCall{
	"set": func(p *port, o host.Option) bool { return p.ask(host.SetOption{Port: p.id, Option: o}).Failed == nil },
	"get": func(p *port, o host.Option) bool {
		reply := p.ask(host.GetOption{Port: p.id, Option: o})
		p.t.expect(untouched(reply.Bytes[len(o.Value):]),
			fmt.Sprintf("fi_getopt(%s) to write at most optlen, %d bytes", o.Name, len(o.Value)), "%x", reply.Bytes[:len(o.Value)+tiny])
		return reply.Failed == nil
	},
}

func untouched(b []byte) bool { return bytes.Count(b, []byte{host.Blank}) == len(b) }

// moments says whether a call comes after fi_enable.
var moments = map[string]bool{"before-enable": false, "after-enable": true}

// tuned opens a rich initiator and a target, and calls f on both at each stage of the moment.
func (t *trial) tuned(spec host.Spec, enabled bool, f func(*port)) route {
	r := route{t, t.create(t.near, host.Spec{Caps: spec.Caps, Rich: true}), t.create(t.far, spec)}
	for _, stage := range []struct {
		step    func(*port)
		enabled bool
	}{{func(*port) {}, false}, {(*port).bind, false}, {(*port).enable, true}} {
		for _, p := range []*port{r.to, r.from} {
			stage.step(p)
			if stage.enabled == enabled {
				f(p)
			}
		}
	}
	r.from.insert(r.to)
	r.to.insert(r.from)
	r.greet()
	if enabled {
		f(r.to)
	}
	return r
}

func useOptions(t *trial, call optionCall, options []host.Option, enabled bool) {
	taken := false
	t.tuned(host.Spec{Caps: t.carrier(msg).class}, enabled, func(p *port) {
		for _, o := range options {
			taken = call(p, o) || taken
		}
	}).back().fence()
	if !taken {
		t.cannotCheck("an option that is accepted", "the provider refused each")
	}
}

// optionKept checks that a threshold set before fi_enable outlives it, and counts.
func optionKept(t *trial) {
	r := t.thresholdRoute()
	if reply := r.to.ask(host.GetOption{Port: r.to.id, Option: minMultiRecv}); reply.Failed == nil {
		got := binary.NativeEndian.Uint64(reply.Bytes)
		t.expect(got == threshold, fmt.Sprintf("FI_OPT_MIN_MULTI_RECV to be %d, as set before fi_enable", threshold), "%d", got)
	} else {
		t.cannotCheck("the value after fi_enable", reply.Failed.Error())
	}
	r.fill(msg, threshold, false).releasedAt(threshold)
}

func defaultFlags(t *trial, enabled bool) {
	t.tuned(host.Spec{Caps: t.carrier(msg).class}, enabled, func(p *port) {
		for _, direction := range []uint64{fabric.Send, fabric.Recv} {
			set := p.ask(host.SetDefaultFlags{Port: p.id, Flags: direction | fabric.WantCompletion})
			got := p.ask(host.GetDefaultFlags{Port: p.id, Flags: direction})
			if refusal := cmp.Or(set.Failed, got.Failed); refusal != nil {
				t.cannotCheck("the default flags", refusal.Error())
				continue
			}
			t.expect(got.Number&fabric.WantCompletion != 0,
				"FI_GETOPSFLAG to return the FI_COMPLETION that FI_SETOPSFLAG set", "%s", host.FlagNames(got.Number))
		}
	}).exchange(t.carrier(msg))
}
