package transfer

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"fabt/internal/fabric"
	"fabt/internal/result"
	"fabt/test/transfer/rig"
)

type mode struct {
	get, put string
	bytes    int64
}

var modes = map[string]mode{
	"classic":    {"", "--bytes 100001", 100001},
	"reregister": {"-r", "-rg --bytes 20001 --op read", 20001},
	"wait":       {"-w", "-w --bytes 100001", 100001},
	"sessions":   {"-n3", "-k 3 --size 64k --bytes 3000001", 9000003},
	"large read": {"-r", "-r --size 1M --bytes 5000001 --op read", 5000001},
	"small":      {"", "-g --size 64 --bytes 200k --verify none", 204800},
	// Deeper than the providers' queues, so that they push back.
	"deep":    {"", "-g --size 64 --bytes 1M --depth 4096", 1 << 20},
	"latency": {"", "--latency --bytes 800", 800},

	"send":             {"-r", "-r --op send --bytes 20001", 20001},
	"deep tagged":      {"", "-g --op tagged --size 64 --bytes 1M --depth 4096", 1 << 20},
	"ping-pong":        {"", "--op send --latency --bytes 800", 800},
	"both ways":        {"-n2", "-k 2 --bidirectional --size 64k --bytes 1000001", 4000004},
	"tagged both ways": {"", "--op tagged --bidirectional --size 1M --bytes 5000001", 10000002},
}

func (m mode) run(t *testing.T, r rig.Rig) (get, put rig.Result) {
	t.Helper()
	get, put = r.Pair(t, m.get, m.put)
	if put.MustPass(t).Bytes != m.bytes || get.MustPass(t).Bytes != m.bytes || !strings.HasPrefix(get.Provider, r.Provider) {
		t.Errorf("got %+v and %+v", get.Outcome, put.Outcome)
	}
	return get, put
}

func TestModes(t *testing.T) {
	each(t, modes, func(t *testing.T, name string, m mode) {
		get, put := m.run(t, programs)
		switch g, p := get.Stats, put.Stats; name {
		case "classic":
			if p.Operations != 834 || p.RemoteSegments < 3333 || p.Registrations != 1 || p.CPUSeconds == 0 || p.PeakMemory == 0 || g.BytesPerSecond == 0 {
				t.Errorf("got %+v and %+v", g, p)
			}
		case "reregister":
			if g.Operations != 667 || g.LocalSegments != 667 || g.Registrations != 667 || p.Registrations != 667 {
				t.Errorf("got %+v and %+v", g, p)
			}
		case "latency":
			if l := p.Latency; l.RoundTrips != 90 || l.P50 <= 0 || l.P99 < l.P50 || l.P999 < l.P99 || l.Method != result.WriteData {
				t.Errorf("got %+v", l)
			}
		case "send":
			if p.Operations != 167 || p.LocalSegments != 667 || p.RemoteSegments != 0 || g.Registrations != 667 || len(p.Notes) > 0 {
				t.Errorf("got %+v and %+v", g, p)
			}
		case "ping-pong":
			if l := p.Latency; l.RoundTrips != 89 || l.P50 <= 0 || l.Method != result.PingPong || p.Operations != 100 || g.Operations != 100 {
				t.Errorf("got %+v and %+v", g, p)
			}
		case "both ways":
			d := g.Directions
			if get.Sessions != (result.Sessions{Completed: 2}) || put.Sessions != get.Sessions || g.Operations != 32 || p.Operations != 32 ||
				d.Forward <= 0 || d.Reverse <= 0 || math.Abs(d.Forward+d.Reverse-g.BytesPerSecond) > 1 {
				t.Errorf("got %+v and %+v", get.Outcome, put.Outcome)
			}
		}
	})
}

func TestOtherProviders(t *testing.T) {
	each(t, map[string]mode{"shm": modes["deep"], "udp": modes["classic"], "sockets": modes["wait"]},
		func(t *testing.T, provider string, m mode) { m.run(t, programs.On(provider)) })
}

func TestOtherVersions(t *testing.T) {
	t.Parallel()
	for _, dir := range filepath.SplitList(rig.PeerDir(t, "FABT_LIBFABRIC_DIRS")) {
		for _, provider := range []string{"tcp", "tcp;ofi_rxm", "shm", "udp;ofi_rxd", "sockets"} {
			t.Run(dir+" "+provider, func(t *testing.T) {
				each(t, modes, func(t *testing.T, name string, m mode) {
					if name == "wait" && (provider == "shm" || provider == "udp;ofi_rxd") {
						t.Skip("the provider has no wait descriptor")
					}
					if get, _ := m.run(t, programs.On(provider).With("LD_LIBRARY_PATH="+dir)); filepath.Dir(get.Library) != filepath.Clean(dir) {
						t.Errorf("loaded %s", get.Library)
					}
				})
			})
		}
	}
}

