//go:build cluster

package sweep

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"fabt/internal/result"
	"fabt/test/lab"
)

const (
	// rate is every adapter's, in Mbit/s: so low that the processors are not the limit.
	rate     = 100
	patience = 4 * time.Minute
	// impatient shortens the wait for what will never come.
	impatient = "--stall-timeout 2s --node-timeout 3s"
)

var keepIn = flag.String("keep", "", "save each sweep's document in this `folder`")

// site is a lab whose adapters all have one rate.
type site struct {
	*lab.Lab
	t     testing.TB
	nodes int
}

func up(t testing.TB, o lab.Options) site {
	t.Helper()
	o.SSH = !o.Slurm
	s := site{lab.Up(t, o), t, o.Nodes}
	for node := 1; node <= o.Nodes; node++ {
		for adapter := range max(o.Adapters, 1) {
			s.Shape(fmt.Sprint("n", node), fmt.Sprint("eth", adapter), rate)
		}
	}
	return s
}

// fabtrun starts a command line whose words hold no spaces.
func (s site) fabtrun(line ...string) *lab.Process {
	s.t.Helper()
	return s.Start("head", strings.Fields("fabtrun "+strings.Join(line, " "))...)
}

// sweep starts a sweep of every node in the run directory "run".
func (s site) sweep(flags ...string) *lab.Process {
	s.t.Helper()
	return s.fabtrun(fmt.Sprintf("--suite sweep --launcher ssh --hosts n[1-%d] --provider tcp --dir run --output run.json", s.nodes),
		strings.Join(flags, " "))
}

func (s site) awaitRound(p *lab.Process, round int) {
	s.t.Helper()
	s.Await(fmt.Sprint("round ", round), patience, func() bool { return strings.Contains(p.Stderr(), fmt.Sprintf("round %d of", round)) })
}

// blames waits for a sweep, and checks that it names exactly the given suspects,
// spelled like "link n1>n2 slow". It returns the document and the text report.
func (s site) blames(p *lab.Process, want ...string) (*result.Document, string) {
	s.t.Helper()
	r := p.Wait(patience)
	var doc result.Document
	if err := json.Unmarshal([]byte(s.ReadFile("run.json")), &doc); err != nil || doc.Sweep == nil {
		s.t.Fatalf("no sweep was reported (%v): %v", err, r)
	}
	s.keep()
	var got []string
	for _, suspect := range doc.Suspects {
		got = append(got, spell(suspect))
	}
	slices.Sort(got)
	slices.Sort(want)
	if !slices.Equal(got, want) || r.Status != min(len(want), 1) || doc.State != result.RunFinished {
		s.t.Fatalf("blamed %q, want %q: %v", got, want, r)
	}
	s.t.Logf("blamed %q after %.1f s and %d retests, with %d warnings", got, doc.Seconds, doc.Sweep.Retests, len(doc.Warnings))
	return &doc, r.Stdout
}

// keep saves the document for a person to look at.
func (s site) keep() {
	if *keepIn == "" {
		return
	}
	name := fmt.Sprintf("%s-%d.json", strings.ReplaceAll(s.t.Name(), "/", "-"), time.Now().Unix())
	err := os.WriteFile(filepath.Join(*keepIn, name), []byte(s.ReadFile("run.json")), 0o600)
	if err != nil {
		s.t.Error(err)
	}
}

func spell(s result.Suspect) string {
	names := strings.Join(slices.Sorted(slices.Values(s.Nodes)), ",")
	if s.OneWay {
		names = strings.Join(s.Nodes, ">")
	}
	text := strings.Join(strings.Fields(s.Kind+" "+names+" "+s.Device+" "+s.Switch+" "+s.Symptom), " ")
	if s.Undecided {
		text += "?"
	}
	return text
}

// complete checks that every link between the nodes not excepted was measured as good.
func (s site) complete(doc *result.Document, except ...string) {
	s.t.Helper()
	for _, m := range doc.Sweep.Matrices {
		for from, sender := range doc.Sweep.Nodes {
			for to, receiver := range doc.Sweep.Nodes {
				if from != to && !slices.Contains(except, sender) && !slices.Contains(except, receiver) && m.State(from, to) != result.LinkOK {
					s.t.Errorf("the %s of %s->%s is %q", m.Measure, sender, receiver, m.State(from, to))
				}
			}
		}
	}
}

func (s site) says(report string, texts ...string) {
	s.t.Helper()
	for _, text := range texts {
		if !strings.Contains(report, text) {
			s.t.Errorf("no %q in\n%s", text, report)
		}
	}
}
