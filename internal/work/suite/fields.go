package suite

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"fabt/internal/text"
	"fabt/internal/work"
	"fabt/internal/work/catalog"
)

// field is one key of a step in a suite file. A list's items are set one by one.
// get gives nothing for a default, which keeps a printed suite short.
type field struct {
	key    string
	isList bool
	set    func(s *Step, text string) error
	get    func(s *Step) []string
}

// fields are in the order in which they are printed. name, env and matrix have
// shapes of their own.
var fields = []field{
	choice("side", func(s *Step) *Side { return &s.Side }, "both", Get, Put),
	{"modes", true, addMode, func(s *Step) []string { return texts(s.Modes) }},
	{"provider", false, func(s *Step, v string) error { s.Provider = v; return nil }, func(s *Step) []string { return unless(s.Provider, "") }},
	{"op", false, setOp, func(s *Step) []string { return unless(s.Workload.Op, "") }},
	size("size", func(s *Step) *int64 { return &s.Workload.Size }, work.MaxSize),
	size("bytes", func(s *Step) *int64 { return &s.Workload.Bytes }, 1<<50),
	span("duration", func(s *Step) *time.Duration { return &s.Workload.Duration }),
	number("depth", func(s *Step) *int { return &s.Workload.Depth }, 1, work.MaxDepth),
	{"verify", false, setVerify, func(s *Step) []string { return when(s.Workload.Unverified, "none") }},
	truth("latency", func(s *Step) *bool { return &s.Workload.Latency }),
	number("sessions", func(s *Step) *int { return &s.Sessions }, 1, work.MaxSessions),
	number("processes", func(s *Step) *int { return &s.Processes }, 1, 256),
	number("clients", func(s *Step) *int { return &s.Clients }, 1, work.MaxSessions),
	{"case", false, setCase, func(s *Step) []string { return unless(s.Case, "") }},
	choice("fault", func(s *Step) *Fault { return &s.Fault }, "none", Faults...),
	truth("soak", func(s *Step) *bool { return &s.Soak }),
	choice("measure", func(s *Step) *work.Measure { return &s.Measure }, "auto", work.Duration, work.Bandwidth, work.MessageRate, work.RoundTrip),
	number("samples", func(s *Step) *int { return &s.Samples }, 1, 10_000),
	span("timeout", func(s *Step) *time.Duration { return &s.Timeout }),
	span("stall-timeout", func(s *Step) *time.Duration { return &s.StallTimeout }),
	number("priority", func(s *Step) *int { return &s.Priority }, -1_000_000, 1_000_000),
	{"needs", true, func(s *Step, v string) error { s.Needs = append(s.Needs, v); return nil }, func(s *Step) []string { return s.Needs }},
	{"nodes", true, addNodes, func(s *Step) []string { return s.Nodes }},
}

func when(condition bool, text string) []string {
	if condition {
		return []string{text}
	}
	return nil
}

func unless(text, usual string) []string { return when(text != usual, text) }

func texts[T ~string](values []T) []string {
	var all []string
	for _, value := range values {
		all = append(all, string(value))
	}
	return all
}

// pick finds text among the choices, in whatever case it was typed.
func pick(s string, choices ...string) (string, error) {
	if i := slices.Index(choices, strings.ToLower(s)); i >= 0 {
		return choices[i], nil
	}
	return "", fmt.Errorf("%q is not one of %s%s", s, strings.Join(choices, ", "), text.Suggest(s, choices))
}

// choice is a field whose zero value is spelled usual.
func choice[T ~string](key string, at func(*Step) *T, usual string, others ...T) field {
	return field{key, false, func(s *Step, text string) error {
		picked, err := pick(text, append([]string{usual}, texts(others)...)...)
		if *at(s) = ""; picked != usual {
			*at(s) = T(picked)
		}
		return err
	}, func(s *Step) []string { return unless(string(*at(s)), "") }}
}

func number(key string, at func(*Step) *int, least, most int) field {
	return field{key, false, func(s *Step, text string) (err error) {
		if *at(s), err = strconv.Atoi(text); err != nil || *at(s) < least || *at(s) > most {
			return fmt.Errorf("%q is not a whole number from %d to %d", text, least, most)
		}
		return nil
	}, func(s *Step) []string { return unless(strconv.Itoa(*at(s)), "0") }}
}

func size(key string, at func(*Step) *int64, most int64) field {
	return field{key, false, func(s *Step, typed string) (err error) {
		if *at(s), err = text.ParseSize(typed); err == nil && (*at(s) < 1 || *at(s) > most) {
			return fmt.Errorf("%q is not from 1B to %s", typed, text.FormatSize(most))
		}
		return err
	}, func(s *Step) []string { return when(*at(s) != 0, text.FormatSize(*at(s))) }}
}

func span(key string, at func(*Step) *time.Duration) field {
	return field{key, false, func(s *Step, typed string) (err error) {
		if *at(s), err = text.ParseDuration(typed); err == nil && *at(s) == 0 {
			return errors.New("it must be more than 0")
		}
		return err
	}, func(s *Step) []string { return when(*at(s) != 0, at(s).String()) }}
}

func truth(key string, at func(*Step) *bool) field {
	return field{key, false, func(s *Step, typed string) (err error) {
		*at(s), err = text.ParseBool(typed)
		return err
	}, func(s *Step) []string { return when(*at(s), "true") }}
}

// addMode also takes fabtsuite's spelling of a set: "default", or "a,b".
func addMode(s *Step, text string) error {
	for _, word := range strings.FieldsFunc(text, func(r rune) bool { return r == ',' || r == ' ' }) {
		mode, err := pick(word, append([]string{"default"}, texts(Modes)...)...)
		if err != nil {
			return err
		}
		if mode != "default" && !s.Has(Mode(mode)) {
			s.Modes = append(s.Modes, Mode(mode))
		}
	}
	return nil
}

// hostRange finds Slurm's n[1-16], which as a glob would match only n1 and n6.
var hostRange = regexp.MustCompile(`\[[^\]]*(\d\d-\d|\d-\d\d)`)

func addNodes(s *Step, text string) error {
	if hostRange.MatchString(text) {
		return fmt.Errorf(`%q is a host list, not a glob; for n1 to n16, write ["n[1-9]", "n1[0-6]"]`, text)
	}
	s.Nodes = append(s.Nodes, text)
	return nil
}

func setOp(s *Step, text string) (err error) {
	s.Workload.Op, err = pick(text, "write", "read")
	return err
}

func setVerify(s *Step, typed string) error {
	if on, err := text.ParseBool(typed); err == nil {
		s.Workload.Unverified = !on
		return nil
	}
	picked, err := pick(typed, "full", "none")
	s.Workload.Unverified = picked == "none"
	return err
}

func setCase(s *Step, typed string) error {
	c, found := catalog.Find(typed)
	if s.Case, s.Reference = c.Name, c.Reference; found {
		return nil
	}
	var names []string
	for _, c := range catalog.Cases() {
		names = append(names, c.Name)
	}
	return fmt.Errorf("there is no conformance case %q%s", typed, text.Suggest(typed, names))
}
