package topology

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf16"
)

func load(t *testing.T, name, content string) ([]Leaf, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	err := os.WriteFile(path, []byte(content), 0o600)
	if err != nil {
		t.Fatal(err)
	}
	return Load(path)
}

func wide(text string) string {
	encoded := []byte{0xff, 0xfe}
	for _, unit := range utf16.Encode([]rune(text)) {
		encoded = append(encoded, byte(unit), byte(unit>>8))
	}
	return string(encoded)
}

const (
	conf = `# two leaves
SwitchName=s1 Nodes=n[1-2] LinkSpeed=100
switchname=s2 \
  nodes=n3,n4  # the other
SwitchName=top Switches=s[1-2]
SwitchName=spare Switches=s[1-2]
`
	shown = `SwitchName=s1 Level=0 LinkSpeed=1 Nodes=n[1-2]
SwitchName=s2 Level=0 LinkSpeed=1 Nodes=n[3-4]
SwitchName=top Level=1 LinkSpeed=1 Nodes=n[1-4] Switches=s[1-2]`
	inYAML = `---
- topology: other
  block: {blocks: [{block: b, nodes: "n[1-4]"}]}
- topology: cables
  cluster_default: true
  tree:
    switches:
      - switch: top
        children: s[1-2]
      - switch: s1
        nodes: n[1-2]
      - switch: s2
        nodes: [n3, n4]
- topology: none
  flat: true
`
)

func TestEveryFormOfAFileGivesTheSameTree(t *testing.T) {
	const want = "[[top s1] [top s1] [top s2] [top s2] []]"
	for _, content := range []string{conf, shown, inYAML} {
		crlf := strings.ReplaceAll(content, "\n", "\r\n")
		for _, saved := range []string{content, "\ufeff" + crlf, wide(crlf)} {
			leaves, err := load(t, "file", saved)
			got := fmt.Sprint(Paths(leaves, []string{"n1", "n2.example.org", "n3", "n4", "n5"}))
			if err != nil || got != want {
				t.Errorf("%q gave %s, %v", saved, got, err)
			}
		}
	}
}

func TestBlocksAreLeaves(t *testing.T) {
	leaves, err := load(t, "topology.conf", "BlockName=b1 Nodes=n[1-2]\nBlockName=b2 Nodes=n3\nBlockSizes=2,4\n")
	if got := fmt.Sprint(leaves); err != nil || got != "[{[b1] n[1-2]} {[b2] n3}]" {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestScontrolShowsMoreThanAFileHas(t *testing.T) {
	for _, content := range []string{
		"BlockName=b1 BlockIndex=0 Nodes=n[1-2] BlockSize=2\nBlockName=b2 BlockIndex=1 BlockSize=2\n" +
			"AggregatedBlock=b[1-2] BlockIndex=2 Nodes=n[1-2] BlockSize=4\n",
		"SwitchName=b1 Level=0 LinkSpeed=1 Nodes=n[1-2]\nSwitchName=b2 Level=0 LinkSpeed=1 Nodes=\n",
	} {
		leaves, err := load(t, "shown", content)
		if got := fmt.Sprint(leaves); err != nil || got != "[{[b1] n[1-2]}]" {
			t.Errorf("%q gave %s, %v", content, got, err)
		}
	}
}

func TestBadFilesSayWhereAndWhy(t *testing.T) {
	for content, want := range map[string]string{
		"":                        "puts no node on any switch",
		"SwitchName=a Node=n1":    `:1: unknown key "Node"`,
		"\nSwitchName=a":          ":2: a has neither",
		"Nodes=n1":                "lacks SwitchName=",
		"Include other.conf":      "scontrol show topology",
		"SwitchName=a Switches=b": "b below it, which is not defined",
		"SwitchName=a Nodes=n[1-": ":1: ",
		"SwitchName=a Nodes=n1\nSwitchName=a Nodes=n2":           "defined twice, first at line 1",
		"SwitchName=a Switches=b\nSwitchName=b Switches=a":       "below itself",
		"- topology: t\n  flat: true":                            "needs no --topology",
		"- topology: t\n  tree:\n    switches:\n    - switch: a": `:4: a needs either`,
		strings.Repeat("#\n", maxSize):                           "limit",
	} {
		_, err := load(t, "file", content)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60q gave %v, want %q", content, err, want)
		}
	}
}

func TestANodeKnowsItsSwitches(t *testing.T) {
	hsn := []net.Interface{
		{Name: "hsn0", HardwareAddr: net.HardwareAddr{2, 0, 0, 0, 0x18, 0x72}},
		{Name: "hsn1", HardwareAddr: net.HardwareAddr{0, 0x40, 0xa6, 1, 2, 3}},
		{Name: "eth0", HardwareAddr: net.HardwareAddr{2, 0, 0, 0, 0x18, 0x72}},
	}
	for _, c := range []struct {
		address, pattern string
		interfaces       []net.Interface
		device, want     string
	}{
		{"top.s1.n1", "switch.switch.node", nil, "ib0", "[top s1]"},
		{"top..n1.example.org", "switch.switch.node", nil, "", "[top]"},
		{"n1.example.org", "node", nil, "", "[]"},
		{"", "", hsn, "cxi0", "[group3 group3-switch1]"},
		{"", "", hsn, "", "[group3 group3-switch1]"},
		{"top.n1", "switch.node", hsn, "cxi1", "[top]"},
	} {
		env := map[string]string{"SLURM_TOPOLOGY_ADDR": c.address, "SLURM_TOPOLOGY_ADDR_PATTERN": c.pattern}
		got := fmt.Sprint(Find(OfNode(func(name string) string { return env[name] }, c.interfaces), c.device))
		if got != c.want {
			t.Errorf("%+v gave %s", c, got)
		}
	}
}
