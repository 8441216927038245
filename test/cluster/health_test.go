//go:build cluster

package cluster

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"fabt/internal/result"
	"fabt/test/lab"
)

var (
	healthRuns = flag.Int("health-runs", 0, "how often to check the health of a busy node")
	healthHogs = flag.Int("health-hogs", 2*runtime.NumCPU(), "how many processes keep it busy")
)

// health checks n1, and holds the run to its suspects, spelled like "device n1 eth1 down".
func (s site) health(flags string, want ...string) result.Document {
	s.t.Helper()
	r := s.exits(s.start("n1", "fabtrun --suite health --format json --output health.txt --output health.prom", flags), min(len(want), 1))
	doc := s.document(r.Stdout)
	var got []string
	for _, x := range doc.Suspects {
		got = append(got, strings.Join([]string{x.Kind, strings.Join(x.Nodes, ","), x.Device, x.Symptom}, " "))
	}
	s.t.Log(s.ReadFile("health.txt"))
	if !slices.Equal(got, want) {
		s.t.Fatalf("blamed %q, want %q", got, want)
	}
	return doc
}

func (s site) holds(file string, texts ...string) {
	s.t.Helper()
	for _, text := range texts {
		if content := s.ReadFile(file); !strings.Contains(content, text) {
			s.t.Errorf("no %q in %s:\n%s", text, file, content)
		}
	}
}

func (s site) promtoolAccepts(file string) {
	s.t.Helper()
	if _, err := exec.LookPath("promtool"); err != nil {
		s.t.Log("promtool is not on PATH, so it does not read", file)
		return
	}
	check := exec.Command("promtool", "check", "metrics")
	check.Stdin = strings.NewReader(s.ReadFile(file))
	if out, err := check.CombinedOutput(); err != nil {
		s.t.Errorf("promtool: %v\n%s", err, out)
	}
}

func TestHealthOfEveryAdapter(t *testing.T) {
	t.Parallel()
	s := up(t, lab.Options{Nodes: 1, Adapters: 2})
	// As Docker leaves one: it has an address, and no carrier.
	s.Must("n1", "sh", "-c", "ip link add docker0 type bridge && ip addr add 10.77.9.1/24 dev docker0")
	var devices []string
	for _, step := range s.health("").Steps {
		devices = append(devices, step.Device)
	}
	if want := slices.Repeat([]string{"eth0", "eth1"}, 3); !slices.Equal(devices, want) {
		t.Errorf("tested %q, want %q", devices, want)
	}
	s.holds("health.prom", `fabt_run_passed{suite="health"} 1`, `fabt_adapter_link_bytes_per_second{suite="health",node="n1",adapter="eth1"} 1.25e+09`)
	s.promtoolAccepts("health.prom")

	s.Must("head", "ip", "link", "set", "v1-1", "down")
	s.health("--retries 0", "device n1 eth1 down")
	s.holds("health.txt", "its link is down (no carrier)", "but up on 1 of 1 peers")
	s.holds("health.prom", `fabt_run_passed{suite="health"} 0`, `fabt_adapter_up{suite="health",node="n1",adapter="eth1"} 0`)
	s.promtoolAccepts("health.prom")
	s.health("--retries 0 --iface eth0,eth7", "device n1 eth7 down")

	s.exits(s.start("n1", "fabtrun --suite health --iface eth1 --output health.prom"), 1)
	s.holds("health.prom", `fabt_run_passed{suite="health"} 0`)
}

func TestHealthWithAPartnerSaysWhy(t *testing.T) {
	t.Parallel()
	s := up(t, lab.Options{Nodes: 2, SSH: true})
	const withPartner = "--launcher ssh --hosts n1,n2 --retries 1"
	s.health(withPartner + " --min-bandwidth 20MB")

	// So far below the floor that no load on this machine explains it.
	s.Shape("n1", "eth0", 10)
	s.Must("n1", "ip", "link", "set", "eth0", "mtu", "1400", "gso_max_segs", "1")
	s.Must("n2", "nft", "add table inet loss; add chain inet loss input { type filter hook input priority 0; }; "+
		"add rule inet loss input ip length 1400 numgen inc mod 100 0 drop")
	doc := s.health(withPartner+" --min-bandwidth 1GB", "link n1,n2 eth0 slow")
	s.holds("health.txt", "is below the floor of 1 GB/s", "(the last of 2 attempts)", "the MTU is 1400, but 1500 on 1 of 1 peers",
		"address "+s.Must("n1", "cat", "/sys/class/net/eth0/address"), "link up at 10 Gb/s", "tcp_retransmits +")
	sender := doc.Suspects[0].Adapters[0]
	if sender.Node != "n1" || sender.Adapter.Counters.Loss["tcp_retransmits"] == 0 || sender.Adapter.Counters.Sent < 100 {
		t.Errorf("the sender's adapter is %+v", sender)
	}
	s.promtoolAccepts("health.prom")
}

