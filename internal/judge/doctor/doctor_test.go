package doctor

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"fabt/internal/result"

	"github.com/google/go-cmp/cmp"
)

type change = func(*result.Survey)

func node(name string, changes ...change) Node {
	s := result.Survey{
		Kernel: "6.1", LockedMemory: unlimited, Descriptors: 65536, Env: map[string]string{},
		Probes: []result.Probe{{
			Version: "0.1.0", Libfabric: "2.6", Library: "/lib/libfabric.so.1",
			Offers: []result.Offer{
				{Provider: "tcp", Device: "eth0", Software: true},
				{Provider: "shm", Software: true, OneNode: true, Lacks: map[string]string{"wait": "no wait descriptor"}},
			},
			Refusals: []result.Refusal{{Provider: "udp", Reason: "no FI_EP_RDM"}},
		}},
	}
	for _, c := range changes {
		c(&s)
	}
	return Node{name, s}
}

func only(provider string) change {
	return func(s *result.Survey) { s.Probes[0].Offers = []result.Offer{{Provider: provider}} }
}
func env(name, value string) change { return func(s *result.Survey) { s.Env[name] = value } }
func locked(n int64) change         { return func(s *result.Survey) { s.LockedMemory = n } }
func files(n int64) change          { return func(s *result.Survey) { s.Descriptors = n } }
func hardware(s *result.Survey)     { s.Probes[0].RDMADevices = []string{"mlx5_0"} }
func noOffer(s *result.Survey)      { s.Probes[0].Offers = nil }
func noLibrary(s *result.Survey)    { s.Probes[0] = result.Probe{Problem: "cannot load"} }
func older(s *result.Survey)        { s.Probes[0].Libfabric = "1.17" }
func otherFabt(s *result.Survey)    { s.Probes[0].Version = "0.2.0" }

func noNetwork(s *result.Survey) {
	s.Probes[0].Offers = []result.Offer{{Provider: "shm", OneNode: true}, {Provider: "sm2", OneNode: true}}
}

func vnis(list string) change {
	return func(s *result.Survey) {
		only("cxi")(s)
		s.Env = map[string]string{"SLINGSHOT_VNIS": list, "SLINGSHOT_DEVICES": "cxi0", "SLINGSHOT_SVC_IDS": "5"}
	}
}

func render(t *testing.T, r Report) string {
	t.Helper()
	var b strings.Builder
	if err := r.WriteText(&b); err != nil {
		t.Fatal(err)
	}
	return b.String()
}

