package fabric

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
)

// fakeSysfs returns what writes a file of a double of /sys/class.
func fakeSysfs(t *testing.T) (write func(path, content string)) {
	t.Helper()
	original := sysClass
	t.Cleanup(func() { sysClass = original })
	sysClass = filepath.Join(t.TempDir(), "class")
	return func(path, content string) {
		path = filepath.Join(sysClass, path)
		must(0, os.MkdirAll(filepath.Dir(path), 0o700))
		must(0, os.WriteFile(path, []byte(content+"\n"), 0o600))
	}
}

func TestSoftRoCEMovesItsDataInTheBackground(t *testing.T) {
	write := fakeSysfs(t)
	for _, file := range []string{"mlx5_0/device/vendor", "rxe0/parent", "rxe0/device/vendor", "siw-a/node_desc"} {
		write("infiniband/"+file, "")
	}
	for domain, want := range map[string]bool{"mlx5_0": false, "mlx5_0-xrc": false, "eth0": false, "": false, "rxe0": true, "siw-a": true, "siw-a-dgram": true} {
		if got := quirksOf("verbs;ofi_rxm", domain).Background; got != want {
			t.Errorf("%q: %v", domain, got)
		}
	}
}

func TestTheProcessorsNearAnAdapter(t *testing.T) {
	write := fakeSysfs(t)
	write("../devices/system/node/online", "0-1")
	write("../devices/system/node/node1/cpulist", "2-3,6")
	write("net/virtual/device/numa_node", "-1")
	for _, device := range []string{"infiniband/efa_0", "infiniband/mlx5_1", "cxi/cxi0", "net/eth-a"} {
		write(device+"/device/numa_node", "1")
	}
	for device, known := range map[string]bool{"efa_0-rdm": true, "mlx5_1": true, "cxi0": true, "eth-a": true, "virtual": false, "lo": false, "": false} {
		node, cpus := (&Info{Device: device}).Near()
		if known && (node != 1 || !slices.Equal(cpus, []int{2, 3, 6})) || !known && cpus != nil {
			t.Errorf("%q is on node %d, near %v", device, node, cpus)
		}
	}
	write("../devices/system/node/online", "1")
	if _, cpus := (&Info{Device: "cxi0"}).Near(); cpus != nil {
		t.Errorf("with one node, the work is bound to %v", cpus)
	}
}
