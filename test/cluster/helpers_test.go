//go:build cluster

package cluster

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"fabt/internal/result"
	"fabt/test/lab"
)

const (
	// patience bounds what should take seconds, on a machine that may be busy.
	patience = 90 * time.Second
	port     = 7700
	listen   = "--listen :7700"
	connect  = "--connect n1:7700"
	secret   = "the-lab-secret"

	// brief is the least that shows an agent on every node moving data.
	brief = "--only put/default --bytes 100k"
	// held passes one step and stays in the second, with four more to come.
	held = "--only get/* --bytes 100k --cancel-after 10m"
)

// site is a lab and the test that uses it.
type site struct {
	*lab.Lab
	t     *testing.T
	hosts []string
}

func up(t *testing.T, o lab.Options) site {
	t.Helper()
	s := site{lab.Up(t, o), t, []string{"head", "n1", "n2", "n3", "n4"}[:o.Nodes+1]}
	s.Env = append(s.Env, "FABTSUITE_FORMAT=json")
	return s
}

// start runs a command line whose words hold no spaces.
func (s site) start(host string, line ...string) *lab.Process {
	s.t.Helper()
	return s.Start(host, strings.Fields(strings.Join(line, " "))...)
}

func (s site) exits(p *lab.Process, status int) lab.Result {
	s.t.Helper()
	r := p.Wait(patience)
	if r.Status != status {
		s.t.Fatalf("want exit status %d, got %v", status, r)
	}
	return r
}

func script(name string) string { return filepath.Join(lab.Root(), "batch", name) }

// document finds the JSON report in output that may hold progress lines too.
func (s site) document(output string) result.Document {
	s.t.Helper()
	var doc result.Document
	output = "\n" + output
	if err := json.NewDecoder(strings.NewReader(output[strings.LastIndex(output, "\n{")+1:])).Decode(&doc); err != nil {
		s.t.Fatalf("no report: %v\n%s", err, output)
	}
	return doc
}

// passed checks that a run passed so many steps, each on exactly the given nodes.
func (s site) passed(output string, steps int, nodes ...string) result.Document {
	s.t.Helper()
	doc := s.document(output)
	if doc.Verdict != result.VerdictPass || doc.State != result.RunFinished || len(doc.Steps) != steps {
		s.t.Fatalf("want a pass of %d steps, got\n%s", steps, output)
	}
	for _, step := range doc.Steps {
		if step.Result != result.OK || !slices.Equal(step.Nodes, nodes) {
			s.t.Errorf("%s is %s on %v, want ok on %v: %s", step.Name, step.Result, step.Nodes, nodes, step.Detail)
		}
	}
	return doc
}

// interrupted checks the report of a held run whose second step ended by the given cause.
func (s site) interrupted(output string, cause result.Cause) result.Document {
	s.t.Helper()
	doc := s.document(output)
	if doc.Verdict != result.VerdictFail || len(doc.Steps) != 6 || doc.Steps[0].Result != result.OK ||
		doc.Steps[1].Result != result.Fail || doc.Steps[1].Cause != cause {
		s.t.Fatalf("want six steps, the first ok and the second failed by %s; got\n%s", cause, output)
	}
	return doc
}

// names checks that a report sets exactly one node aside, for a reason that has the given text.
func (s site) names(doc result.Document, name string, state result.NodeState, reason string) {
	s.t.Helper()
	aside := slices.DeleteFunc(slices.Clone(doc.Nodes), func(n result.Node) bool {
		return n.State != result.Lost && n.State != result.Suspended
	})
	if len(aside) != 1 || aside[0].Name != name || aside[0].State != state || !strings.Contains(aside[0].Reason, reason) {
		s.t.Errorf("want %s %s (%s), got %+v", name, state, reason, aside)
	}
}

// awaitCancelStep waits until data flows from a client in a cancel step.
func (s site) awaitCancelStep(client string) {
	s.t.Helper()
	s.Await("a cancel step on "+client, patience, func() bool {
		return slices.ContainsFunc(s.Tasks(client, "fabtput"), func(t lab.Task) bool { return slices.Contains(t.Args, "-c") })
	})
	_, before := s.Traffic(client, "eth0")
	s.Await("data from "+client, patience, func() bool {
		_, sent := s.Traffic(client, "eth0")
		return sent > before+100_000
	})
}

// leftClean checks that no process of ours or of a launcher stays on any host.
func (s site) leftClean() {
	s.t.Helper()
	for _, host := range s.hosts {
		for _, name := range []string{"fabt", "srun", "mpiexec", "hydra", "pbs_tmrsh"} {
			s.Await("the end of "+name+" on "+host, 20*time.Second, func() bool { return len(s.Tasks(host, name)) == 0 })
		}
	}
}

// within checks that something begun at the given time has not overrun the bound.
func (s site) within(began time.Time, what string) {
	s.t.Helper()
	took := time.Since(began).Round(10 * time.Millisecond)
	s.t.Logf("%s took %v", what, took)
	if took > bound {
		s.t.Errorf("%s took longer than %v", what, bound)
	}
}
