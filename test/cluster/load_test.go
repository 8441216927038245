//go:build cluster

package cluster

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"fabt/internal/result"
	"fabt/test/lab"
)

// wire is every shaped port's rate, in bytes a second: so low that the processors are not the limit.
const wire = 100e6 / 8

func shaped(t *testing.T, o lab.Options) site {
	t.Helper()
	o.SSH = true
	s := site{Lab: lab.Up(t, o), t: t}
	s.Env = append(s.Env, "FABTSUITE_FORMAT=json", "FABTSUITE_PROVIDER=tcp")
	for node := range o.Nodes {
		s.hosts = append(s.hosts, fmt.Sprint("n", node+1))
		for adapter := range max(o.Adapters, 1) {
			s.Shape(s.hosts[node], fmt.Sprint("eth", adapter), wire*8/1e6)
		}
	}
	return s
}

// load runs some of the load suite on every node, and returns each step's sample.
func (s site) load(flags string) map[string]result.Sample {
	s.t.Helper()
	r := s.exits(s.start("head", "fabtrun --suite load --output load.txt --launcher ssh --hosts", strings.Join(s.hosts, ","), flags), 0)
	s.t.Log(s.ReadFile("load.txt"))
	samples := map[string]result.Sample{}
	for _, step := range s.document(r.Stdout).Steps {
		if step.Result != result.OK {
			s.t.Fatalf("%s is %s: %s", step.Name, step.Result, step.Detail)
		}
		samples[step.Name] = step.Samples[0]
	}
	return samples
}

// carried checks that the flows add up to the total, and that this lies between a
// fraction of the ports that limit it and all of them.
func (s site) carried(name string, x result.Sample, flows, ports int, least float64) {
	s.t.Helper()
	var total, shares float64
	into := map[string]float64{}
	for _, f := range x.Flows {
		total, shares = total+f.BytesPerSecond, shares+f.Share
		into[f.To+" "+f.Device] += f.BytesPerSecond
	}
	if len(x.Flows) != flows || math.Abs(total/x.BytesPerSecond-1) > 1e-9 || math.Abs(shares-1) > 1e-9 || x.Fairness < 1/float64(flows) || x.Fairness > 1 {
		s.t.Errorf("%s: want %d flows that add up, got %+v", name, flows, x)
	}
	for port, rate := range into {
		if rate > wire {
			s.t.Errorf("%s: %s received %.4g B/s, which is more than its wire", name, port, rate)
		}
	}
	filled := total / (float64(ports) * wire)
	s.t.Logf("%s: %.1f%% of %d ports, fairness %.2f", name, 100*filled, ports, x.Fairness)
	if filled < least {
		s.t.Errorf("%s: want at least %.0f%%", name, 100*least)
	}
}

func TestIncastOfSevenFillsThePort(t *testing.T) {
	s := shaped(t, lab.Options{Nodes: 8})
	s.carried("incast", s.load("--only incast")["incast"], 7, 1, 0.9)
}

func TestEveryLoad(t *testing.T) {
	s := shaped(t, lab.Options{Nodes: 4, Adapters: 2})
	_, before := s.Traffic("n3", "eth1")
	samples := s.load("--duration 1")
	s.carried("incast", samples["incast"], 3, 1, 0.5)
	s.carried("bisection", samples["bisection"], 4, 4, 0.3)
	s.carried("all-to-all", samples["all-to-all"], 12, 4, 0.3)
	s.carried("all-adapters", samples["all-adapters"], 8, 8, 0.3)
	s.carried("victim", samples["victim"], 2, 1, 0.5)
	s.carried("bystander", samples["bystander"], 2, 2, 0.3)
	if _, sent := s.Traffic("n3", "eth1"); sent-before < 1e6 {
		t.Errorf("n3 sent only %d bytes on its second adapter", sent-before)
	}
	// The victim waits in the queue of a full port.
	if x := samples["victim"]; x.QuietLatency.P50 <= 0 || x.Latency.P50 < 2*x.QuietLatency.P50 {
		t.Errorf("the victim's round trip is %+v under load, and %+v without", x.Latency, x.QuietLatency)
	}
}
