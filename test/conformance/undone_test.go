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

	// Drawn at random, and the cases were then tuned to them.
	{"47e04dcbf", "tcp;ofi_rxm", "address/insert/unexpected-queued/msg/minimal"},
	{"5933367e8", "tcp", "completion/source/not-requested"},
	{"a0e431f3a", "udp;ofi_rxd", "exhaust/transmit/msg"},
	{"f28bb8379", "tcp", "threads/share/register"},
	{"9057c4c95", "tcp", "wait/idle/after-traffic"},
	{"9024dab3d", "tcp", "cancel/multi-recv/flag-multi-recv"},
	{"6e4d0a69f", "tcp", "completion/release/two-senders"},
	{"9a969ad03", "shm", "cancel/msg/once"},
	{"21a8d97bb", "shm", "atomic/fetch/integer"},
	{"4443df53e", "shm", "life/early/cq-read"},

	// Those of it that cases were then written for.
	{"c7956e4cc", "tcp", "life/whole/completion"},
	{"c48216288", "tcp", "connect/ended/receive"},
	{"1bf7b5735", "tcp;ofi_rxm", "other-protocol/overtake/last"},
	{"036e2dd55", "shm", "getinfo/every/mode-bits"},
	{"a6d9043b1", "tcp", "getinfo/every/domain-reach"},
	{"81c0b7a54", "tcp;ofi_rxm", "other-protocol/register/local/local-mode/whole-region"},

	// The sample of the manual's "Recall".
	{"f077d787d", "tcp;ofi_rxm", "completion/msg/target/flag-recv"},
	{"2b51e426a", "shm", "cancel/multi-recv/flag-multi-recv"},
	{"5eff15c1e", "shm", "option/set/min-multi-recv/before-enable"},
	{"3a912d077", "tcp;ofi_rxm", "completion/msg/target/flag-msg"},
	{"95a7e8489", "tcp;ofi_rxm", "option/set/min-multi-recv/before-enable"},

	// Those of it that cases were then written for.
	{"0a89e1c9b", "tcp;ofi_rxm", "short-queues/match/behind"},
	{"f58b7b3aa", "tcp", "av/several/completion"},
	{"0fb02def3", "shm", "life/taken/default"}, // without its retry; an error from fi_enable would pass
	{"fff996a3e", "shm", "exhaust/mixed/fetch"},
	{"442fa8991", "shm", "peer/churn/closed-first"},
}

// FABT_UNDONE has COMMIT/lib for each commit, with a libfabric 2.6.0 that lacks it, and base/lib with one that is whole.
func TestEachUndoneFixIsCaught(t *testing.T) {
	folders := rig.PeerDir(t, "FABT_UNDONE")
	whole := release{folder: filepath.Join(folders, "base", "lib")}
	for _, fix := range undone {
		t.Run(fix.commit, func(t *testing.T) {
			broken := release{folder: filepath.Join(folders, fix.commit, "lib")}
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
