//go:build bench

package sweep

import (
	"bufio"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"fabt/internal/result"
	"fabt/test/lab"
)

var sizes = flag.String("nodes", "128,256,512,1024", "the sizes of cluster to simulate, smallest first")

// The targets. Growth is that of the cost of one pair, from the smallest cluster on.
const (
	mostJoin   = 10 * time.Second
	mostRound  = 250 * time.Millisecond
	mostMemory = 1e9
	mostGrowth = 1.25

	// transferTime is what a round's three tests are asked to take.
	transferTime = 600 * time.Millisecond
	pacedRounds  = 11
)

// usage is what a process has used.
type usage struct {
	PeakMemory float64
	CPU        time.Duration
}

func usageOf(pid int) (u usage) {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	_, peak, _ := strings.Cut(string(status), "VmHWM:")
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	if fields := strings.Fields(string(stat)); len(fields) > 14 {
		var user, system time.Duration
		_, _ = fmt.Sscan(fields[13]+" "+fields[14]+" "+peak, &user, &system, &u.PeakMemory) // the benchmark refuses zeros
		u.CPU, u.PeakMemory = (user+system)*10*time.Millisecond, u.PeakMemory*1024
	}
	return u
}

// trial is one sweep by the real fabtrun, of a simulated cluster.
type trial struct {
	usage
	dir         string
	join, total time.Duration
	rounds      []time.Duration
}

func fabtrun(args ...string) *exec.Cmd {
	return exec.Command(filepath.Join(lab.Root(), "bin", "fabtrun"), args...)
}

func simulate(b *testing.B, nodes int, paced bool, flags ...string) *trial {
	b.Helper()
	t := &trial{dir: b.TempDir()}
	self, err := os.Executable()
	check(b, err)
	check(b, os.Symlink(self, filepath.Join(t.dir, "mpiexec")))
	cmd := fabtrun(append(flags, "--suite", "sweep", "--launcher", "mpiexec", "--hosts", fmt.Sprintf("n[0001-%04d]", nodes),
		"--listen", "127.0.0.1:0", "--dir", "run", "--timeout", "1h", "--output", "run.json", "--output", "run.html")...)
	cmd.Dir, cmd.Env = t.dir, append(os.Environ(),
		"PATH="+t.dir+":"+os.Getenv("PATH"), usageVariable+"="+filepath.Join(t.dir, "usage"), fmt.Sprint(pacedVariable, "=", paced))
	progress, err := cmd.StderrPipe()
	check(b, err)
	began := time.Now()
	check(b, cmd.Start())
	t.follow(b, bufio.NewScanner(progress), began)
	_ = cmd.Wait() // the suspects make it 1
	t.total = time.Since(began)
	if t.read(b, "usage", &t.usage); t.PeakMemory == 0 || len(t.rounds) == 0 {
		b.Fatalf("nothing was measured: %+v", t)
	}
	return t
}

// follow times the rounds by the lines that announce them.
func (t *trial) follow(b *testing.B, lines *bufio.Scanner, began time.Time) {
	var roundBegan time.Time
	for lines.Scan() {
		now := time.Now()
		if !strings.HasPrefix(lines.Text(), "sweep: ") {
			b.Log(lines.Text())
			continue
		}
		if t.join == 0 {
			t.join = now.Sub(began)
		}
		if !roundBegan.IsZero() {
			t.rounds, roundBegan = append(t.rounds, now.Sub(roundBegan)), time.Time{}
		}
		if strings.HasPrefix(lines.Text(), "sweep: round ") {
			roundBegan = now
		}
	}
}

func (t *trial) read(b *testing.B, name string, into any) {
	b.Helper()
	text, err := os.ReadFile(filepath.Join(t.dir, name))
	check(b, err)
	check(b, json.Unmarshal(text, into))
}

func (t *trial) medianRound() time.Duration {
	return slices.Sorted(slices.Values(t.rounds))[len(t.rounds)/2]
}

// checkFindings holds a full sweep to every pair, and to the simulated faults.
func (t *trial) checkFindings(b *testing.B, pairs int) {
	var doc result.Document
	t.read(b, "run.json", &doc)
	var got []string
	for _, s := range doc.Suspects {
		got = append(got, s.Nodes...)
	}
	if tests := doc.Sweep.Tests - doc.Sweep.Retests; tests != 3*pairs || !slices.Equal(got, []string{slowNode, slowSender, slowReceiver}) {
		b.Fatalf("%d tests of %d pairs blamed %+v", tests, pairs, doc.Suspects)
	}
}

func check(b *testing.B, err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

// report gives a figure, and fails the benchmark if it is above a target other than 0.
func report(b *testing.B, unit string, figure, most float64) {
	b.Helper()
	b.ReportMetric(figure, unit)
	b.Logf("%10.4g %s", figure, unit)
	if most > 0 && figure > most {
		b.Errorf("%s misses its target of %.4g", unit, most)
	}
}

func ms(d time.Duration) float64 { return d.Seconds() * 1000 }

func forEachSize(b *testing.B, measure func(b *testing.B, nodes int)) {
	for size := range strings.SplitSeq(*sizes, ",") {
		nodes, err := strconv.Atoi(size)
		check(b, err)
		b.Run("nodes="+size, func(b *testing.B) { measure(b, nodes) })
	}
}

// BenchmarkSimulatedRound gives each transfer its usual time, and measures what a
// round takes beyond that.
func BenchmarkSimulatedRound(b *testing.B) {
	forEachSize(b, func(b *testing.B, nodes int) {
		t := simulate(b, nodes, true, "--rounds", strconv.Itoa(pacedRounds))
		report(b, "join-s", t.join.Seconds(), mostJoin.Seconds())
		report(b, "added-ms/round", ms(t.medianRound()-transferTime), ms(mostRound))
	})
}

// BenchmarkSimulatedSweep runs whole sweeps whose transfers take no time, so that
// the coordinator and the agents, on one machine, work flat out.
func BenchmarkSimulatedSweep(b *testing.B) {
	var mostTime, mostBytes float64
	forEachSize(b, func(b *testing.B, nodes int) {
		t, pairs := simulate(b, nodes, false), nodes*(nodes-1)/2
		t.checkFindings(b, pairs)
		report(b, "join-s", t.join.Seconds(), mostJoin.Seconds())
		report(b, "total-s", t.total.Seconds(), 0)
		report(b, "ms/round", ms(t.medianRound()), 0)
		report(b, "coordinator-cpu-ms/round", ms(t.CPU)/float64(len(t.rounds)), 0)
		report(b, "coordinator-MB", t.PeakMemory/1e6, mostMemory/1e6)

		perPairTime, perPairBytes := ms(t.total)/float64(pairs), t.PeakMemory/float64(pairs)
		report(b, "ms/pair", perPairTime, mostTime)
		report(b, "memory-B/pair", perPairBytes, mostBytes)
		if mostTime == 0 {
			mostTime, mostBytes = perPairTime*mostGrowth, perPairBytes*mostGrowth
		}

		journals, _ := filepath.Glob(filepath.Join(t.dir, "run", "*", "journal*"))
		info, err := os.Stat(strings.Join(journals, ""))
		check(b, err)
		report(b, "journal-MB", float64(info.Size())/1e6, 0)
		began := time.Now()
		if text, _ := fabtrun("report", filepath.Join(t.dir, "run")).Output(); !strings.Contains(string(text), "--exclude="+slowNode) {
			b.Fatalf("the journal reads back as\n%s", text)
		}
		report(b, "read-back-s", time.Since(began).Seconds(), 0)
	})
}