func TestHealthDrainsFromSlurm(t *testing.T) {
	t.Parallel()
	s := up(t, lab.Options{Nodes: 3, Adapters: 2, Slurm: true})
	s.Install(script("fabtrun-health.sh"))
	check := filepath.Join(s.Bin, "fabtrun-health.sh")
	configure := func(flags string) {
		settings := fmt.Sprintf("export PATH=%s:$PATH LD_LIBRARY_PATH=%s SLURM_CONF=%s\nFLAGS=(%s)\n",
			s.Bin, os.Getenv("LD_LIBRARY_PATH"), s.Must("head", "printenv", "SLURM_CONF"), flags)
		s.Must("head", "cp", s.WriteFile("fabtrun-health.conf", settings), s.Bin)
	}
	reconfigure := func(lines ...string) {
		s.Must("head", append([]string{"sh", "-c", `printf '%s\n' "$@" >>"$SLURM_CONF" && scontrol reconfigure`, "sh"}, lines...)...)
	}
	drained := func(want string) {
		t.Helper()
		var got string
		defer func() { t.Log("drained:", got) }()
		s.Await(want, patience, func() bool {
			got = s.Must("head", "sinfo", "-h", "-N", "-t", "drain", "-o", "%N %E")
			return got == want
		})
	}
	reconfigure("Prolog=" + check)

	configure("--no-such-flag")
	if r := s.Run("n1", check); r.Status != 0 || !strings.Contains(r.Stderr, "the node was not checked") {
		t.Errorf("a mistyped flag: %v", r)
	}

	configure("--retries 1")
	s.Must("head", "srun", "-w", "n1", "true")
	s.Must("head", "ip", "link", "set", "v1-2", "down")
	const reason = "fabt: device eth1 of n2 is down: its link is down (no carrier)"
	if r := s.Run("n2", check, "--no-drain"); r.Status != 1 || r.Stderr != reason+"\n" {
		t.Fatalf("for NHC: %v", r)
	}
	drained("")
	s.Must("head", "sbatch", "-w", "n2", "--wrap", "touch ran")
	drained("n2 " + reason)
	if _, err := os.Stat(filepath.Join(s.Export, "ran")); err == nil {
		t.Error("the job ran on the bad node")
	}

	s.Must("n3", "ip", "link", "set", "eth1", "down")
	reconfigure("HealthCheckProgram="+check, "HealthCheckInterval=5", "HealthCheckNodeState=IDLE")
	drained("n2 " + reason + "\nn3 fabt: device eth1 of n3 is down: its link is down (disabled)")
}

func TestHealthOfABusyNode(t *testing.T) {
	if *healthRuns == 0 {
		t.Skip("make test-health runs this")
	}
	s := up(t, lab.Options{Nodes: 1, Adapters: 2})
	const floors = "fabtrun --suite health --min-bandwidth 100MB --max-latency 1ms"
	check := func(runs int, node string) {
		var seconds []float64
		retested, excused := 0, 0
		for range runs {
			began := time.Now()
			doc := s.document(s.exits(s.start("n1", floors), 0).Stdout)
			seconds, retested = append(seconds, time.Since(began).Seconds()), retested+min(result.Count(doc.Steps).Flaky, 1)
			excused += min(len(doc.Caveats), 1)
		}
		t.Logf("%s: seconds %+v; %d runs retested a step, and %d left a floor unchecked", node, result.Summarize(seconds), retested, excused)
	}
	check(10, "idle")
	for range *healthHogs {
		s.Start("n1", "timeout", fmt.Sprint(15**healthRuns), "sha256sum", "/dev/zero")
	}
	check(*healthRuns, "busy")
}
