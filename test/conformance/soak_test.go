//go:build slow

package conformance

import "testing"

// A soak meets this bug only by chance, so its reproducer alone keeps the entry true.
func TestRxdLosesAMessageFromAReusedAddress(t *testing.T) {
	program := compile(t, "../reproducers/*.c")
	for _, r := range releases(t) {
		for provider, bad := range map[string]bool{"udp;ofi_rxd": true, "tcp;ofi_rxm": false} {
			if r.shows(t, program, provider, "send_from_reused_address") != bad {
				t.Errorf("%s of libfabric %s: the reproducer disagrees; it has the bug: %t", provider, r.Libfabric, bad)
			}
		}
	}
}

func TestShmKeepsARemovedPeerMappedInOneRelease(t *testing.T) {
	program := compile(t, "../reproducers/*.c")
	for _, r := range releases(t) {
		if r.Libfabric >= "2.0" && r.shows(t, program, "shm", "removed_peer_stays_mapped") != (r.Libfabric == "2.0") {
			t.Errorf("libfabric %s: the reproducer disagrees", r.Libfabric)
		}
	}
}
