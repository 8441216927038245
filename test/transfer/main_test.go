// Package transfer tests fabtget and fabtput as real processes over real libfabric.
package transfer

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	// The tests run this code in other processes, which the test cache cannot see.
	_ "fabt/internal/engine/cli"
	"fabt/test/transfer/rig"
)

// programs is the ordinary build, and faulty the one that can plant faults.
var programs, faulty rig.Rig

func TestMain(m *testing.M) {
	status, err := run(m)
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		status = 1
	}
	os.Exit(status)
}

func run(m *testing.M) (int, error) {
	dir, err := os.MkdirTemp("", "fabt-transfer-")
	if err != nil {
		return 0, err
	}
	defer os.RemoveAll(dir) //nolint:errcheck // a temporary folder
	programs, err = rig.Build(filepath.Join(dir, "plain"), rig.Race())
	if err != nil {
		return 0, err
	}
	faulty, err = rig.Build(filepath.Join(dir, "faulty"), rig.Race(), "-tags=faults")
	if err != nil {
		return 0, err
	}
	// The tests mostly wait, for libraries to load and for timeouts.
	if err := flag.Set("test.parallel", "5"); err != nil {
		return 0, err
	}
	return m.Run(), nil
}

// each runs a parallel subtest for every entry.
func each[T any](t *testing.T, cases map[string]T, test func(t *testing.T, name string, c T)) {
	t.Parallel()
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, name, c)
		})
	}
}
