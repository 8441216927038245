package transfer

import (
	"syscall"
	"testing"

	"fabt/internal/result"
	"fabt/test/transfer/rig"
)

// flowing starts a pair, and returns once both sides have moved data.
func flowing(t *testing.T, r rig.Rig, getFlags, putFlags string) (get, put *rig.Process) {
	t.Helper()
	get, address := r.Get(t, getFlags)
	put = r.Put(t, putFlags, address)
	get.AwaitFlowing()
	put.AwaitFlowing()
	return get, put
}

func TestCancellationInEitherOrder(t *testing.T) {
	type order struct {
		flags    string
		getFirst bool
		signal   syscall.Signal
	}
	each(t, map[string]order{
		"get first":       {"", true, syscall.SIGINT},
		"put first":       {"--size 64k", false, syscall.SIGTERM},
		"read, get first": {"--op read -w", true, syscall.SIGHUP},
		"latency":         {"--latency", false, syscall.SIGQUIT},
	}, func(t *testing.T, _ string, o order) {
		second, first := flowing(t, programs, "-c -n 2", "-c -n 2 "+o.flags)
		if o.getFirst {
			first, second = second, first
		}
		first.Signal(o.signal)
		a := first.Wait().MustPass(t)
		second.Signal(o.signal)
		if b := second.Wait().MustPass(t); a.Bytes == 0 || a.Bytes != b.Bytes || a.Sessions.Cancelled != 2 || b.Sessions != a.Sessions {
			t.Errorf("got %+v and %+v", a.Outcome, b.Outcome)
		}
	})
}

func TestCancellingAnIdleServer(t *testing.T) {
	t.Parallel()
	get, _ := programs.Get(t, "-c -w")
	get.Signal(syscall.SIGINT)
	get.Wait().MustPass(t)
}

func TestAnExpectedSignalThatNeverComes(t *testing.T) {
	t.Parallel()
	get, put := programs.Pair(t, "-c", "-c --duration 0.05")
	get.MustFail(t, result.Timeout, "expects a signal")
	put.MustFail(t, result.Timeout, "expects a signal")
}

func TestAnUnexpectedSignalLeavesNothing(t *testing.T) {
	t.Parallel()
	get, put := flowing(t, programs.On("shm"), "--stall-timeout 3", "--duration 1h")
	if len(rig.SharedMemory(put.Process.Pid)) == 0 {
		t.Error("the shared memory is not named after the process")
	}
	put.Signal(syscall.SIGTERM)
	put.Wait().MustFail(t, result.Cancelled, "SIGTERM")
	get.Wait().MustFail(t, result.PeerLost, "")
	if left := append(rig.SharedMemory(get.Process.Pid), rig.SharedMemory(put.Process.Pid)...); len(left) > 0 {
		t.Errorf("left %v", left)
	}
}

func TestALostPeer(t *testing.T) {
	type loss struct {
		signal          syscall.Signal
		server          bool
		provider, flags string
	}
	each(t, map[string]loss{
		"killed client": {syscall.SIGKILL, false, "tcp", "-w"}, "frozen client": {syscall.SIGSTOP, false, "tcp", "-w"},
		"killed server": {syscall.SIGKILL, true, "tcp", "-w"}, "frozen server": {syscall.SIGSTOP, true, "tcp", "-w"},
		"frozen shm server": {syscall.SIGSTOP, true, "shm", ""},
	}, func(t *testing.T, _ string, l loss) {
		survivor, victim := flowing(t, programs.On(l.provider), l.flags+" --stall-timeout 3", l.flags+" --stall-timeout 3 --duration 1h")
		if l.server {
			survivor, victim = victim, survivor
		}
		victim.Signal(l.signal)
		// A frozen shm peer may hold a lock that closing needs.
		r := survivor.Wait().MustFail(t, result.PeerLost, "")
		if (!r.Released && l.provider != "shm") || r.Sessions.Failed != 1 || len(rig.SharedMemory(survivor.Process.Pid)) > 0 {
			t.Errorf("got %+v", r.Outcome)
		}
	})
}

func TestOtherSessionsOutliveALostClient(t *testing.T) {
	t.Parallel()
	get, address := programs.Get(t, "-n 2 --stall-timeout 3")
	victim := programs.Put(t, "-n 2 -k 1 --duration 1h", address)
	victim.AwaitFlowing()
	victim.Signal(syscall.SIGKILL)
	programs.Put(t, "-n 2 -k 1 --bytes 100k", address).Wait().MustPass(t)
	if r := get.Wait().MustFail(t, result.PeerLost, ""); !r.Released || r.Sessions != (result.Sessions{Completed: 1, Failed: 1}) {
		t.Errorf("got %+v", r.Outcome)
	}
}

