package cli

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/urfave/cli/v2"
	"golang.org/x/sys/unix"

	"fabt/internal/text"
	"fabt/internal/work"
)

// reader reads flags' values, and keeps the first error.
type reader struct {
	*cli.Context
	err error
	// given lists the flags of the command line, since the context runs a regular expression for each question.
	given []string
}

// IsSet reports whether the flag was given.
func (r *reader) IsSet(name string) bool {
	if r.given == nil {
		r.given = r.LocalFlagNames()
	}
	return slices.Contains(r.given, name)
}

func (r *reader) refuse(err error) { r.err = cmp.Or(r.err, err) }

// read sets a value from its flag, if that was given.
func (r *reader) read(name string, value work.Value) {
	if !r.IsSet(name) {
		return
	}
	if err := value.Set(r.String(name)); err != nil {
		r.refuse(fmt.Errorf("%s: %w", text.Dashed(name), err))
	}
}

// exclude refuses each of the others together with the named flag.
func (r *reader) exclude(name string, others ...string) {
	for _, other := range others {
		if r.IsSet(name) && r.IsSet(other) {
			r.refuse(fmt.Errorf("%s cannot be combined with %s", text.Dashed(name), text.Dashed(other)))
		}
	}
}

func cpuRange(at *[]int) work.Value {
	return work.Value{Set: func(typed string) (err error) {
		*at, err = parseCPUs(typed)
		return err
	}}
}

// parseCPUs keeps the processors of a range that the process may use.
func parseCPUs(s string) ([]int, error) {
	first, last, err := text.ParseCPUs(s)
	if err != nil {
		return nil, err
	}
	var allowed unix.CPUSet
	if err := unix.SchedGetaffinity(0, &allowed); err != nil {
		return nil, err
	}
	var cpus []int
	for cpu := first; cpu <= min(last, len(allowed)*64); cpu++ {
		if allowed.IsSet(cpu) {
			cpus = append(cpus, cpu)
		}
	}
	if cpus == nil {
		return nil, fmt.Errorf("none of the processors %d to %d is in this process's affinity mask", first, last)
	}
	return cpus, nil
}