func TestReadLatencyReachesTheClient(t *testing.T) {
	t.Parallel()
	get, put := programs.Pair(t, "", "--latency --op read --duration 0.1")
	if l := put.MustPass(t).Stats.Latency; l.Method != result.ReadCompletion || l != get.MustPass(t).Stats.Latency || put.TransferSeconds < 0.1 {
		t.Errorf("got %+v and %+v", get.Outcome, put.Outcome)
	}
}

func TestAMissingModeIsASkip(t *testing.T) {
	t.Parallel()
	r := programs.On("shm").Start(t, "fabtget", "-w").Wait().MustFail(t, result.Unsupported, "no wait descriptor")
	if r.Result != result.Skip || r.Provider != "shm" || r.Libfabric == "" || r.Library == "" {
		t.Errorf("got %+v", r.Outcome)
	}
}

func TestClientsComeOneAfterAnotherWithTheirOwnWorkloads(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	file, ended := filepath.Join(dir, "address"), filepath.Join(dir, "result")
	if err := os.WriteFile(file, []byte("stale"), 0o600); err != nil {
		t.Fatal(err)
	}
	get, address := programs.Get(t, "-n 3 -a "+file+" --json "+ended)
	if published, err := os.ReadFile(file); err != nil || string(published) != address+"\n" {
		t.Fatalf("published %q, %v", published, err)
	}
	programs.Put(t, "-n 3 -k 2 --bytes 1000", address).Wait().MustPass(t)
	programs.Put(t, "-n 3 -k 1 --bytes 1M --size 4k --op read", address).Wait().MustPass(t)
	r := get.Wait().MustPass(t)
	var saved result.Outcome
	if text, err := os.ReadFile(ended); err != nil || json.Unmarshal(text, &saved) != nil {
		t.Fatalf("--json wrote %q, %v", text, err)
	}
	if left, _ := os.ReadDir(dir); r.Stdout != "" || saved.Bytes != 2000+1<<20 || saved.Sessions.Completed != 3 || len(left) != 2 {
		t.Errorf("stdout %q, result %+v, files %v", r.Stdout, saved, left)
	}
}

func TestPinning(t *testing.T) {
	t.Parallel()
	var allowed unix.CPUSet
	if err := unix.SchedGetaffinity(0, &allowed); err != nil || allowed.Count() < 2 {
		t.Skip("one processor cannot show pinning ", err)
	}
	cpu := 0
	for !allowed.IsSet(cpu) {
		cpu++
	}
	get, address := programs.Get(t, fmt.Sprintf("-p %d-%d", cpu, cpu))
	programs.Put(t, "--duration 1h", address)
	get.AwaitFlowing()
	threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/status", get.Process.Pid))
	pinned := 0
	for _, thread := range threads {
		status, _ := os.ReadFile(thread)
		pinned += strings.Count(string(status), fmt.Sprintf("Cpus_allowed_list:\t%d\n", cpu))
	}
	if pinned != 1 {
		t.Errorf("%d of %d threads are pinned", pinned, len(threads))
	}
}

func TestProbe(t *testing.T) {
	each(t, map[string]string{"shm": "", "nonesuch": `no provider "nonesuch"`}, func(t *testing.T, provider, problem string) {
		r := programs.On(provider).Start(t, "fabtget", "--probe").Wait()
		var probe result.Probe
		if err := json.Unmarshal([]byte(r.Stdout), &probe); err != nil || r.Status != 0 || !strings.Contains(probe.Problem, problem) {
			t.Fatalf("%v, %+v", err, r)
		}
		if problem == "" && (len(probe.Offers) != 1 || !probe.Offers[0].Software || probe.Offers[0].Lacks["wait"] == "" || probe.Library == "") {
			t.Errorf("got %+v", probe)
		}
	})
}

func TestProbeWritesToTheFileOfJSON(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "probe.json")
	r := programs.Start(t, "fabtget", "--probe --json "+path).Wait()
	var probe result.Probe
	if text, err := os.ReadFile(path); err != nil || json.Unmarshal(text, &probe) != nil || len(probe.Offers) == 0 || r.Stdout != "" {
		t.Errorf("%v, %q, %+v", err, text, r)
	}
}

func TestVersionNamesTheLoadedLibrary(t *testing.T) {
	each(t, map[string]string{"fabtget": "--version", "fabtput": "-v"}, func(t *testing.T, program, flag string) {
		r := programs.Start(t, program, flag).Wait()
		if want := "), libfabric " + fabric.Version() + " (" + fabric.Library() + ")\n"; r.Status != 0 || !strings.HasSuffix(r.Stdout, want) {
			t.Errorf("got %+v", r)
		}
	})
}

func TestSoak(t *testing.T) {
	t.Parallel()
	get, put := programs.Pair(t, "--soak", "--soak --seed 7 --duration 1")
	if get.MustPass(t).Bytes != put.MustPass(t).Bytes || get.Sessions != put.Sessions || get.Sessions.Completed < 2 || !strings.Contains(put.Stderr, "--seed 7") {
		t.Errorf("got %+v and %+v", get, put)
	}
}
