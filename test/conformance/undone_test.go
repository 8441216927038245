//go:build slow

package conformance

import (
	"path/filepath"
	"testing"

	"fabt/internal/result"
	"fabt/test/transfer/rig"
)

// undone lists fixes of ofiwg/libfabric, each with a step that fails on 2.6.0 without it.
var undone = []struct{ commit, provider, step string }{
	{"1ab44bfad", "udp;ofi_rxd", "atomic/sums/fetch"},
	{"a80b72472", "shm", "counter/flood/write"},
	{"86ae6d745", "tcp", "connect/server-gives-up"},
	{"f9db85172", "tcp", "halfway/tagged/receive"},
	{"d190bad0f", "shm", "other-protocol/completion/peek/discard"},
	{"59f419ba4", "tcp", "threads/share/register"},
	{"9d5a90d24", "tcp", "av/lookup-absent"},
	{"6db9ee1ca", "tcp;ofi_rxm", "progress/tagged/target"},
	{"37eb3f551", "udp;ofi_rxd", "datagram/full-cq"},
}

// FABT_UNDONE has a folder for each commit, with a libfabric 2.6.0 that lacks it, and the folder "none" with one that is whole.
func TestEachUndoneFixIsCaught(t *testing.T) {
	folders := rig.PeerDir(t, "FABT_UNDONE")
	whole := release{folder: filepath.Join(folders, "none")}
	for _, fix := range undone {
		t.Run(fix.commit, func(t *testing.T) {
			broken := release{folder: filepath.Join(folders, fix.commit)}
			good, doc := whole.suite(t, fix.provider, "--only", fix.step).Steps[0], broken.suite(t, fix.provider, "--only", fix.step)
			bad := doc.Steps[0]
			t.Log(bad.Cause, bad.Detail)
			if good.Result != result.OK || bad.Result != result.Fail {
				t.Fatalf("%s is %s with the fix (%s), and %s without", fix.step, good.Result, good.Detail, bad.Result)
			}
			program := reproduce(t, doc, fix.step)
			if whole.shows(t, program) || !broken.shows(t, program) {
				t.Error("the C disagrees")
			}
		})
	}
}
