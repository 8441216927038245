package conform

import (
	"errors"
	"net/netip"
	"os"
	"slices"
	"testing"

	"fabt/internal/fabric"
	"fabt/internal/result"
)

// cxiDomain is a double for cxi, which opens no domain with a monitor but no cache,
// and lets any access through while a cache is on.
func cxiDomain() (opens, checksAccess bool) {
	_, monitor := os.LookupEnv("FI_MR_CACHE_MONITOR")
	cache := os.Getenv("FI_MR_CACHE_MAX_COUNT") != "0"
	return cache || !monitor, !cache && os.Getenv("FI_CXI_PROV_KEY_CACHE") == "0"
}

func TestOnlyInvalidAccessesRunWithoutCaches(t *testing.T) {
	for _, name := range append(cacheSwitches, cacheMonitor) {
		t.Setenv(name, "1")
	}
	t.Setenv(cacheMonitor, "disabled")
	for _, name := range []string{"register/remap/write", "register/closed-key/write"} {
		config := configFor(name)
		address, served := serving(t.Context(), t, config)
		outcomes := []result.Outcome{Direct(t.Context(), config, address), <-served}
		opens, checks := cxiDomain()
		if !opens || checks != (name == "register/closed-key/write") {
			t.Errorf("%s: the domain opens: %t; it checks accesses: %t", name, opens, checks)
		}
		for _, o := range outcomes {
			_, removed := o.Changed[cacheMonitor]
			if o.Result != result.OK || checks && (!removed || o.Changed["FI_CXI_PROV_KEY_CACHE"] != "0") {
				t.Errorf("%s: got %+v", name, o)
			}
		}
	}
}

func TestDiscoveryTakesAProviderWithAnyClass(t *testing.T) {
	for _, offered := range []uint64{allClasses, fabric.Tagged, fabric.Msg | fabric.RMA, 0} {
		info, lacks, err := discover(func(caps uint64) ([]*fabric.Info, error) {
			if caps&^offered != 0 {
				return nil, errors.New("none")
			}
			return []*fabric.Info{{Provider: "double"}}, nil
		})
		if (err != nil) != (offered == 0) || err == nil && (info == nil || lacks != allClasses&^offered) {
			t.Errorf("offering %#x: got %v, %#x, %v", offered, info, lacks, err)
		}
	}
}

func TestTheSideChannelTakesALinkThatLeadsOut(t *testing.T) {
	ip := netip.MustParseAddr
	links := []link{{"lo", ip("127.0.0.1"), false}, {"docker0", ip("192.0.2.1"), true}, {"eth0", ip("192.0.2.2"), false}, {"eth1", ip("192.0.2.3"), false}}
	for _, c := range []struct{ iface, own, want string }{
		{"cxi0", "192.0.2.3", "192.0.2.3"},
		{"cxi0", "127.0.0.1", "192.0.2.2"},
		{"docker0", "192.0.2.3", "192.0.2.1"},
		{"lo", "192.0.2.3", "127.0.0.1"},
	} {
		got, err := bestIP(slices.Clone(links), c.iface, func() []netip.Addr { return []netip.Addr{ip(c.own)} })
		if err != nil || got != ip(c.want) {
			t.Errorf("%+v: got %v, %v", c, got, err)
		}
	}
}
