//go:build cluster

package cluster

import (
	"flag"
	"testing"

	"fabt/internal/result"
	"fabt/test/lab"
)

var bothWays = flag.Bool("both-ways", false, "also hold each direction of a bidirectional transfer to 95% of a shaped link")

// The shaper counts headers, which take 4.4% of 1,500-byte frames, and acknowledgements share
// a link that is used both ways. Jumbo frames keep both small beside the 5% that is allowed.
func TestEveryOperationFillsAShapedLink(t *testing.T) {
	t.Parallel()
	const bitsPerSecond = 100e6
	s := up(t, lab.Options{Nodes: 2, SSH: true})
	for _, node := range []string{"n1", "n2"} {
		s.Must(node, "ip", "link", "set", "eth0", "mtu", "9000")
		s.Must("head", "ip", "link", "set", "v0-"+node[1:], "mtu", "9000")
		if *bothWays {
			// BBR shrinks its window when acknowledgements queue behind data, and then leaves the link idle.
			s.Must(node, "ip", "route", "replace", "10.77.0.0/24", "dev", "eth0", "congctl", "cubic")
		}
		s.Shape(node, "eth0", bitsPerSecond/1e6)
	}
	const table = "fabtrun --launcher ssh --hosts n1,n2 --provider tcp --suite perf --size 64k --only bandwidth/* --repeat 1"
	runs := map[string]int{"--op write,read,send,tagged --duration 2": 4, "--op write --sessions auto --duration 2": 1}
	if *bothWays {
		runs["--op write,read,send,tagged --bidirectional --duration 7"] = 4
	}
	for flags, steps := range runs {
		for _, step := range s.passed(s.exits(s.start("head", table, flags), 0).Stdout, steps, "n1", "n2").Steps {
			sample := step.Samples[0]
			rates := []float64{sample.BytesPerSecond}
			if step.Work.Bidirectional {
				rates = []float64{sample.Put.Directions.Forward, sample.Put.Directions.Reverse}
			}
			for _, rate := range rates {
				share := 8 * rate / bitsPerSecond
				t.Logf("%s, %s: %.1f%% of the rate; busy %.2f and %.2f", flags, step.Name, 100*share, sample.Get.Busy, sample.Put.Busy)
				// The shaper's burst may add half a percent.
				if share < 0.95 || share > 1.01 || sample.Limit != result.LinkLimit {
					t.Errorf("%s, %s: %.1f%% of the rate, limited by %q", flags, step.Name, 100*share, sample.Limit)
				}
			}
		}
	}
}
