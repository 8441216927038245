package transfer

import (
	"strings"
	"testing"

	"fabt/internal/result"
)

func TestTooFewDescriptorsIsALimitWhereverItStrikes(t *testing.T) {
	each(t, map[string]string{"ten": "-n 10", "twelve": "-n 12", "fourteen": "-n 14"}, func(t *testing.T, _, ulimit string) {
		r := programs.Under(ulimit).Start(t, "fabtget", "-w -n 2 --join-timeout 5").Wait()
		r.MustFail(t, result.Limit, "ulimit -n")
	})
}

// Some releases of shm crash on the region that they could not size.
func TestTheFileSizeLimitBoundsSharedMemory(t *testing.T) {
	t.Parallel()
	r := programs.On("shm").Under("-c 0 && ulimit -f 100").Start(t, "fabtget", "--join-timeout 5").Wait()
	if !strings.Contains(r.Stderr, "limit: ") || !strings.Contains(r.Stderr, "ulimit -f") {
		t.Errorf("status %d:\n%s", r.Status, r.Stderr)
	}
}

func TestChangedSettingsAreListed(t *testing.T) {
	t.Parallel()
	const quirk = "FI_OFI_RXM_MSG_RX_SIZE"
	// The tests that play a peer set the variable in this process.
	bare := programs.Under("-S -n 256")
	bare.Wrapper = append(bare.Wrapper, "env", "-u", quirk)
	get, address := bare.Get(t, "")
	put := programs.With(quirk+"=64").Put(t, "--bytes 1k", address).Wait().MustPass(t)
	changed := get.Wait().MustPass(t).Changed
	if changed[quirk] != "128" || changed["RLIMIT_NOFILE"] == "" || changed["M_MMAP_MAX"] != "" || put.Changed[quirk] != "" {
		t.Errorf("fabtget changed %v, and fabtput %v", changed, put.Changed)
	}
	inCase, _ := programs.Pair(t, "--case cancel/msg/once", "--case cancel/msg/once")
	if inCase.Changed["M_MMAP_MAX"] != "0" {
		t.Errorf("a case changed %v", inCase.Changed)
	}
}
