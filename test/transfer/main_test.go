// Package transfer tests fabtget and fabtput as real processes over real libfabric.
package transfer

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"testing"

	// The tests run this code in other processes, which the test cache cannot see.
	_ "fabt/internal/engine/cli"
	"fabt/test/transfer/rig"
)

// programs is the ordinary build, and faulty the one that can plant faults.
var programs, faulty rig.Rig

func TestMain(m *testing.M) {
	var plainErr, faultyErr error
	programs, plainErr = rig.Build("transfer", rig.Race())
	faulty, faultyErr = rig.Build("transfer-faults", rig.Race(), "-tags=faults")
	// The tests mostly wait, for libraries to load and for timeouts.
	if err := errors.Join(plainErr, faultyErr, flag.Set("test.parallel", "4")); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(m.Run())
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
