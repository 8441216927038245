package fabric

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

// The offers here are doubles, and so is sysfs: these providers cannot run without their hardware.
func offerDouble(provider, device string) *Info {
	return &Info{Provider: provider, Device: device, Quirks: quirksOf(provider, device)}
}

func TestTheDefaultChoice(t *testing.T) {
	original := sysClass
	t.Cleanup(func() { sysClass = original })
	sysClass = t.TempDir()
	must(0, os.MkdirAll(filepath.Join(sysClass, "infiniband/irdma0"), 0o700))
	for _, c := range []struct {
		first, second *Info
		best          string
		software      bool
	}{
		{offerDouble("psm3", "eth0"), offerDouble("tcp", "eth0"), "tcp", true},
		{offerDouble("psm3", "eth0"), offerDouble("shm", ""), "psm3", true},
		{offerDouble("psm3", "irdma0"), offerDouble("tcp", "eth0"), "psm3", false},
		{offerDouble("psm3", "autoselect_one:irdma0;irdma1"), offerDouble("tcp", "eth0"), "psm3", false},
		{offerDouble("verbs;ofi_rxm", "irdma0"), offerDouble("cxi", "cxi0"), "cxi", false},
	} {
		infos := []*Info{c.first, c.second}
		Query{}.rank(infos)
		if infos[0].Provider != c.best || infos[0].Quirks.Software != c.software {
			t.Errorf("of %s on %s and %s, the best is %+v", c.first.Provider, c.first.Device, c.second.Provider, infos[0])
		}
	}
}

func TestOpxIsToldItsAdapter(t *testing.T) {
	const variable = "FI_OPX_HFI_SELECT"
	for _, c := range []struct {
		provider, domain, own, want string
		named, refused              bool
	}{
		{provider: "opx", want: "1"},
		{provider: "opx", named: true, want: "1"},
		{provider: "opx", own: "fixed:1", named: true, want: "fixed:1"},
		{provider: "opx", own: "0", named: true, want: "0", refused: true},
		{provider: "opx", own: "numa:0:0", want: "numa:0:0"},
		{provider: "opx", domain: "ib0", want: "0"},
		{provider: "opx", domain: "ib12", own: "12", named: true, want: "12"},
		{provider: "opx", domain: "hfi1", named: true},
		{provider: "verbs", named: true},
	} {
		t.Setenv(variable, c.own)
		if c.own == "" {
			must(0, os.Unsetenv(variable))
		}
		err := offerDouble(c.provider, cmp.Or(c.domain, "hfi1_1")).SelectAdapter(c.named)
		if got := os.Getenv(variable); got != c.want || (err != nil) != c.refused {
			t.Errorf("%+v: got %q, %v", c, got, err)
		}
	}
}

// Any other provider might accept the mode, and then take receives for the writes of a latency step.
func TestOnlyEfaDirectIsOfferedRxCQData(t *testing.T) {
	const rxCQData = 1 << 56
	for provider, want := range map[string]bool{"efa-direct": true, "EFA-direct": true, "efa": false, "verbs": false, "": false} {
		hints := newInfo(Query{Provider: provider, Caps: RMA}.hints())
		if offered := hints.raw.mode&rxCQData != 0; offered != want {
			t.Errorf("%q: offered is %t", provider, offered)
		}
	}
	if q := quirksOf("efa-direct", ""); !q.NoWriteData && !q.NoInjectWriteData {
		t.Error("efa-direct would be sent writes with remote CQ data")
	}
}

func TestOnlyOpxOpensItsEndpointsInTurn(t *testing.T) {
	var held []string
	for _, provider := range []string{"opx", "cxi", "opx"} {
		release := offerDouble(provider, "").Quirks.guardEndpoints()
		if endpointState.TryLock() {
			endpointState.Unlock()
		} else {
			held = append(held, provider)
		}
		release()
	}
	if !slices.Equal(held, []string{"opx", "opx"}) {
		t.Errorf("the lock was held for %v", held)
	}
}
