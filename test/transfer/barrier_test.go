package transfer

import (
	"fmt"
	"math"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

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

func TestTogetherWaitsForTheLastSessionAndNoLonger(t *testing.T) {
	each(t, map[string]string{"write": "", "read": "", "send": "", "tagged": "--bidirectional"}, func(t *testing.T, op, more string) {
		// The wait would outlast the test, if only its limit ended it.
		get, address := programs.Get(t, "-n 2 --together --stall-timeout 1h")
		flags := "-n 2 -k 1 --stall-timeout 1h --size 4k --bytes 100000 --op " + op + " " + more
		first, second := programs.Put(t, flags, address), programs.Put(t, flags, address)
		for _, p := range []*rig.Process{first, second, get} {
			p.Wait().MustPass(t)
		}
	})
}

func TestTogetherLeavesTheWaitOutAndEndsItBeforeAStall(t *testing.T) {
	each(t, map[string]string{"spinning": "", "sleeping": "-w"}, func(t *testing.T, _, mode string) {
		get, address := programs.Get(t, "-n 2 --together --stall-timeout 8 "+mode)
		began := time.Now()
		for range 2 {
			programs.Put(t, "-n 2 -k 1 --stall-timeout 8 --bytes 1k", address).Wait().MustPass(t)
		}
		r := get.Wait().MustPass(t)
		if took := time.Since(began).Seconds(); took-r.TransferSeconds < 2 {
			t.Errorf("fabtget counted %.2f s of %.2f, although the first session had to wait for 2", r.TransferSeconds, took)
		}
	})
}
