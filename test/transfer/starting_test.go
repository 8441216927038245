package transfer

import (
	"fmt"
	"testing"

	"golang.org/x/sys/unix"

	"fabt/test/transfer/rig"
)

// Each session takes a second to open, and one worker opens them all.
func TestSessionsThatStartSlowlyAreNoStall(t *testing.T) {
	cpu := firstAllowedCPU(t)
	flags := fmt.Sprintf("-n 6 -w -p %d-%[1]d --stall-timeout 4", cpu)
	slow := faulty.With("FABT_PLANT=slow-open")
	each(t, map[string]bool{"in fabtget": true, "in fabtput": false}, func(t *testing.T, _ string, inGet bool) {
		server, client := programs, slow
		if inGet {
			server, client = slow, programs
		}
		get, address := server.Get(t, flags)
		put := client.Put(t, flags+" --bytes 100000", address)
		map[bool]*rig.Process{true: get, false: put}[inGet].AwaitAdvances(6)
		put.Wait().MustPass(t)
		get.Wait().MustPass(t)
	})
}

func firstAllowedCPU(t *testing.T) int {
	t.Helper()
	var allowed unix.CPUSet
	if err := unix.SchedGetaffinity(0, &allowed); err != nil {
		t.Fatal(err)
	}
	cpu := 0
	for !allowed.IsSet(cpu) {
		cpu++
	}
	return cpu
}
