//go:build cluster

package pbs

import (
	"encoding/json"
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
	// patience bounds what should take seconds, on a machine that may be busy.
	patience = 4 * time.Minute

	brief = "FABTSUITE_ONLY=put/default"
	// held passes one step and stays in the second, with four more to come.
	held = "FABTSUITE_ONLY=get/* FABTSUITE_CANCEL_AFTER=10m"
)

var nodes = []string{"n1", "n2", "n3"}

// site is a lab and the test that uses it.
type site struct {
	*lab.Lab
	t      *testing.T
	prefix string
}

// The cases share one lab, because PBS is slow to make its database.
func TestPBS(t *testing.T) {
	prefix := os.Getenv("FABT_PBS_PREFIX")
	if prefix == "" {
		t.Skip("no PBS test ran: set FABT_PBS_PREFIX to the folder where OpenPBS is installed")
	}
	if iff, err := os.Stat(filepath.Join(prefix, "sbin/pbs_iff")); err != nil || iff.Mode()&os.ModeSetuid == 0 {
		t.Fatalf("FABT_PBS_PREFIX=%s must hold sbin/pbs_iff, setuid root", prefix)
	}
	if _, err := os.Stat("/etc/profile.d/pbs.sh"); err == nil {
		t.Fatal("remove /etc/profile.d/pbs.sh, which OpenPBS installs: one case needs a job without PBS's commands on PATH")
	}
	l := lab.Up(t, lab.Options{Nodes: len(nodes), SSH: true, PBS: prefix})
	l.Install(filepath.Join(lab.Root(), "batch/fabtrun.pbs")) // the user may not reach the checkout
	for _, c := range []struct {
		name string
		run  func(site)
	}{
		{"pbs_tmrsh", throughTmrsh}, {"MPICH", throughMPICH}, {"failure", aFailingRun}, {"qdel", qdel},
		{"walltime", walltime}, {"qrerun", qrerun}, {"suspend", suspend}, {"variables", lostVariables},
	} {
		passed := t.Run(c.name, func(t *testing.T) {
			s := site{l.For(t), t, prefix}
			c.run(s)
			s.leftClean()
		})
		if !passed {
			return // its job may still hold the nodes
		}
	}
}

func throughTmrsh(s site) {
	id := s.submit("FABTSUITE_CANCEL_AFTER=0.2", "-l", "select=3:ncpus=2:mpiprocs=2")
	s.passed(s.awaitJob(id, "0"), 15, 3)
	if place := s.attribute(id, "Resource_List.place"); place != "scatter:exclhost" {
		s.t.Errorf("the job's place is %s", place)
	}
	if owner := s.Must("head", "stat", "-c%U", "fabtrun-"+id); owner != "user" {
		s.t.Errorf("the run belongs to %s", owner)
	}
	s.passed(s.awaitJob(s.submit(brief+" FABTSUITE_LISTEN=:0"), "0"), 1, 2)
}

// Without PBS's commands on PATH, the job falls back on mpiexec.
func throughMPICH(s site) {
	path := "PATH=" + s.Bin + ":/usr/bin:/bin"
	s.passed(s.awaitJob(s.submit(brief+" "+path, "-l", "select=3:ncpus=2"), "0"), 1, 3)

	id := s.submit(held + " " + path)
	s.awaitCancelStep("n2", "hydra_pmi_proxy")
	s.asUser("", "qdel", id)
	s.cancelled(id)
}

func aFailingRun(s site) {
	s.Must("n2", "mount", "--bind", s.WriteFile("crash", "#!/bin/sh\nkill -SEGV $$\n"), s.Bin+"/fabtput")
	s.Must("n2", "chmod", "755", "crash")
	defer s.Must("n2", "umount", s.Bin+"/fabtput")
	step := s.document(s.awaitJob(s.submit(brief), "1")).Steps[0]
	if step.Result != result.Fail || step.Cause != result.Crash || short(step.Failure.Node) != "n2" {
		s.t.Errorf("want a crash on n2, got %+v", step)
	}
}

