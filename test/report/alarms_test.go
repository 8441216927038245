//go:build cluster && bench

package report

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"fabt/internal/result"
	"fabt/test/lab"
)

const comparisons = 20

// trial is a lab of two nodes in which the same steps run again and again.
type trial struct {
	*lab.Lab
	t     *testing.T
	flags []string
}

func newTrial(t *testing.T, flags ...string) trial {
	t.Helper()
	return trial{lab.Up(t, lab.Options{Nodes: 2, SSH: true}), t, flags}
}

// run makes one run at --repeat 10, and returns its document's name.
func (r trial) run(name string) string {
	r.t.Helper()
	name += ".json"
	args := append([]string{"fabtrun", "--launcher", "ssh", "--hosts", "n1,n2", "--provider", "tcp", "--iface", "eth0", "--repeat", "10", "--output", name}, r.flags...)
	// A failed step is left for the comparison to find.
	if ended := r.Start("head", args...).Wait(5 * time.Minute); ended.Status != 0 && ended.Status != 1 {
		r.t.Fatal(ended)
	}
	if keep := os.Getenv("FABT_KEEP_DOCUMENTS"); keep != "" {
		if err := os.WriteFile(filepath.Join(keep, r.t.Name()+"-"+name), []byte(r.ReadFile(name)), 0o644); err != nil {
			r.t.Fatal(err)
		}
	}
	return name
}

// judge runs a fabtrun command that gives a comparison, and counts it if it fails for the wanted change.
func (r trial) judge(wanted func(*result.Difference) bool, args ...string) int {
	r.t.Helper()
	ended := r.Run("head", append(append([]string{"fabtrun"}, args...), "--output", "compared.json")...)
	doc, err := result.Read(filepath.Join(r.Export, "compared.json"))
	if err != nil || ended.Status != 0 && ended.Status != 1 {
		r.t.Fatal(err, ended)
	}
	load, _ := os.ReadFile("/proc/loadavg") // only for the record
	line, found := fmt.Sprintf("%s: exit %d, load %.5s:", strings.Join(args, " "), ended.Status, load), 0
	for i := range doc.Comparison.Steps {
		d := &doc.Comparison.Steps[i]
		if line += fmt.Sprintf(" %s %+.0f%% %s;", d.Name, d.Slowdown*100, d.Change); ended.Status == 1 && wanted(d) {
			found = 1
		}
	}
	r.t.Log(line)
	return found
}

func regression(d *result.Difference) bool { return d.Regression }

func slower(d *result.Difference) bool { return d.Change == result.Slower }

// Each run is the baseline of the next two: one on a link with 30% less bandwidth, and one unchanged.
func TestAlarmsOnAShapedLink(t *testing.T) {
	// Large writes and no polling, so that the link sets the pace and not the processors.
	r := newTrial(t, "--suite", "link.yaml")
	r.WriteFile("link.yaml", "format: 1\nsteps:\n  - {name: link/write, modes: wait, size: 64k, bytes: 1MiB, measure: duration}\n")
	r.Shape("n2", "eth0", 30)
	falseAlarms, caught, base := 0, 0, r.run("run0")
	for i := range comparisons {
		r.Shape("n2", "eth0", 21)
		caught += r.judge(slower, "compare", base, r.run(fmt.Sprint("slow", i)))
		r.Shape("n2", "eth0", 30)
		next := r.run(fmt.Sprint("run", i+1))
		falseAlarms += r.judge(regression, "compare", base, next)
		base = next
	}
	if t.Logf("of %d: %d false alarms, %d slowdowns caught", comparisons, falseAlarms, caught); falseAlarms > 1 || caught < comparisons-1 {
		t.Error("want at most one false alarm, and at most one slowdown missed")
	}
}

// Here the processors set the pace, so whatever else they do shows in the samples.
func TestFalseAlarmsAtFullSpeed(t *testing.T) {
	r := newTrial(t, "--only", "*/default", "--bytes", "1M")
	falseAlarms, base := 0, r.run("run0")
	for i := range comparisons {
		next := r.run(fmt.Sprint("run", i+1))
		falseAlarms += r.judge(regression, "compare", base, next)
		base = next
	}
	if t.Logf("of %d: %d false alarms", comparisons, falseAlarms); falseAlarms > 1 {
		t.Error("want at most one false alarm")
	}
}
