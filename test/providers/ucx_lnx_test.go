//go:build slow

package providers

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"fabt/internal/result"
	"fabt/test/transfer/rig"
)

// Unless a device is named, ucx offers itself only on NVIDIA's.
func useUcx(t *testing.T, transport string) {
	t.Setenv("FI_UCX_DEVICES", "lo")
	t.Setenv("UCX_TLS", transport)
}

func useLnx(t *testing.T) { t.Setenv("FI_LNX_PROV_LINKS", "shm+tcp;ofi_rxm:lo") }

// runSuite returns the steps of a run that expects the known bugs, and its output if it did not pass.
func runSuite(t *testing.T, provider, suite string, flags ...string) (steps []result.Step, failure string) {
	t.Helper()
	report := filepath.Join(t.TempDir(), "report.json")
	cmd := isolated(t, provider, filepath.Join(rig.PeerDir(t, "FABT_BIN"), "fabtrun"), "--provider", provider, "--suite", suite,
		"--libfabric", rig.PeerDir(t, "FABT_FULL_LIBFABRIC"), "--expect", "known", "--dir", t.TempDir(), "--output", report)
	cmd.Args = append(cmd.Args, flags...)
	out, err := cmd.CombinedOutput()
	if err != nil {
		failure = string(out)
	}
	var document result.Document
	data, err := os.ReadFile(report)
	if err != nil || json.Unmarshal(data, &document) != nil || len(document.Steps) == 0 {
		t.Fatalf("no steps: %v\n%s", err, out)
	}
	return document.Steps, failure
}

func TestUcxFailsOnlyByItsKnownBugs(t *testing.T) {
	for _, transport := range []string{"tcp", "sm"} {
		for _, suite := range []string{"classic", "sessions", "perf", "faults"} {
			t.Run(transport+"/"+suite, func(t *testing.T) {
				useUcx(t, transport)
				steps, failure := runSuite(t, "ucx", suite)
				if failure != "" {
					t.Fatal(failure)
				}
				mustSkipOnlyWaiting(t, steps)
			})
		}
	}
}

// It leaves out the crowd.
func TestUcxServesButForItsKnownBugs(t *testing.T) {
	useUcx(t, "tcp")
	_, failure := runSuite(t, "ucx", "service", "--only", "service/[rwjd]*")
	if failure != "" {
		t.Fatal(failure)
	}
}

func mustSkipOnlyWaiting(t *testing.T, steps []result.Step) {
	t.Helper()
	for _, step := range steps {
		if step.Result == result.Skip && !strings.Contains(step.Name, "wait") {
			t.Errorf("%s was skipped: %s", step.Name, step.Detail)
		}
	}
}

func TestLnxSkipsWhatNeedsRMA(t *testing.T) {
	for _, suite := range []string{"classic", "sessions", "perf", "faults"} {
		t.Run(suite, func(t *testing.T) {
			useLnx(t)
			steps, failure := runSuite(t, "lnx", suite)
			if failure == "" {
				t.Error("a run that tested nothing passed")
			}
			for _, step := range steps {
				if step.Result != result.Skip || step.Cause != result.Unsupported {
					t.Errorf("%s: %s, %s: %s", step.Name, step.Result, step.Cause, step.Detail)
				}
			}
		})
	}
}

func TestLnxFailsOnlyByItsKnownBugs(t *testing.T) {
	useLnx(t)
	steps, failure := runSuite(t, "lnx", "testdata/tagged.yaml")
	if failure != "" {
		t.Fatal(failure)
	}
	mustSkipOnlyWaiting(t, steps)
}

func TestUcxsBugsShowWithoutFabt(t *testing.T) {
	useUcx(t, "tcp")
	mustReproduce(t, "ucx", "send_to_dead_peer", "read_from_dead_peer", "write_from_dead_peer")
}

func TestLnxsBugsShowWithoutFabt(t *testing.T) {
	useLnx(t)
	mustReproduce(t, "lnx", "cancel_tagged_receive", "scattered_tagged_receive")
}
