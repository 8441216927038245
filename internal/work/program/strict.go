package program

import (
	"errors"
	"slices"
	"strings"
)

// Rule is something that a strict audit may leave out, so that one known fault hides no other.
type Rule string

// The rules. The first six are about a field of completions.
const (
	RuleFlags    Rule = "flags"
	RuleLength   Rule = "len"
	RuleOverflow Rule = "olen"
	RuleTag      Rule = "tag"
	RuleData     Rule = "cq-data"
	RuleSource   Rule = "src-addr"
	// RuleCount is about counters, RuleRelease about multi-receive buffers, and RuleSilence about a closed endpoint's receives.
	RuleCount   Rule = "count"
	RuleRelease Rule = "release"
	RuleSilence Rule = "silence"
)

// Rules lists them all.
var Rules = []Rule{RuleFlags, RuleLength, RuleOverflow, RuleTag, RuleData, RuleSource, RuleCount, RuleRelease, RuleSilence}

// Strict has every audit from here on judge each operation's result and bytes, and
// the Rules. It is for a program that does not say itself what it expects.
type Strict struct{ Rules []Rule }

// Setenv gives the program's processes a variable of the fabric. It comes before all else.
type Setenv struct{ Name, Value string }

func (Strict) statement() {}
func (Setenv) statement() {}

// Environment splits off the variables that a program starts with, as NAME=VALUE.
func Environment(statements []Statement) (env []string, rest []Statement) {
	for i, statement := range statements {
		s, sets := statement.(Setenv)
		if !sets {
			return env, statements[i:]
		}
		env = append(env, s.Name+"="+s.Value)
	}
	return env, nil
}

// Calls counts the statements that call libfabric, reads of a queue apart.
func Calls(statements []Statement) (n int) {
	for _, statement := range statements {
		switch s := statement.(type) {
		case Open, Bind, Enable, Close, Insert, Remove, GetName, SetName, Valid, GetOption, SetOption, GetFlags, SetFlags, Register, Deregister, Post, Cancel:
			n++
		case Alloc:
			n += int(Truth(s.Access&(RemoteRead|RemoteWrite) != 0))
		}
	}
	return n
}

func (c *Checker) followPreamble(statement Statement) error {
	switch s := statement.(type) {
	case Strict:
		unknown := slices.ContainsFunc(s.Rules, func(r Rule) bool { return !slices.Contains(Rules, r) })
		return errors.Join(need(!unknown, "the rules are %v", Rules), need(len(c.eps) == 0, "strict comes before the first open"))
	case Setenv:
		return errors.Join(need(len(c.eps) == 0, "setenv comes first"),
			need(s.Name != "" && !strings.ContainsAny(s.Name, "=\x00") && !strings.Contains(s.Value, "\x00"), "setenv needs a name without = or NUL"))
	}
	return nil
}