func qdel(s site) {
	id := s.submit(held)
	s.awaitCancelStep("n2", "pbs_tmrsh")
	s.asUser("", "qdel", id)
	s.cancelled(id)
}

// The limit is lowered once data flows, so that a slow start cannot meet it.
func walltime(s site) {
	id := s.submit(held)
	s.awaitCancelStep("n2", "pbs_tmrsh")
	s.asUser("", "qalter", "-l", "walltime=1", id)
	if output := s.cancelled(id); !strings.Contains(output, "job killed: walltime") {
		s.t.Errorf("PBS did not end the job for its walltime:\n%s", output)
	}
}

func qrerun(s site) {
	id := s.submit("FABTSUITE_ONLY=get/* FABTSUITE_CANCEL_AFTER=20")
	s.awaitCancelStep("n2", "pbs_tmrsh")
	s.Must("head", s.prefix+"/bin/qrerun", id) // an ordinary user may not
	output := s.awaitJob(id, "0")
	doc := s.passed(output, 6, 2)
	if s.attribute(id, "run_count") != "2" || doc.RunID != id || strings.Count(output, "parameter set default") != 1 {
		s.t.Errorf("want one run in two starts of the job, whose first step ran once; got\n%s", output)
	}
}

func suspend(s site) {
	const nodeTimeout = 10 * time.Second
	id := s.submit("FABTSUITE_ONLY=get/cancel FABTSUITE_CANCEL_AFTER=20 FABTSUITE_NODE_TIMEOUT="+nodeTimeout.String(), "-l", "select=3:ncpus=2")
	s.awaitCancelStep("n3", "pbs_tmrsh")
	s.Must("head", s.prefix+"/bin/qsig", "-s", "suspend", id)
	for _, node := range nodes {
		s.Await("the stop of "+node, patience, func() bool {
			states := strings.Fields(s.Must(node, "ps", "-o", "state=", "-C", "fabtrun,fabtget,fabtput"))
			return len(states) >= 2 && !slices.ContainsFunc(states, func(state string) bool { return state != "T" })
		})
	}
	time.Sleep(3 * nodeTimeout) // the experiment
	if state := s.attribute(id, "job_state"); state != "S" {
		s.t.Fatalf("the job's state is %s", state)
	}
	s.Must("head", s.prefix+"/bin/qsig", "-s", "resume", id)
	s.passed(s.awaitJob(id, "0"), 1, 3)
}

// Where qsub -V is broken, the job must not pass for one with the user's settings.
func lostVariables(s site) {
	id := s.asUser("FABTSUITE_FORMAT=json", "qsub", s.Bin+"/fabtrun.pbs")
	s.Await("a step", patience, func() bool { return len(s.Tasks("n2", "fabtput")) > 0 })
	s.asUser("", "qdel", id)
	output := s.awaitJob(id, "")
	if strings.Contains(output, `"verdict"`) == strings.Contains(output, "name yours with qsub -v") {
		s.t.Errorf("want either the JSON that was asked for or a warning, got\n%s", output)
	}
}

// asUser runs one of PBS's commands with some NAME=VALUE words in its environment.
func (s site) asUser(env, command string, args ...string) string {
	s.t.Helper()
	return s.Must("head", slices.Concat(
		strings.Fields("setpriv --reuid user --regid nogroup --clear-groups env USER=user"),
		[]string{"PATH=" + s.Bin + ":" + s.prefix + "/bin:/usr/bin:/bin"}, strings.Fields(env),
		[]string{s.prefix + "/bin/" + command}, args)...)
}

// submit queues the script with the given NAME=VALUE words.
func (s site) submit(env string, options ...string) (id string) {
	s.t.Helper()
	env = "FABTSUITE_FORMAT=json FABTSUITE_BYTES=100k FABTSUITE_IFACE=eth0 " + env
	return s.asUser(env, "qsub", append(options, "-v", strings.ReplaceAll(env, " ", ","), s.Bin+"/fabtrun.pbs")...)
}

