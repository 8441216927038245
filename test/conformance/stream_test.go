//go:build slow

package conformance

import "testing"

// perf meets this bug only by chance, so its reproducer alone keeps the entry true.
func TestSocketsStopsAtASplitHeader(t *testing.T) {
	t.Parallel()
	program, installed := compile(t, "../reproducers/*.c"), releases(t)
	r := installed[len(installed)-1]
	if r.shows(t, program, "tcp;ofi_rxm", "stream_stops_at_split_header") {
		t.Errorf("libfabric %s: the reproducer accuses tcp, which reads what has come", r.Libfabric)
	}
	if !r.shows(t, program, "sockets", "stream_stops_at_split_header") {
		t.Skip("the window of TCP never closed inside a header, so the bug could not show")
	}
}
