//go:build bench

// Package bench measures fabtget and fabtput against their speed targets.
//
// Ours and the peer run in turn, and medians are compared. A missed target is
// printed, not failed, since it depends on the machine; a failed transfer fails.
package bench

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"testing"

	"fabt/test/transfer/rig"
)

var (
	programs rig.Rig
	rounds   = 7
	table    []string
)

func TestMain(m *testing.M) {
	var err error
	programs, err = rig.Build("bench")
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	if library := os.Getenv("FABT_BENCH_LIBFABRIC"); library != "" {
		programs = programs.With("LD_LIBRARY_PATH=" + library)
	}
	if n, err := strconv.Atoi(os.Getenv("FABT_BENCH_ROUNDS")); err == nil && n > 0 {
		rounds = n
	}
	status := m.Run()
	fmt.Printf("\nMedians of %d interleaved runs, with their range:\n", rounds)
	for _, line := range table {
		fmt.Println(line)
	}
	os.Exit(status)
}

// figure is the samples of one measurement, in order of size. A peer that is
// not installed has none.
type figure []float64

func (f figure) median() float64 { return f[len(f)/2] }

func (f figure) String() string {
	if len(f) == 0 {
		return "no peer"
	}
	return fmt.Sprintf("%s (%s-%s)", short(f.median()), short(f[0]), short(f[len(f)-1]))
}

func short(x float64) string {
	if x >= 100 {
		return fmt.Sprintf("%.0f", x)
	}
	return fmt.Sprintf("%.3g", x)
}

// interleave runs the measurements in turn. A nil one gives no samples.
func interleave(measurements ...func() float64) []figure {
	figures := make([]figure, len(measurements))
	for range rounds {
		for n, measure := range measurements {
			if measure != nil {
				figures[n] = append(figures[n], measure())
				slices.Sort(figures[n])
			}
		}
	}
	return figures
}

// target is a bound on a ratio or a figure.
type target struct {
	words string
	met   func(float64) bool
}

func atLeast(x float64) target {
	return target{"at least " + short(x), func(y float64) bool { return y >= x }}
}

func atMost(x float64) target {
	return target{"at most " + short(x), func(y float64) bool { return y <= x }}
}

func (t target) judge(x float64) string {
	if t.met(x) {
		return t.words + ": met"
	}
	return t.words + ": MISSED"
}

// compare adds a line for the ratio of a to b.
func compare(name string, a, b figure, goal target) {
	line := fmt.Sprintf("%-58s %-22s %-22s", name, a, b)
	if len(a) > 0 && len(b) > 0 {
		ratio := a.median() / b.median()
		line += fmt.Sprintf(" %5.2fx  %s", ratio, goal.judge(ratio))
	}
	record(line)
}

// record prints a line at once too, so that a run that is cut short keeps it.
func record(line string) {
	fmt.Println(line)
	table = append(table, line)
}

// state adds a line for a figure that has a bound of its own.
func state(name string, f figure, goal target) {
	record(fmt.Sprintf("%-58s %-53s %s", name, f, goal.judge(f.median())))
}

// pair runs our two programs, which must pass.
func pair(t *testing.T, provider, getFlags, putFlags string) (get, put rig.Result) {
	t.Helper()
	get, put = programs.On(provider).Pair(t, getFlags, putFlags)
	return get.MustPass(t), put.MustPass(t)
}