func (s site) attribute(id, name string) string {
	s.t.Helper()
	_, rest, _ := strings.Cut(s.Must("head", s.prefix+"/bin/qstat", "-xfw", id), " "+name+" = ")
	value, _, _ := strings.Cut(rest, "\n")
	return value
}

// awaitJob returns a job's output, which has arrived once the job is finished. An empty status is any.
func (s site) awaitJob(id, status string) string {
	s.t.Helper()
	s.Await("the end of job "+id, patience, func() bool {
		time.Sleep(300 * time.Millisecond) // spares the server
		return s.attribute(id, "job_state") == "F"
	})
	output := s.ReadFile("fabtrun.o" + short(id))
	if got := s.attribute(id, "Exit_status"); got == "" || status != "" && got != status {
		s.t.Fatalf("want the exit status %q, got %q\n%s", status, got, output)
	}
	return output
}

func short(name string) string {
	name, _, _ = strings.Cut(name, ".")
	return name
}

// document finds the last JSON report among progress lines.
func (s site) document(output string) result.Document {
	s.t.Helper()
	var doc result.Document
	output = "\n" + output
	if err := json.NewDecoder(strings.NewReader(output[strings.LastIndex(output, "\n{")+1:])).Decode(&doc); err != nil {
		s.t.Fatalf("no report: %v\n%s", err, output)
	}
	return doc
}

// passed checks that a run passed so many steps, each on so many nodes.
func (s site) passed(output string, steps, width int) result.Document {
	s.t.Helper()
	doc := s.document(output)
	if doc.Verdict != result.VerdictPass || doc.State != result.RunFinished || len(doc.Steps) != steps {
		s.t.Fatalf("want a pass of %d steps, got\n%s", steps, output)
	}
	for _, step := range doc.Steps {
		sameHost := func(got, want string) bool { return short(got) == want }
		if step.Result != result.OK || !slices.EqualFunc(step.Nodes, nodes[:width], sameHost) {
			s.t.Errorf("%s is %s on %v, want ok on %v: %s", step.Name, step.Result, step.Nodes, nodes[:width], step.Detail)
		}
	}
	return doc
}

// cancelled checks that a held job fails and leaves a partial report, and returns its output.
func (s site) cancelled(id string) string {
	s.t.Helper()
	output := s.awaitJob(id, "")
	doc := s.document(output)
	if s.attribute(id, "Exit_status") == "0" || doc.Verdict != result.VerdictFail || doc.State != result.RunCancelled ||
		len(doc.Steps) != 6 || doc.Steps[0].Result != result.OK || doc.Steps[1].Cause != result.Cancelled {
		s.t.Fatalf("want a failed job of six steps, the first ok and the second cancelled; got\n%s", output)
	}
	return output
}

// awaitCancelStep waits until data flows from a client in a cancel step, and checks what launched the agents.
func (s site) awaitCancelStep(client, launcher string) {
	s.t.Helper()
	s.Await("a cancel step on "+client, patience, func() bool {
		return slices.ContainsFunc(s.Tasks(client, "fabtput"), func(t lab.Task) bool { return slices.Contains(t.Args, "-c") })
	})
	_, before := s.Traffic(client, "eth0")
	s.Await("data from "+client, patience, func() bool {
		_, sent := s.Traffic(client, "eth0")
		return sent > before+100_000
	})
	if len(s.Tasks("n1", launcher)) == 0 {
		s.t.Errorf("no %s runs among %v", launcher, s.Tasks("n1", ""))
	}
}

func (s site) leftClean() {
	s.t.Helper()
	for _, node := range nodes {
		for _, name := range []string{"fabt", "mpiexec", "hydra", "pbs_tmrsh"} {
			s.Await("the end of "+name+" on "+node, patience, func() bool { return len(s.Tasks(node, name)) == 0 })
		}
	}
}
