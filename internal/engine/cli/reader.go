package cli

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"time"

	"fabt/internal/text"

	"github.com/urfave/cli/v2"
	"golang.org/x/sys/unix"
)

// reader reads flags' values, and keeps the first error.
type reader struct {
	*cli.Context
	err error
}

func (r *reader) refuse(format string, args ...any) {
	if r.err == nil {
		r.err = fmt.Errorf(format, args...)
	}
}

// value parses a flag, if it was given.
func value[T any](r *reader, name string, byDefault T, parse func(string) (T, error)) T {
	if !r.IsSet(name) {
		return byDefault
	}
	v, err := parse(r.String(name))
	if err != nil {
		r.refuse("%s: %w", text.Dashed(name), err)
	}
	return v
}

func (r *reader) count(name string, byDefault, most int) int {
	return value(r, name, byDefault, func(text string) (int, error) {
		n, err := strconv.Atoi(text)
		if err != nil || n < 1 || n > most {
			return 0, fmt.Errorf("%q is not a number from 1 to the limit of %d", text, most)
		}
		return n, nil
	})
}

func (r *reader) size(name string, byDefault, most int64) int64 {
	return value(r, name, byDefault, func(s string) (int64, error) {
		n, err := text.ParseSize(s)
		if err == nil && n < 1 {
			err = errors.New("must be at least one byte")
		} else if err == nil && n > most {
			err = fmt.Errorf("%s is above the limit of %s", s, text.FormatSize(most))
		}
		return n, err
	})
}

const anySize = math.MaxInt64

func (r *reader) duration(name string, byDefault time.Duration) time.Duration {
	return value(r, name, byDefault, func(s string) (time.Duration, error) {
		d, err := text.ParseDuration(s)
		if err == nil && d == 0 {
			err = errors.New("must be more than zero")
		}
		return d, err
	})
}

// second reports whether a flag of two choices names the second.
func (r *reader) second(name, first, second string) bool {
	return value(r, name, false, func(s string) (bool, error) {
		if s != first && s != second {
			return false, fmt.Errorf("%q is neither %s nor %s%s", s, first, second, text.Suggest(s, []string{first, second}))
		}
		return s == second, nil
	})
}

// exclude refuses each of the others together with the named flag.
func (r *reader) exclude(name string, others ...string) {
	for _, other := range others {
		if r.IsSet(name) && r.IsSet(other) {
			r.refuse("%s cannot be combined with %s", text.Dashed(name), text.Dashed(other))
		}
	}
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
