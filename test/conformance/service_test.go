//go:build slow

package conformance

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"fabt/internal/result"
	"fabt/test/transfer/rig"
)

func TestShmsBugsWithClientsThatDieShowOnlyWhereTheyAre(t *testing.T) {
	program := compile(t, "../reproducers/*.c")
	for _, r := range releases(t) {
		for name, bad := range map[string]string{
			"return_under_same_name": "1.17 1.22 2.6",
			"send_behind_dead_peer":  "1.17 1.22 2.0 2.1 2.3 2.4",
			"sender_dies_in_send":    "1.17 1.22 2.0 2.1 2.3 2.4 2.6",
		} {
			t.Run(r.Libfabric+"/"+name, func(t *testing.T) {
				t.Parallel()
				has := slices.Contains(strings.Fields(bad), r.Libfabric)
				if r.shows(t, program, "shm", name) != has {
					t.Errorf("the reproducer disagrees; the release has the bug: %t", has)
				}
			})
		}
	}
}

// The service meets this bug only by chance. Before 2.0, other races disturb its reproducer.
func TestShmDeadlocksOnAnInsertionBesideANewClient(t *testing.T) {
	t.Parallel()
	program := compile(t, "../reproducers/*.c")
	for _, r := range releases(t) {
		if r.Libfabric < "2.0" {
			continue
		}
		has, shows := r.Libfabric >= "2.5", func() bool { return r.shows(t, program, "shm", "insert_while_clients_arrive") }
		if has && !within(5, shows) || !has && shows() {
			t.Errorf("libfabric %s: the reproducer disagrees; the release has the bug: %t", r.Libfabric, has)
		}
	}
}

func TestTheServiceCatchesShmsDeadlock(t *testing.T) {
	installed := releases(t)
	at := slices.IndexFunc(installed, func(r release) bool { return r.Libfabric == "2.6" })
	if at < 0 {
		t.Skip("libfabric 2.6 is not installed")
	}
	// Now and then one of shm's other bugs stops the server before any client can return.
	caught := within(5, func() bool {
		out, err := rig.Command(t, installed[at].env(), filepath.Join(rig.PeerDir(t, "FABT_BIN"), "fabtrun"), "--suite", "service",
			"--only", "service/requests", "--only", "service/return", "--provider", "shm", "--iface", "lo", "--stall-timeout", "3", "--expect", "known", "--format", "json", "--dir", t.TempDir()).Output()
		var doc result.Document
		if err != nil || json.Unmarshal(out, &doc) != nil || len(doc.Steps) != 2 || doc.Steps[1].Result != result.XFail {
			t.Fatalf("%v\n%s", err, out)
		}
		step := doc.Steps[1]
		t.Logf("%s: %s", step.Cause, step.Detail)
		return step.Cause == result.Hang && strings.Contains(step.Detail, "after a client returned under its old name")
	})
	if !caught {
		t.Error("no hang was put down to the client that returned")
	}
}

// within reports whether a race goes the wanted way in one of so many tries.
func within(tries int, wanted func() bool) bool {
	for range tries {
		if wanted() {
			return true
		}
	}
	return false
}
