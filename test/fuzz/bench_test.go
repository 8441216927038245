//go:build slow

package fuzz

import (
	"bytes"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
)

var duration = flag.Duration("duration", 20*time.Minute, "of the benchmark's campaign")

// resident adds up the anonymous memory, in kB, of a process and all below it.
func resident(pid string) (kB int) {
	status, _ := os.ReadFile("/proc/" + pid + "/status") // one that has ended holds nothing
	_, rest, _ := strings.Cut(string(status), "RssAnon:")
	_, _ = fmt.Sscan(rest, &kB)
	lists, _ := filepath.Glob("/proc/" + pid + "/task/*/children")
	for _, list := range lists {
		children, _ := os.ReadFile(list)
		for child := range strings.FieldsSeq(string(children)) {
			kB += resident(child)
		}
	}
	return kB
}

// BenchmarkCampaign steers round the known findings, so that it times the search and not the shrinking.
func BenchmarkCampaign(b *testing.B) {
	cmd := command(b, "--provider", "shm", "--suite", "fuzz", "--duration", duration.String(), "--seed", "1", "--expect", "known")
	var out bytes.Buffer
	cmd.Stdout = &out
	if err := cmd.Start(); err != nil {
		b.Fatal(err)
	}
	ended := make(chan error)
	go func() { ended <- cmd.Wait() }()
	var samples []int
	var err error
	for running, tick := true, time.Tick(*duration/400); running; {
		select {
		case <-tick:
			samples = append(samples, resident(strconv.Itoa(cmd.Process.Pid)))
		case err = <-ended:
			running = false
		}
	}
	doc := document(b, out.Bytes(), err)
	figures := doc.Steps[0].Fuzz
	if figures == nil || figures.Programs == 0 {
		b.Fatal(doc.Steps[0].Detail)
	}
	for _, s := range doc.Steps[1:] {
		fmt.Printf("%s: %s\n%s\n", s.Name, s.Detail, s.Work.Program) // a benchmark's log keeps only ten lines
	}
	b.ReportMetric(float64(figures.Programs), "programs")
	b.ReportMetric(float64(figures.Programs)/doc.Seconds, "programs/s")
	b.ReportMetric((cmd.ProcessState.UserTime()+cmd.ProcessState.SystemTime()).Seconds()*1000/float64(figures.Runs), "cpu-ms/run")
	b.ReportMetric(float64(figures.Findings), "findings")
	for i := range 4 {
		quarter := slices.Sorted(slices.Values(samples[i*len(samples)/4 : (i+1)*len(samples)/4]))
		b.ReportMetric(float64(quarter[len(quarter)/2])/1000, fmt.Sprintf("MB-in-quarter-%d", i+1))
	}
}
