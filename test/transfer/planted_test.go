package transfer

import (
	"regexp"
	"syscall"
	"testing"

	"fabt/internal/outcome"
)

func TestPlantedFaultsAreCaught(t *testing.T) {
	type catch struct {
		plant, flags string
		// byGet is true if fabtget is the one to notice.
		byGet bool
		cause outcome.Cause
		text  string
	}
	const mismatch = `^session 0: wrong data at offset \d+: expected( ..)+, actual( ..)+$`
	each(t, map[string]catch{
		"flipped byte":       {"flip-byte", "", true, outcome.Corrupt, `^session 0: wrong data at offset 78: expected`},
		"flipped byte, read": {"flip-byte", "--op read --size 1M", true, outcome.Corrupt, mismatch},
		"dropped write":      {"drop-write", "", true, outcome.Corrupt, mismatch},
		"repeated block":     {"repeat-block", "--size 64k -g", true, outcome.Corrupt, mismatch},
		"stale buffer":       {"stale-buffer", "--size 4k", true, outcome.Corrupt, mismatch},
		"overrun":            {"overrun", "", true, outcome.Corrupt, "guard bytes after"},
		"early completion":   {"early-completion", "", true, outcome.Corrupt, mismatch},
		"doubled completion": {"double-completion", "", false, outcome.Violation, "second completion"},
		"lost completion":    {"lose-completion", "-w --stall-timeout 3", false, outcome.Hang, "1 operations pending"},
	}, func(t *testing.T, _ string, c catch) {
		other, catcher := faulty.With("FABT_PLANT="+c.plant).Pair(t, "", c.flags)
		if c.byGet {
			other, catcher = catcher, other
		}
		other.MustFail(t, outcome.PeerLost, "")
		if r := catcher.MustFail(t, c.cause, ""); !regexp.MustCompile(c.text).MatchString(r.Detail) || !r.Released {
			t.Errorf("got %+v", r.Outcome)
		}
	})
}

// fabtrun stops one side as soon as the other has exited.
func TestASignalDoesNotHideAnEarlierFailure(t *testing.T) {
	t.Parallel()
	get, address := programs.On("shm").Get(t, "")
	faulty.On("shm").With("FABT_PLANT=flip-byte").Put(t, "", address).Wait().MustFail(t, outcome.PeerLost, "")
	get.Signal(syscall.SIGTERM)
	get.Wait().MustFail(t, outcome.Corrupt, "wrong data")
}

func TestAPlantedLeakIsCaught(t *testing.T) {
	t.Parallel()
	get, put := faulty.With("FABT_PLANT=leak").Pair(t, "", "--bytes 1000")
	if get.MustFail(t, outcome.Leak, "never closed").Released || put.MustFail(t, outcome.Leak, "never closed").Released {
		t.Error("a leaking process claims to have released everything")
	}
}

func TestAnOrdinaryBuildPlantsNothing(t *testing.T) {
	t.Parallel()
	modes["classic"].run(t, programs.With("FABT_PLANT=flip-byte"))
}

func TestACallThatNeverReturns(t *testing.T) {
	each(t, map[string]bool{"is a hang": false, "does not outlast a signal": true}, func(t *testing.T, _ string, signal bool) {
		_, address := programs.Get(t, "-w")
		stuck := faulty.With("FABT_PLANT=stuck-call")
		if !signal {
			stuck.Put(t, "--stall-timeout 2", address).Wait().MustFail(t, outcome.Hang, "did not return")
			return
		}
		put := stuck.Put(t, "--depth 1 --stall-timeout 1h", address)
		put.AwaitFlowing()
		put.Signal(syscall.SIGTERM)
		put.Wait().MustFail(t, outcome.Cancelled, "SIGTERM")
	})
}

// No provider here needs FI_MR_ENDPOINT, so a test double enforces it.
func TestADoubleThatNeedsMREndpoint(t *testing.T) {
	each(t, map[string]mode{"write": modes["classic"], "reregistered read": modes["reregister"]},
		func(t *testing.T, _ string, m mode) { m.run(t, faulty.With("FABT_PLANT=mr-endpoint")) })
}

func TestTheDoubleCatchesUnboundRegions(t *testing.T) {
	t.Parallel()
	get, _ := faulty.With("FABT_PLANT=mr-endpoint-unannounced").Get(t, "-c")
	get.Signal(syscall.SIGINT)
	get.Wait().MustFail(t, outcome.Leak, "fi_close(mr)")
}
