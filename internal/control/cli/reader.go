package cli

import (
	"cmp"
	"fmt"
	"math"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"fabt/internal/judge/compare"
	"fabt/internal/text"
	"fabt/internal/text/getopt"
	"fabt/internal/work"
)

// reader reads the values of flags, and keeps the first that was wrong.
type reader struct {
	*cli.Context
	err error
}

// withoutArgs is the reader of a command that takes only flags.
func withoutArgs(c *cli.Context) *reader {
	_, err := getopt.Args(c)
	return &reader{Context: c, err: err}
}

// check notes an error in a flag, naming its variable if the value came from there.
func (r *reader) check(flag string, err error) {
	if err == nil || r.err != nil {
		return
	}
	r.err = fmt.Errorf("%s: %w", r.source(flag), err)
}

func (r *reader) source(flag string) string {
	values := append(r.list(flag), r.String(flag))
	for _, f := range r.Command.Flags {
		if documented, ok := f.(cli.DocGenerationFlag); ok && f.Names()[0] == flag {
			for _, name := range documented.GetEnvVars() {
				if value := os.Getenv(name); value != "" && slices.Contains(values, value) {
					return name
				}
			}
		}
	}
	return "--" + flag
}

func (r *reader) refuse(format string, args ...any) {
	if r.err == nil {
		r.err = fmt.Errorf(format, args...)
	}
}

// given takes an empty value, as from an unset shell variable, for none.
func (r *reader) given(flag string) bool { return r.String(flag) != "" }

func (r *reader) list(flag string) []string {
	return slices.DeleteFunc(slices.Clone(r.StringSlice(flag)), func(value string) bool { return value == "" })
}

// strict reads --strict, under which a baseline may not vanish with a shell variable.
func (r *reader) strict() bool {
	_, inherited := os.LookupEnv(variable("baseline"))
	if r.Bool("strict") && r.IsSet("baseline") && !r.given("baseline") && !inherited {
		r.refuse("--baseline is empty, so --strict has nothing to compare with")
	}
	return r.Bool("strict")
}

// exclusive refuses two flags that contradict each other.
func (r *reader) exclusive(a, b string) {
	if r.given(a) && r.given(b) {
		r.refuse("give --%s or --%s, not both", a, b)
	}
}

func (r *reader) duration(flag string, otherwise time.Duration) time.Duration {
	if !r.given(flag) {
		return otherwise
	}
	d, err := text.ParseDuration(r.String(flag))
	r.check(flag, err)
	return d
}

// read sets a variable from a flag, if that is given.
func (r *reader) read(flag string, value work.Value) {
	if r.given(flag) {
		r.check(flag, value.Set(r.String(flag)))
	}
}

// limit is a duration for which zero makes no sense.
func (r *reader) limit(flag string, otherwise time.Duration) time.Duration {
	r.read(flag, work.Span(&otherwise))
	return otherwise
}

func (r *reader) size(flag string) (size int64) {
	if r.given(flag) {
		r.check(flag, work.Size(&size, math.MaxInt64).Set(strings.TrimSuffix(r.String(flag), "/s")))
	}
	return size
}

// count is 0 when the flag is not given.
func (r *reader) count(flag string, least, most int) (n int) {
	r.read(flag, work.Number(&n, least, most))
	return n
}

// format is one of the choices, by default the first.
func (r *reader) format(choices ...string) string {
	format := cmp.Or(r.String("format"), choices[0])
	r.check("format", oneOf(format, choices))
	return format
}

func oneOf(value string, choices []string) error {
	if slices.Contains(choices, value) {
		return nil
	}
	return fmt.Errorf("%q is not one of %s%s", value, strings.Join(choices, ", "), text.Suggest(value, choices))
}

// path is absolute, since other nodes and later commands start elsewhere.
func (r *reader) path(flag string) string {
	if !r.given(flag) || r.String(flag) == "-" {
		return r.String(flag)
	}
	path, err := filepath.Abs(r.String(flag))
	r.check(flag, err)
	return path
}

func (r *reader) address(flag string) string {
	if _, _, err := net.SplitHostPort(r.String(flag)); err != nil && r.given(flag) {
		r.check(flag, fmt.Errorf("%q is not HOST:PORT or :PORT", r.String(flag)))
	}
	return r.String(flag)
}

// threshold is a fraction. A bare number below 1 could be either that or a percentage.
func (r *reader) threshold() float64 {
	if !r.given("threshold") {
		return compare.DefaultThreshold
	}
	text, marked := strings.CutSuffix(strings.TrimSpace(r.String("threshold")), "%")
	percent, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	if valid := percent >= 0 && percent <= 1e6; err != nil || !valid || !marked && percent > 0 && percent < 1 {
		r.check("threshold", fmt.Errorf("%q is not a clear percentage; write it like 10%% or 0.5%%", r.String("threshold")))
	}
	return percent / 100
}
