//go:build slow

package conformance

import "testing"

// A soak meets this bug only by chance, so its reproducer alone keeps the entry true.
func TestRxdLosesAMessageFromAReusedAddress(t *testing.T) {
	shows := buildReproducers(t)
	for _, r := range releases(t) {
		for provider, bad := range map[string]bool{"udp;ofi_rxd": true, "tcp;ofi_rxm": false} {
			if shows(t, r, provider, "send_from_reused_address") != bad {
				t.Errorf("%s of libfabric %s: the reproducer disagrees; it has the bug: %t", provider, r.Libfabric, bad)
			}
		}
	}
}