func TestNobodyAtTheAddress(t *testing.T) {
	t.Parallel()
	get, address := programs.Get(t, "")
	get.Signal(syscall.SIGSTOP) // so that no other program can take its port
	programs.Put(t, "--stall-timeout 0.5", address).Wait().MustFail(t, result.PeerLost, "no answer from the address for 500ms")
	programs.Put(t, "--stall-timeout 0.5 -c", address).Wait().MustFail(t, result.PeerLost, "no answer from the address for 10s")
}

func TestWaitingToJoinIsNoStall(t *testing.T) {
	t.Parallel()
	programs.Start(t, "fabtget", "-n 2 --stall-timeout 0.3 --join-timeout 1").Wait().MustFail(t, result.Timeout, "0 of 2 sessions joined")
}

func TestRefusals(t *testing.T) {
	type refusal struct {
		get, put string
		cause    result.Cause
	}
	each(t, map[string]refusal{
		"wrong -n":          {"-n 2", "-n 3", result.Setup},
		"--max-memory 1MiB": {"--max-memory 1M", "--size 1M --depth 2", result.Limit},
		"--soak":            {"--soak", "", result.Setup},
	}, func(t *testing.T, text string, r refusal) {
		get, put := programs.Pair(t, r.get, r.put)
		get.MustFail(t, r.cause, text)
		put.MustFail(t, r.cause, text)
	})
}

func TestASessionTooManyIsRefusedAndHarmsNobody(t *testing.T) {
	t.Parallel()
	get, address := programs.Get(t, "-c")
	put := programs.Put(t, "-c", address)
	put.AwaitFlowing()
	programs.Put(t, "", address).Wait().MustFail(t, result.Limit, "session limit")
	for _, p := range []*rig.Process{put, get} {
		p.Signal(syscall.SIGINT)
		p.Wait().MustPass(t)
	}
}

func TestBadInput(t *testing.T) {
	type input struct{ program, flags string }
	each(t, map[string]input{
		"missing ADDRESS":                          {"fabtput", ""},
		"unexpected argument":                      {"fabtget", "surplus"},
		"--frobnicate":                             {"fabtget", "--frobnicate"},
		"--size is a flag of fabtput":              {"fabtget", "--size 1M"},
		"-a is a flag of fabtget":                  {"fabtput", "-a addr"},
		"--probe cannot be combined with -w":       {"fabtget", "--probe -w"},
		"--case cannot be combined with --seed":    {"fabtput", "--case cancel/msg/once --seed 1 00"},
		"hex pairs":                                {"fabtput", "localhost"},
		"does not belong":                          {"fabtput", "01:02:03"},
		"more than -n":                             {"fabtput", "-n 2 -k 3 00"},
		"from 1 to 1024":                           {"fabtget", "-n 1025"},
		"limit of 1GiB":                            {"fabtput", "--size 2G 00"},
		"more than 0":                              {"fabtput", "--bytes 0 00"},
		"--case cannot be combined with --barrier": {"fabtput", "--case cancel/msg/once --barrier 00"},
		"--soak cannot be combined with --barrier": {"fabtput", "--soak --barrier 00"},
		"--soak cannot be combined with --verify":  {"fabtput", "--soak --verify full 00"},
		"--soak cannot be combined with -c":        {"fabtget", "--soak -c"},
		"a case has one session":                   {"fabtput", "--case cancel/msg/once -n 2 -k 1 00"},
		"no depth above 1":                         {"fabtput", "--latency --depth 2 00"},
		"not both":                                 {"fabtput", "--bytes 1 --duration 1 00"},
		`did you mean "write"`:                     {"fabtput", "--op wrote 00"},
		"affinity mask":                            {"fabtget", "-p 1020-1021"},
		`no provider "nonesuch"`:                   {"fabtget", "--provider nonesuch"},
		`no device "nowhere"`:                      {"fabtget", "--iface nowhere"},
		"cannot publish the address":               {"fabtget", "-a /proc/nowhere/address"},
		"--json: open /proc/result":                {"fabtget", "--json /proc/result"},
	}, func(t *testing.T, text string, in input) {
		programs.Start(t, in.program, in.flags).Wait().MustFail(t, result.Setup, text)
	})
}
