package transfer

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
)

func TestAShortSoakSaysThatItJudgedNoGrowth(t *testing.T) {
	t.Parallel()
	get, put := programs.Pair(t, "--soak", "--soak --seed 7 --duration 0.1")
	for _, unchecked := range [][]string{get.MustPass(t).Stats.Unchecked, put.MustPass(t).Stats.Unchecked} {
		if len(unchecked) != 1 || !strings.Contains(unchecked[0], "too short") {
			t.Errorf("got %q", unchecked)
		}
	}
}

func TestASoakOnShmLetsGoOfPastSessions(t *testing.T) {
	t.Parallel()
	const sessions = 30
	shm := programs.On("shm")
	get, address := shm.Get(t, "--soak")
	put := shm.Put(t, "--soak --seed 1 --duration 1h", address)
	region := regexp.MustCompile(fmt.Sprintf(`/dev/shm/%d:\S+`, put.Process.Pid))
	seen := map[string]bool{}
	var mapped []string
	for end := time.Now().Add(time.Minute); len(seen) < sessions; time.Sleep(5 * time.Millisecond) {
		maps, err := os.ReadFile(fmt.Sprintf("/proc/%d/maps", get.Process.Pid))
		if err != nil || time.Now().After(end) {
			t.Fatalf("saw only %d sessions: %v", len(seen), err)
		}
		mapped = slices.Compact(slices.Sorted(slices.Values(region.FindAllString(string(maps), -1))))
		for _, name := range mapped {
			seen[name] = true
		}
	}
	if len(mapped) > sessions/2 {
		t.Errorf("fabtget still maps the memory of %d of %d sessions", len(mapped), len(seen))
	}
}
