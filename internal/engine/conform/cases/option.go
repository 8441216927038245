package cases

import (
	"cmp"
	"fmt"

	"fabt/internal/work/program"
)

// option is one with a legal value.
type option struct {
	program.Option
	value uint64
}

var minMultiRecv = sizeOption("FI_OPT_MIN_MULTI_RECV", 0, threshold)

var optionSets = map[string][]option{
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
		{program.Option{Name: "FI_OPT_FI_HMEM_P2P", Number: 8, Size: 4}, 0},
		{program.Option{Name: "FI_OPT_CUDA_API_PERMITTED", Number: 10, Size: 1}, 0},
		{program.Option{Name: "FI_OPT_SHARED_MEMORY_PERMITTED", Number: 11, Size: 1}, 1},
		{program.Option{Name: "FI_OPT_FIREWALL_ADDR", Number: 20, Size: 1}, 0},
		sizeOption("an option that does not exist", 9999, 0),
	},
}

func sizeOption(name string, number int, value uint64) option {
	return option{program.Option{Name: name, Number: number, Size: 8}, value}
}

// optionCall reports whether the provider took the call.
type optionCall func(*port, option) bool

// Any call may fail with an error code. None may crash, or spoil the endpoint.
var optionCalls = map[string]optionCall{"set": setOption, "get": getOption}

func setOption(p *port, o option) bool {
	p.t.do(program.SetOption{EP: p.id, Option: o.Option, Value: o.value})
	return p.t.Refusal() == nil
}

func getOption(p *port, o option) bool {
	p.t.do(program.GetOption{EP: p.id, Option: o.Option})
	p.t.expect(fmt.Sprintf("fi_getopt(%s) to write at most optlen, %d bytes", o.Name, o.Size), "spill == 0")
	return p.t.Refusal() == nil
}

// moments says whether a call comes after fi_enable.
var moments = map[string]bool{"before-enable": false, "after-enable": true}

// tuned opens a rich initiator and a target, and calls f on both at each stage of the moment.
func (t *trial) tuned(spec program.Open, enabled bool, f func(*port)) route {
	r := route{t, t.create(near, program.Open{Caps: spec.Caps, Rich: true}), t.create(far, spec)}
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

func useOptions(t *trial, call optionCall, options []option, enabled bool) {
	taken := false
	t.tuned(program.Open{Caps: t.carrier(msg).class}, enabled, func(p *port) {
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
	if !getOption(r.to, minMultiRecv) {
		t.cannotCheck("the value after fi_enable", t.Refusal().Error())
	}
	t.expect(fmt.Sprintf("FI_OPT_MIN_MULTI_RECV to be %d, as set before fi_enable", threshold), "rc != 0 || value == %d", threshold)
	r.fill(msg, threshold, false).releasedAt(threshold)
}

func defaultFlags(t *trial, enabled bool) {
	t.tuned(program.Open{Caps: t.carrier(msg).class}, enabled, func(p *port) {
		for _, direction := range []program.Flags{program.Send, program.Recv} {
			t.do(program.SetFlags{EP: p.id, Flags: direction | program.Completion})
			refusal := t.Refusal()
			t.branch("rc == 0")
			t.do(program.GetFlags{EP: p.id, Flags: direction})
			refusal = cmp.Or(refusal, t.Refusal())
			if refusal != nil {
				t.cannotCheck("the default flags", refusal.Error())
				continue
			}
			t.expect("FI_GETOPSFLAG to return the FI_COMPLETION that FI_SETOPSFLAG set", "rc != 0 || value & FI_COMPLETION != 0")
		}
	}).exchange(t.carrier(msg))
}
