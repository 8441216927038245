package fabric

import (
	"fmt"
	"math"
	"os"
	"strings"
	"testing"
	"time"
)

func TestMain(m *testing.M) {
	status := m.Run()
	if n := OpenHandles(); n != 0 {
		fmt.Fprintf(os.Stderr, "%d handles leaked\n", n)
		status = 1
	}
	os.Exit(status)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func closeAtEnd(t *testing.T, closer func() error) {
	t.Cleanup(func() {
		if err := closer(); err != nil {
			t.Error(err)
		}
	})
}

func TestFindExplainsEachRefusal(t *testing.T) {
	for want, q := range map[string]Query{
		`has no provider "nonesuch"`:            {Provider: "nonesuch"},
		`node has no device "nowhere"`:          {Provider: "tcp", Iface: "nowhere"},
		"tcp;ofi_rxd finds no device":           {Provider: "tcp;ofi_rxd"},
		`unknown layer; did you mean "ofi_rxm"`: {Provider: "tcp;rxm"},
		`unknown layer; did you mean "ofi_rxd"`: {Provider: "udp;ofi_rdx"},
		"udp lacks the message order":           {Provider: "udp", Caps: RMA, Order: 1 << 40},
	} {
		if _, err := Find(q); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Find(%+v) = %v, want %q", q, err, want)
		}
	}
}

func TestFindKeepsToTheNamedProviderAndDevice(t *testing.T) {
	for asked, device := range map[string]string{"tcp;ofi_rxm": "lo", "udp;ofi_rxd": "lo", "shm": ""} {
		infos := must(Find(Query{Provider: asked, Iface: "lo", Caps: Msg | RMA}))
		if len(infos) != 1 || infos[0].Provider != asked || infos[0].Device != device {
			t.Errorf("%s: got %d offers, the first %+v", asked, len(infos), infos[0])
		}
	}
}

func TestGatheredWriteLandsInScatteredSegments(t *testing.T) {
	for _, provider := range []string{"tcp", "shm"} {
		t.Run(provider, func(t *testing.T) {
			d := must(Open(must(Find(Query{Provider: provider, Iface: "lo", Caps: Msg | RMA}))[0]))
			closeAtEnd(t, d.Close)
			memory, ops := must(Alloc(16)), must(AllocOps(1))
			closeAtEnd(t, memory.Close)
			closeAtEnd(t, ops.Close)
			from, to := must(d.OpenPort(8, 1, false)), must(d.OpenPort(8, 1, false))
			closeAtEnd(t, from.Close)
			closeAtEnd(t, to.Close)
			b := memory.Bytes
			copy(b, "abc-de--........")
			source, target := must(from.Register(b[:8], Write)), must(to.Register(b[8:], RemoteWrite))
			closeAtEnd(t, source.Close)
			closeAtEnd(t, target.Close)

			op := &ops.All[0]
			op.Reset(OpWrite, must(from.AV.Insert(must(to.Name()))), DeliveryComplete, 0)
			op.AddLocal(b[0:3], &source)
			op.AddLocal(b[4:6], &source)
			op.AddRemote(target.RemoteAddress(b[9:]), 1, target.Key)
			op.AddRemote(target.RemoteAddress(b[11:]), 4, target.Key)
			var done []Completion
			for posted, end := 0, time.Now().Add(30*time.Second); len(done) == 0 && time.Now().Before(end); {
				posted += must(from.Post(ops.All[posted:]))
				must(to.CQ.Read())
				done = must(from.CQ.Read())
			}
			if len(done) != 1 || string(b[8:]) != ".a.bcde." {
				t.Fatalf("%d completions, target %q", len(done), b[8:])
			}
			if n, ok := ops.Index(done[0].Context); n != 0 || !ok {
				t.Errorf("the completion names operation %d, %t", n, ok)
			}
			if _, ok := ops.Index(done[0].Context + 8); ok {
				t.Error("a stray context names an operation")
			}
		})
	}
}

func TestQueriesAskForAPI115AndOfEFA118(t *testing.T) {
	var major, minor uint32
	must(fmt.Sscanf(Version(), "%d.%d", &major, &minor))
	info := must(Find(Query{Provider: "tcp", Iface: "lo", Caps: Msg}))[0]
	if got := uint32(info.raw.fabric_attr.api_version); got != min(major<<16|minor, 1<<16|15) {
		t.Errorf("asked libfabric %s for %#x", Version(), got)
	}
	if got := apiVersion("efa"); got != min(major<<16|minor, 1<<16|18) {
		t.Errorf("would ask efa of libfabric %s for %#x", Version(), got)
	}
	if quirks[coreName("EFA")].api != api118 {
		t.Error("EFA is not taken for efa")
	}
}

// The fi_info is a double: a real one with the sizes of psm3 and opx.
func TestAnUnlimitedQueueIsDeep(t *testing.T) {
	raw := Query{Provider: "psm3"}.hints()
	raw.tx_attr.size, raw.rx_attr.size = math.MaxUint64, math.MaxUint64
	info := newInfo(raw)
	info.LimitQueues(1024)
	if info.TxSize != 1024 || info.RxSize != 1024 {
		t.Errorf("the queues hold %d and %d", info.TxSize, info.RxSize)
	}
}

func TestPrepareLeavesOtherProvidersVariablesAlone(t *testing.T) {
	const name = "FI_OFI_RXM_MSG_RX_SIZE"
	for provider, want := range map[string]string{"": "128", "tcp;ofi_rxm": "128", "verbs;ofi_rxm": ""} {
		for _, restored := range []string{name, "FI_PROVIDER", "FI_EFA_ENABLE_SHM_TRANSFER"} {
			t.Setenv(restored, "")
			must(0, os.Unsetenv(restored))
		}
		must(0, Prepare(provider))
		if os.Getenv(name) != want {
			t.Errorf("%q: got %q", provider, os.Getenv(name))
		}
	}
}
