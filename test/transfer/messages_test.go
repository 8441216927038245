package transfer

import (
	"regexp"
	"strings"
	"syscall"
	"testing"

	"fabt/internal/result"
	"fabt/test/transfer/rig"
)

// Each fault is planted on one side: in fabtput, or for the way back in fabtget.
func TestPlantedFaultsAreCaughtUnderEachOperation(t *testing.T) {
	const (
		wrong   = `^corrupt: .*wrong data at offset \d+`
		stalled = `^hang: .*no data moved`
	)
	caught := map[string]string{
		"flip-byte": wrong, "repeat-block": wrong, "stale-buffer": wrong, "early-completion": wrong,
		// A later send takes the place of a lost one, but a tagged one cannot.
		"drop-write":        wrong + "|" + stalled,
		"overrun":           `^violation: .*oversized message|^corrupt: .*(guard bytes after|a message has)`,
		"double-completion": `^violation: .*second completion`,
		"lose-completion":   stalled,
	}
	type trial struct{ plant, flags string }
	trials := map[string]trial{}
	for _, flags := range []string{"--op send", "--op tagged", "--op send --latency", "--op tagged --latency", "--bidirectional", "--op send --bidirectional"} {
		for plant := range caught {
			trials[flags+" "+plant] = trial{plant, flags}
		}
	}
	each(t, trials, func(t *testing.T, _ string, c trial) {
		server, client := programs, faulty.With("FABT_PLANT="+c.plant)
		if strings.Contains(c.flags, "bidirectional") {
			server, client = client, server
		}
		flags := c.flags + " --size 5000 --bytes 500000 -w"
		if !strings.Contains(flags, "latency") {
			flags += " --depth 8"
		}
		// A short timeout finds a hang soon, but a busy machine needs longer to connect.
		var get, put rig.Result
		for _, timeout := range []string{" --stall-timeout 1", " --stall-timeout 15"} {
			running, address := server.Get(t, "-w"+timeout)
			put = client.Put(t, flags+timeout, address).Wait()
			get = running.Wait()
			if get.Cause != result.PeerLost || put.Cause != result.PeerLost {
				break
			}
		}
		want := regexp.MustCompile(caught[c.plant])
		if get.Status != 1 || put.Status != 1 ||
			!want.MatchString(result.Because(get.Cause, get.Detail)) && !want.MatchString(result.Because(put.Cause, put.Detail)) {
			t.Errorf("got %s and %s", get.Stderr, put.Stderr)
		}
	})
}

func TestAWrongAnswerIsCaught(t *testing.T) {
	t.Parallel()
	get, address := faulty.With("FABT_PLANT=flip-byte").Get(t, "")
	programs.Put(t, "--op send --latency --bytes 800", address).Wait().MustFail(t, result.Corrupt, "wrong data at offset 20")
	get.Wait().MustFail(t, result.PeerLost, "")
}

func TestCancellingEachOperation(t *testing.T) {
	each(t, map[string]string{
		"send": "--op send --size 4k", "ping-pong": "--op tagged --latency", "both ways": "--op read --bidirectional --size 4k",
	}, func(t *testing.T, _, flags string) {
		server, address := programs.Get(t, "-c -w")
		client := programs.Put(t, "-c -w "+flags, address)
		server.AwaitFlowing()
		client.AwaitFlowing()
		server.Signal(syscall.SIGINT)
		client.Signal(syscall.SIGINT)
		get, put := server.Wait().MustPass(t), client.Wait().MustPass(t)
		if get.Bytes != put.Bytes || get.Sessions != (result.Sessions{Cancelled: 1}) || put.Sessions != get.Sessions {
			t.Errorf("got %+v and %+v", get.Outcome, put.Outcome)
		}
	})
}