func TestFindings(t *testing.T) {
	for _, tc := range []struct {
		want    string
		healthy bool
		nodes   []Node
	}{
		{"2 nodes, 0 problems, 0 pieces", true, []Node{node("a", locked(64<<10)), node("b", locked(64<<10))}},
		{"problem: no node was examined", false, nil},
		{"problem on b: never joined", false, []Node{node("a"), {"b", result.Survey{Problem: "never joined"}}}},
		{"problem on a: no library was probed", false, []Node{{Name: "a"}}},
		{"cannot load\n  remedy: Install libfabric", false, []Node{node("a", noLibrary), node("b")}},
		{"remedy: FI_PROVIDER=tpc hides", false, []Node{node("a", noOffer, env("FI_PROVIDER", "tpc"))}},
		{"software provider tcp, although there is RDMA hardware (mlx5_0)", true, []Node{node("a", hardware)}},
		{"problem on a: locked memory", false, []Node{node("a", only("efa"), locked(64<<10))}},
		{"problem on b: locked memory", false, []Node{node("a", hardware, locked(64<<10)), node("b", locked(64<<10), func(s *result.Survey) {
			s.Probes[0].Offers[0].Software = false
		})}},
		{"advice on a: locked memory", true, []Node{node("a", only("efa"), locked(8<<20))}},
		{"problem on a: a process may open only 20", false, []Node{node("a", files(20))}},
		{"advice on a, b: a process may open only 1024", true, []Node{node("a", files(1024)), node("b", files(1024), older)}},
		{"not set: SLINGSHOT_VNIS, SLINGSHOT_DEVICES, SLINGSHOT_SVC_IDS", true, []Node{node("a", only("cxi"))}},
		{"the first Slingshot VNI differs: 7 on a; 8 on b", false, []Node{node("a", vnis("7,9")), node("b", vnis("8,9"))}},
		{"advice: SLINGSHOT_VNIS differs", true, []Node{node("a", vnis("7,8")), node("b", vnis("7,9"))}},
		{"advice: FI_OPX_UUID differs: 1 on a; none on b", true, []Node{node("a", env("FI_OPX_UUID", "1")), node("b")}},
		{"FI_MR_CACHE_MAX_COUNT=0", true, []Node{node("a", env("FI_MR_CACHE_MAX_SIZE", "0"))}},
		{"the libfabric version differs: 1.17 on b; 2.6 on a, c", true, []Node{node("a"), node("b", older), node("c")}},
		{"problem: the fabt version differs", false, []Node{node("a"), node("b", otherFabt)}},
		{"no provider is offered on every node", false, []Node{node("a"), node("b", only("efa"))}},
		{"only shm is offered on every node", true, []Node{node("a"), node("b", only("shm"))}},
		{"only shm or sm2 is offered on every node", true, []Node{node("a", noNetwork), node("b", noNetwork)}},
	} {
		report := Examine(tc.nodes)
		if got := render(t, report); !strings.Contains(got, tc.want) || report.Healthy() != tc.healthy {
			t.Errorf("want %q and healthy %v, got healthy %v and\n%s", tc.want, tc.healthy, report.Healthy(), got)
		}
		for _, f := range report.Findings {
			if f.Remedy == "" {
				t.Errorf("%q has no remedy", f.Text)
			}
		}
	}
}

func TestIdenticalNodesAreShownOnce(t *testing.T) {
	var nodes []Node
	for i := range 1000 {
		nodes = append(nodes, node(fmt.Sprint("n", i), env("FI_LOG_LEVEL", "warn")))
	}
	want := `1000 nodes: n0, n1, n2, n3, n4, n5, n6, n7 and 992 more
  kernel         6.1
  locked memory  unlimited
  descriptors    65536
  variable       FI_LOG_LEVEL=warn
  libfabric      2.6, loaded from /lib/libfabric.so.1
  RDMA hardware  none
  provider       tcp on eth0 (software): every mode
  provider       shm (software): every mode except
                   wait: no wait descriptor
  ruled out      udp: no FI_EP_RDM

1000 nodes, 0 problems, 0 pieces of advice
`
	if diff := cmp.Diff(want, render(t, Examine(nodes))); diff != "" {
		t.Error(diff)
	}
}

func TestForeignTextCannotControlTheTerminal(t *testing.T) {
	const evil = "x\x1b[2J\nforged"
	got := render(t, Examine([]Node{node(evil, env(evil, evil)), node("b"), {"c", result.Survey{Problem: evil}}}))
	if strings.Contains(got, "\x1b") || strings.Contains(got, "\nforged") {
		t.Errorf("got %q", got)
	}
}

func TestJSON(t *testing.T) {
	got, err := json.Marshal(Examine([]Node{{"a", result.Survey{Problem: "lost"}}}))
	const want = `{"format":1,"groups":[{"nodes":["a"],"problem":"lost","locked_memory":0,"descriptors":0}],` +
		`"findings":[{"severity":"problem","nodes":["a"],"text":"lost","remedy":"Check`
	if err != nil || !strings.HasPrefix(string(got), want) {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestNodesThatDifferOnlyInAddressAndSwitchAreShownOnce(t *testing.T) {
	cabled := func(address, leaf string) change {
		return func(s *result.Survey) {
			s.Adapters = []result.Adapter{{Name: "eth0", Address: address}}
			s.Switches = map[string][]string{"": {leaf}}
		}
	}
	odd := node("c", cabled("02:03", "leaf2"), older)
	got := Examine([]Node{node("a", cabled("02:01", "leaf1")), node("b", cabled("02:02", "leaf2")), odd}).Groups
	want := []Group{{[]string{"a", "b"}, node("").Survey}, {[]string{"c"}, odd.Survey}}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}
