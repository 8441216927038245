package adapter

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"fabt/internal/result"
)

// fixture is a double for RDMA hardware. test/cluster reads real veth devices, and test/verbs Soft-RoCE.
func fixture(t *testing.T) (Root, []result.Adapter) {
	t.Helper()
	archive, err := txtar.ParseFile("testdata/sysfs.txtar")
	if err != nil {
		t.Fatal(err)
	}
	root := Root(t.TempDir())
	for _, file := range archive.Files {
		write(t, root, file.Name, string(file.Data))
	}
	return root, slices.DeleteFunc(root.List(), func(a result.Adapter) bool { return a.Kind == result.AdapterNet })
}

func write(t *testing.T, root Root, name, content string) {
	t.Helper()
	name, target, isLink := strings.Cut(name, " -> ")
	path := filepath.Join(string(root), name)
	err := os.MkdirAll(filepath.Dir(path), 0o700)
	if err == nil && isLink {
		err = os.Symlink(target, path)
	} else if err == nil {
		err = os.WriteFile(path, []byte(content), 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
}

func TestFactsFromFixtures(t *testing.T) {
	_, got := fixture(t)
	want := []result.Adapter{
		{
			Name: "mlx5_0", Kind: "infiniband", Interface: "ib0", Driver: "mlx5_core", Model: "MT_0000000223", Firmware: "20.39.1002",
			Address: "0c42:a103:0016:054c", State: "up", BitsPerSecond: 200e9, NUMANode: new(0),
			PCIe: result.PCIe{Address: "0000:17:00.0", Speed: 16, Width: 8, MaxSpeed: 16, MaxWidth: 16},
		},
		{
			Name: "mlx5_1", Kind: "infiniband", Interface: "ens2", Address: "0c:42:a1:16:05:4d", State: "up", BitsPerSecond: 2.5e9, MTU: 9000,
			PCIe: result.PCIe{Address: "0000:98:00.0", Speed: 8, Width: 16, MaxSpeed: 8, MaxWidth: 16},
		},
		{Name: "mlx5_2", Kind: "infiniband", State: "down (polling)"},
		{Name: "rdmap0s6", Kind: "infiniband", State: "up"},
		{Name: "cxi0", Kind: "cxi", Interface: "hsn0", Firmware: "1.5.53", Address: "02:00:00:00:07:ea", State: "up", BitsPerSecond: 200e9},
		{Name: "cxi1", Kind: "cxi", State: "down", BitsPerSecond: 400e9},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatal(diff)
	}
	if !got[0].PCIe.Degraded() || got[1].PCIe.Degraded() || got[2].PCIe.Degraded() {
		t.Error("only mlx5_0 is below what it and its slot can do")
	}
}

func TestCountersFromFixtures(t *testing.T) {
	const port = "sys/class/infiniband/mlx5_0/ports/1/"
	type rises = map[string]int64
	mlx5 := result.Counters{
		Loss: rises{"packet_seq_err": 7}, Errors: rises{"symbol_error": 4, "aer_dev_correctable": 10}, Congestion: rises{"port_xmit_wait": 1}, Sent: 500,
	}
	for _, c := range []struct {
		asked, used, adapter string
		want                 result.Counters
	}{
		{"mlx5_0", "mlx5_0", "mlx5_0", mlx5},
		{"ib0", "mlx5_0", "mlx5_0", mlx5},
		{"mlx5_0", "", "mlx5_0", mlx5},
		{"", "rdmap0s6-rdm", "rdmap0s6", result.Counters{Loss: rises{"retrans_pkts": 2}, Sent: 90}},
		{"", "cxi0", "cxi0", result.Counters{Loss: rises{"spt_timeouts": 2}, Errors: rises{"hni_pcs_uncorrected_cw": 5, "carrier_changes": 2}}},
		{"", "mlx5_1", "mlx5_1", result.Counters{}},
		{"lo", "lo", "", result.Counters{}},
		{"", "", "", result.Counters{}},
	} {
		root, adapters := fixture(t)
		watch := root.Watch(adapters, c.asked)
		for name, content := range map[string]string{
			port + "counters/symbol_error":      "9",
			port + "counters/link_downed":       "0",   // it was reset
			port + "counters/port_rcv_errors":   "300", // it could not be read before
			port + "counters/port_xmit_wait":    "18446744073709551001",
			port + "counters/port_xmit_packets": "1500",
			port + "hw_counters/packet_seq_err": "7",
			port + "hw_counters/lifespan":       "20",

			"sys/class/infiniband/mlx5_0/device/aer_dev_correctable":         "RxErr 11\nBadTLP 2\nTOTAL_ERR_COR 13\n",
			"sys/class/infiniband/rdmap0s6/ports/1/hw_counters/retrans_pkts": "12",
			"sys/class/infiniband/rdmap0s6/ports/1/hw_counters/tx_pkts":      "100",
			"sys/class/cxi/cxi0/device/telemetry/hni_pcs_uncorrected_cw":     "9@1700000001.5",
			"sys/class/net/hsn0/carrier_changes":                             "4",
			"run/cxi/cxi0/spt_timeouts":                                      "3",
		} {
			write(t, root, name, content)
		}
		name, moved := watch.Moved(c.used)
		if diff := cmp.Diff(c.want, moved); name != c.adapter || diff != "" {
			t.Errorf("asked for %q and used %q: the adapter is %q\n%s", c.asked, c.used, name, diff)
		}
	}
}

func TestAStuckDriverHoldsNobodyUp(t *testing.T) {
	stuck := make(chan int)
	defer close(stuck)
	if got := within(time.Millisecond, func() int { return 1 + <-stuck }); got != 0 {
		t.Errorf("got %d", got)
	}
}

// BenchmarkWatch is what a test pays for the counters of a real interface.
func BenchmarkWatch(b *testing.B) {
	loopback := []result.Adapter{{Name: "lo", Kind: result.AdapterNet}}
	for b.Loop() {
		Root("").Watch(loopback, "lo").Moved("lo")
	}
}
