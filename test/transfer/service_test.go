package transfer

import (
	"fmt"
	"regexp"
	"syscall"
	"testing"

	"fabt/internal/result"
)

func TestAServiceAnswersEveryRequest(t *testing.T) {
	type load struct {
		provider, flags string
		// bulk is how many RMA operations each request takes.
		bulk int64
	}
	each(t, map[string]load{
		"no bulk data":    {"shm", "--bytes 2M", 0},
		"writes":          {"tcp", "--op write --size 100001 --bytes 2M", 1},
		"reads":           {"tcp", "--op read --size 1 --bytes 100k --depth 64", 1},
		"both, in memory": {"shm", "--size 5000 --bytes 2M", 1},
	}, func(t *testing.T, _ string, c load) {
		get, put := programs.On(c.provider).Pair(t, "--service -n 3", "--service -k 3 "+c.flags)
		served, called := get.MustPass(t).Stats.Service, put.MustPass(t).Stats.Service
		if served.Clients != 3 || served.Requests == 0 || served.Requests != called.Requests || get.Bytes != put.Bytes || get.Stats.Operations != c.bulk*served.Requests {
			t.Errorf("fabtget: %+v\nfabtput: %+v", get.Outcome, put.Outcome)
		}
		if called.FirstReply <= 0 || put.Stats.Latency.RoundTrips != called.Requests || get.Stats.OpsPerSecond <= 0 {
			t.Errorf("a figure is missing from %+v or %+v", get.Stats, put.Stats)
		}
	})
}

func TestAServiceRecordsWhereItRan(t *testing.T) {
	t.Parallel()
	cpu := firstAllowedCPU(t)
	get, put := programs.On("shm").Pair(t, fmt.Sprintf("--service -p %d-%[1]d", cpu), "--service --bytes 1k")
	pinned, free := get.MustPass(t).Stats.Placement, put.MustPass(t).Stats.Placement
	if pinned.By != result.ByCaller || pinned.CPUs != fmt.Sprint(cpu) || len(pinned.NUMANodes) != 1 || free.CPUs == "" || len(free.NUMANodes) != 1 {
		t.Errorf("fabtget: %+v, fabtput: %+v", pinned, free)
	}
}

func TestAServiceOutlivesAClientThatReturns(t *testing.T) {
	t.Parallel()
	get, address := programs.Get(t, "--service -n 2")
	victim := programs.Put(t, "--service -k 2 -c --seed 7 --size 16k", address)
	victim.AwaitFlowing()
	victim.Signal(syscall.SIGKILL)
	victim.Wait()
	programs.Put(t, "--service --returning --seed 8", address).Wait().MustFail(t, result.Setup, "has not met client 0 of seed 8")
	put := programs.Put(t, "--service -k 2 --returning --seed 7 --size 16k --bytes 1M", address).Wait().MustPass(t)
	served := get.Wait().MustPass(t).Stats.Service
	if served.Lost != 2 || served.Returned != 2 || served.Requests-served.LostRequests != put.Stats.Service.Requests {
		t.Errorf("fabtget: %+v\nfabtput: %+v", served, put.Stats.Service)
	}
}

func TestPlantedFaultsAreCaughtInAService(t *testing.T) {
	type catch struct {
		plant, op string
		// byGet is true if fabtget is the one to notice.
		byGet bool
		cause result.Cause
		text  string
	}
	const mismatch = `^request \d+ in slot \d of client 0 of seed \d+: wrong data at offset \d+ of its `
	catches := map[string]catch{}
	for _, c := range []catch{
		{"flip-request", "write", true, result.Corrupt, mismatch + "body"},
		{"flip-header", "write", true, result.Corrupt, "wrong checksum"},
		{"flip-reply", "write", false, result.Corrupt, mismatch + "reply"},
		{"drop-reply", "write", false, result.PeerLost, "got no reply"},
		{"double-reply", "write", false, result.Violation, "answered twice"},
		{"double-request", "write", true, result.Violation, "arrived twice"},
	} {
		catches[c.plant] = c
	}
	for _, op := range []string{"write", "read"} {
		for _, c := range []catch{
			{"flip-byte", op, op == "read", result.Corrupt, mismatch + "bulk data"},
			{"drop-write", op, op == "read", result.Corrupt, mismatch + "bulk data"},
			{"repeat-block", op, op == "read", result.Corrupt, mismatch + "bulk data"},
			{"stale-buffer", op, op == "read", result.Corrupt, mismatch + "bulk data"},
			{"early-completion", op, op == "read", result.Corrupt, mismatch + "bulk data"},
			{"overrun", op, op == "read", result.Corrupt, "guard bytes after"},
			{"double-completion", op, true, result.Violation, "second completion"},
			{"lose-completion", op, true, result.Hang, "did not complete"},
		} {
			catches[c.plant+", "+op] = c
		}
	}
	each(t, catches, func(t *testing.T, _ string, c catch) {
		planted, flags := faulty.On("shm").With("FABT_PLANT="+c.plant), "--service "
		if c.cause == result.Hang || c.cause == result.PeerLost {
			flags += "--stall-timeout 3 "
		}
		other, address := planted.Get(t, flags)
		catcher := planted.Put(t, flags+"--size 4k --duration 1m --op "+c.op, address)
		if c.byGet {
			other, catcher = catcher, other
		}
		r := catcher.Wait().MustFail(t, c.cause, "")
		if !regexp.MustCompile(c.text).MatchString(r.Detail) || !r.Released {
			t.Errorf("got %+v", r.Outcome)
		}
		_ = other.Process.Signal(syscall.SIGTERM) // it may have ended
		if r := other.Wait(); r.Result == result.OK {
			t.Errorf("the other side passed: %+v", r.Outcome)
		}
	})
}

func TestAServiceThatBreaksDownSaysSo(t *testing.T) {
	each(t, map[string]result.Finding{
		"leak":       {Cause: result.Leak, Detail: "never closed"},
		"stuck-call": {Cause: result.Hang, Detail: "did not return"},
	}, func(t *testing.T, plant string, want result.Finding) {
		get, address := faulty.On("shm").With("FABT_PLANT="+plant).Get(t, "--service --stall-timeout 3")
		programs.On("shm").Put(t, "--service --op write --size 4k --bytes 1M", address)
		get.Wait().MustFail(t, want.Cause, want.Detail)
	})
}

func TestAServicesMemoryGrowsInALine(t *testing.T) {
	const clients = 64
	each(t, map[string]string{"healthy": "", "hoarding": "hoard"}, func(t *testing.T, _, plant string) {
		get, put := faulty.On("shm").With("FABT_PLANT="+plant).Pair(t, fmt.Sprint("--service -n ", clients), fmt.Sprint("--service --bytes 1k -k ", clients))
		put.MustPass(t)
		if plant != "" {
			get.MustFail(t, result.Leak, "memory grew faster than the clients")
			return
		}
		served := get.MustPass(t).Stats.Service
		if served.MemoryPerClient <= 0 || len(served.Memory) != 5 || served.Memory[4].Clients != clients {
			t.Errorf("got %+v", served)
		}
	})
}
