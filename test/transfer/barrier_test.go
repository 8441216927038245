package transfer

import (
	"fmt"
	"math"
	"os"
	"strings"
	"syscall"
	"testing"

	"fabt/internal/result"
	"fabt/test/transfer/rig"
)

// atBarrier starts fabtput, and returns it ready, with the pipe that releases it.
func atBarrier(t *testing.T, flags, address string) (*rig.Process, *os.File) {
	t.Helper()
	in, release, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = in.Close(), release.Close() })
	r := programs
	r.Stdin = in
	put := r.Put(t, "--barrier "+flags, address)
	put.AwaitReady()
	return put, release
}

func TestClientsStartFromABarrierAndEachHasAShare(t *testing.T) {
	t.Parallel()
	get, address := programs.Get(t, "-n 3")
	byLine, line := atBarrier(t, "-n 3 -k 2 --seed 1 --size 4k --bytes 1000000", address)
	byEnd, end := atBarrier(t, "-n 3 -k 1 --seed 2 --size 4k --bytes 3000000 --op read", address)
	must(fmt.Fprintln(line))
	must(0, end.Close())
	for _, put := range []*rig.Process{byLine, byEnd} {
		if r := put.Wait().MustPass(t); r.Shares != nil || !strings.Contains(r.Stderr, "waiting for a line") {
			t.Errorf("got %+v", r)
		}
	}
	r := get.Wait().MustPass(t)
	if len(r.Shares) != 2 {
		t.Fatalf("got %+v", r.Shares)
	}
	a, b := r.Shares[0], r.Shares[1]
	if a.Seed != 1 || a.Bytes != 2e6 || b.Seed != 2 || b.Bytes != 3e6 || !(math.Abs((a.BytesPerSecond+b.BytesPerSecond)/r.Stats.BytesPerSecond-1) < 1e-9) {
		t.Errorf("got %+v of %v", r.Shares, r.Stats.BytesPerSecond)
	}
}

func TestAClientThatIsNeverReleasedNeverJoins(t *testing.T) {
	t.Parallel()
	get, address := programs.Get(t, "")
	// The join timeout outlasts the shortest hang.
	late, _ := atBarrier(t, "--stall-timeout 0.2 --join-timeout 2.5", address)
	signalled, _ := atBarrier(t, "", address)
	signalled.Signal(syscall.SIGTERM)
	for cause, put := range map[result.Cause]*rig.Process{result.Timeout: late, result.Cancelled: signalled} {
		if r := put.Wait(); r.Status != 1 || r.Cause != cause || !r.Released || r.Sessions != (result.Sessions{}) {
			t.Errorf("want %s, got %+v", cause, r)
		}
	}
	// The server's one place is still free.
	programs.Put(t, "--bytes 1k", address).Wait().MustPass(t)
	get.Wait().MustPass(t)
}
