//go:build bench

package bench

import (
	"errors"
	"fmt"
	"os"
	"testing"
	"time"

	"fabt/internal/result"
)

// timed measures the seconds from the first program's start to the last one's exit.
func timed(run func()) func() float64 {
	return func() float64 {
		start := time.Now()
		run()
		return time.Since(start).Seconds()
	}
}

func TestClassic(t *testing.T) {
	var c func() float64
	if os.Getenv("FABT_FABTSUITE_DIR") != "" {
		c = timed(func() {
			get, address := programs.CGet(t, "")
			if err := errors.Join(programs.C(t, "fabtput", address).Run(), get.Wait()); err != nil {
				t.Fatal("the C programs failed: ", err)
			}
		})
	}
	f := interleave(c, timed(func() { pair(t, "tcp", "", "") }), timed(func() { pair(t, "shm", "", "") }))
	compare("tcp classic, s: the C programs / ours", f[0], f[1], atLeast(5))
	state("shm classic, s", f[2], atMost(0.12))
}

func TestSessions(t *testing.T) {
	perSession := func(n int) func() float64 {
		flags := fmt.Sprint("-n ", n)
		return func() float64 { return timed(func() { pair(t, "tcp", flags, flags) })() / float64(n) }
	}
	f := interleave(perSession(64), perSession(4))
	compare("tcp classic, s per session: 64 / 4", f[0], f[1], atMost(1.3))
}

func peak(get, put result.Stats) float64 { return float64(max(get.PeakMemory, put.PeakMemory)) / 1e6 }

func TestFootprint(t *testing.T) {
	f := interleave(func() float64 {
		get, put := pair(t, "tcp", "", "")
		return peak(get.Stats, put.Stats)
	}, func() float64 {
		r := programs.Start(t, "fabtget", "-w --join-timeout 3").Wait().MustFail(t, result.Timeout, "joined")
		return 100 * r.Stats.CPUSeconds / 3
	})
	state("tcp classic, peak MB resident", f[0], atMost(60))
	state("idle fabtget -w, % of a core with its start-up", f[1], atMost(2))
}

func TestTenTimesTheBytes(t *testing.T) {
	memory := map[string]figure{}
	seconds := func(bytes string) func() float64 {
		return func() float64 {
			get, put := pair(t, "tcp", "", "--size 1M --bytes "+bytes)
			memory[bytes] = figure{peak(get.Stats, put.Stats)}
			return put.TransferSeconds
		}
	}
	f := interleave(seconds("5GiB"), seconds("512MiB"))
	compare("tcp 1 MiB, s: 5 GiB / 512 MiB", f[0], f[1], atMost(11))
	compare("tcp 1 MiB, peak MB: 5 GiB / 512 MiB", memory["5GiB"], memory["512MiB"], atMost(1.1))
}
