package fabric

import (
	"net"
	"os"
	"path/filepath"
	"testing"
)

func TestNoProviderStandsInForAMissingDevice(t *testing.T) {
	for _, provider := range []string{"", "shm", "tcp"} {
		if infos, err := Find(Query{Provider: provider, Iface: "nowhere", Caps: Msg}); len(infos) > 0 || err == nil {
			t.Errorf("%q: %d offers, and the error %v", provider, len(infos), err)
		}
	}
}

// The folder is a double of sysfs, and the offers are doubles too.
func TestALocalProviderNeedsTheDeviceUpAndItsOwnName(t *testing.T) {
	original := sysClass
	t.Cleanup(func() { sysClass = original })
	sysClass = t.TempDir()
	for device, state := range map[string]string{"mlx5_0": "4: ACTIVE\n", "mlx5_1": "1: DOWN\n"} {
		port := filepath.Join(sysClass, "infiniband", device, "ports/1")
		must(0, os.MkdirAll(port, 0o700))
		must(0, os.WriteFile(filepath.Join(port, "state"), []byte(state), 0o600))
	}
	t.Setenv("FI_PROVIDER", "")
	node := network{interfaces: []net.Interface{{Name: "eth0", Flags: net.FlagUp | net.FlagRunning}, {Name: "eth1", Flags: net.FlagUp}}}
	for asked, want := range map[[2]string]int{
		{"shm", "eth0"}: 1, {"shm", "eth1"}: 0, {"shm", "mlx5_0"}: 1, {"shm", "mlx5_0-xrc"}: 1, {"shm", "mlx5_1"}: 0, {"shm", "mlx5_01"}: 0,
		{"", "eth0"}: 0, {"", "mlx5_0"}: 0, {"", ""}: 1,
	} {
		shm := newInfo(Query{Provider: "shm"}.hints())
		if got := (Query{Provider: asked[0], Iface: asked[1]}).onDevice([]*Info{shm}, node); len(got) != want {
			t.Errorf("%q: %d offers, want %d", asked, len(got), want)
		}
	}
}

func TestOneNodeFollowsTheCapabilities(t *testing.T) {
	// The fi_info is a double of a provider that has no quirk.
	if !newInfo(Query{Provider: "new", Caps: Msg | LocalComm}.hints()).OneNode() {
		t.Error("a provider without FI_REMOTE_COMM is taken to cross nodes")
	}
	for provider, want := range map[string]bool{"shm": true, "tcp": false, "sockets": false} {
		if got := must(Find(Query{Provider: provider, Iface: "lo", Caps: Msg}))[0].OneNode(); got != want {
			t.Errorf("%s: got %t", provider, got)
		}
	}
}

func TestOnlyARefusalOfTheWaitObjectIsASkip(t *testing.T) {
	for code, want := range map[Errno]bool{ErrNoSys: true, ErrNotSupported: true, ErrOther: false, ErrBusy: false, ErrNoMemory: false} {
		if got := declined(&Error{Call: "fi_cq_open", Code: code}); got != want {
			t.Errorf("%v: got %t", code, got)
		}
	}
}
