package transfer

import (
	"regexp"
	"syscall"
	"testing"

	"fabt/internal/result"
)

func TestPlantedFaultsAreCaught(t *testing.T) {
	type catch struct {
		plant, flags string
		// byGet is true if fabtget is the one to notice.
		byGet bool
		cause result.Cause
		text  string
	}
	const mismatch = `^session 0: wrong data at offset \d+: expected( ..)+, actual( ..)+$`
	each(t, map[string]catch{
		"flipped byte":       {"flip-byte", "", true, result.Corrupt, `^session 0: wrong data at offset 78: expected`},
		"flipped byte, read": {"flip-byte", "--op read --size 1M", true, result.Corrupt, mismatch},
		"dropped write":      {"drop-write", "", true, result.Corrupt, mismatch},
		"repeated block":     {"repeat-block", "--size 64k -g", true, result.Corrupt, mismatch},
		"stale buffer":       {"stale-buffer", "--size 4k", true, result.Corrupt, mismatch},
		"overrun":            {"overrun", "", true, result.Corrupt, "guard bytes after"},
		"early completion":   {"early-completion", "", true, result.Corrupt, mismatch},
		"doubled completion": {"double-completion", "", false, result.Violation, "second completion"},
		"lost completion":    {"lose-completion", "-w --stall-timeout 3", false, result.Hang, "1 operations pending"},
	}, func(t *testing.T, _ string, c catch) {
		other, catcher := faulty.With("FABT_PLANT="+c.plant).Pair(t, "", c.flags)
		if c.byGet {
			other, catcher = catcher, other
		}
		other.MustFail(t, result.PeerLost, "")
		if r := catcher.MustFail(t, c.cause, ""); !regexp.MustCompile(c.text).MatchString(r.Detail) || !r.Released {
			t.Errorf("got %+v", r.Outcome)
		}
	})
}

// fabtrun stops one side as soon as the other has exited.
func TestASignalDoesNotHideAnEarlierFailure(t *testing.T) {
	t.Parallel()
	get, address := programs.On("shm").Get(t, "")
	faulty.On("shm").With("FABT_PLANT=flip-byte").Put(t, "", address).Wait().MustFail(t, result.PeerLost, "")
	get.Signal(syscall.SIGTERM)
	get.Wait().MustFail(t, result.Corrupt, "wrong data")
}

func TestAPlantedLeakIsCaught(t *testing.T) {
	each(t, map[string]string{"write": "", "send": "--op send", "tagged": "--op tagged"}, func(t *testing.T, _, op string) {
		get, put := faulty.With("FABT_PLANT=leak").Pair(t, "", "--bytes 1000 "+op)
		if get.MustFail(t, result.Leak, "never closed").Released || put.MustFail(t, result.Leak, "never closed").Released {
			t.Error("a leaking process claims to have released everything")
		}
	})
}

func TestAnOrdinaryBuildPlantsNothing(t *testing.T) {
	t.Parallel()
	modes["classic"].run(t, programs.With("FABT_PLANT=flip-byte"))
}

func TestACallThatNeverReturns(t *testing.T) {
	each(t, map[string]string{"in a write": "--op write", "in a send": "--op send", "in a tagged send": "--op tagged", "does not outlast a signal": ""}, func(t *testing.T, _, op string) {
		_, address := programs.Get(t, "-w")
		stuck := faulty.With("FABT_PLANT=stuck-call")
		if op != "" {
			stuck.Put(t, "--stall-timeout 2 "+op, address).Wait().MustFail(t, result.Hang, "did not return")
			return
		}
		put := stuck.Put(t, "--depth 1 --stall-timeout 1h", address)
		put.AwaitFlowing()
		put.Signal(syscall.SIGTERM)
		put.Wait().MustFail(t, result.Cancelled, "SIGTERM")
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
	get.Wait().MustFail(t, result.Leak, "fi_close(mr)")
}
