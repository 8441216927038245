package fuzz

import (
	"slices"

	"fabt/internal/work/program"
)

// ladder has a size for each of the protocols that providers usually have.
var ladder = []int{8, 1021, 20_011, 300_007}

// Shrink makes a plan smaller and plainer for as long as it still fails, which is all that it knows of it.
func Shrink(plan Plan, fails func(*Plan) bool) Plan {
	s := shrinker{plan, fails, true}
	for s.changed {
		s.changed = false
		s.dropActions()
		s.simplifyEndpoints()
		for i := range s.Actions {
			s.simplify(i)
		}
	}
	return s.Plan
}

type shrinker struct {
	Plan
	fails   func(*Plan) bool
	changed bool
}

// try keeps a change if the plan still fails.
func (s *shrinker) try(change func(*Plan)) bool {
	other := s.Plan
	other.Actions = slices.Clone(s.Actions)
	change(&other)
	if other.Traits == s.Traits && other.Endpoints == s.Endpoints && slices.Equal(other.Actions, s.Actions) || !s.fails(&other) {
		return false
	}
	s.Plan, s.changed = other, true
	return true
}

// dropActions goes from long runs to single actions, and from the end, which a failure often has not reached.
func (s *shrinker) dropActions() {
	for run := (len(s.Actions) + 1) / 2; run > 0; run /= 2 {
		for end := len(s.Actions); end > 0; end = min(end-run, len(s.Actions)) {
			s.try(func(p *Plan) { p.Actions = slices.Delete(p.Actions, max(end-run, 0), end) })
		}
	}
}

func (s *shrinker) simplifyEndpoints() {
	s.try(func(p *Plan) { p.Traits, p.Endpoints = 0, [slots]Features{} })
	s.try(func(p *Plan) { p.Endpoints = [slots]Features{} })
	s.try(func(p *Plan) { p.Traits &= settings })
	for _, f := range s.Traits.each() {
		s.try(func(p *Plan) { p.Traits &^= f })
	}
	for i := range s.Endpoints {
		for _, f := range s.Endpoints[i].each() {
			s.try(func(p *Plan) { p.Endpoints[i] &^= f })
		}
	}
	for high := slots - 1; high > 1; high-- {
		for low := range 2 {
			s.try(func(p *Plan) { p.move(high, low) })
		}
	}
}

// move gives all that one slot does to another.
func (p *Plan) move(from, to int) {
	for i := range p.Actions {
		for _, slot := range []*int{&p.Actions[i].From, &p.Actions[i].To} {
			if *slot == from {
				*slot = to
				p.Endpoints[to] |= p.Endpoints[from]
			}
		}
	}
}

func (s *shrinker) simplify(i int) {
	try := func(change func(*Action)) bool { return s.try(func(p *Plan) { change(&p.Actions[i]) }) }
	if s.Actions[i].Verb == Transfer {
		try(func(a *Action) { a.Verb = Prepost })
	}
	if s.Actions[i].Verb == Transfer || s.Actions[i].Verb == Prepost {
		_ = try(func(a *Action) { *a = Action{Verb: Arrive, From: a.From} }) || try(func(a *Action) { *a = Action{Verb: Arrive, From: a.To} })
	}
	if s.Actions[i].Verb == Arrive {
		return
	}
	try(func(a *Action) { *a = Action{Verb: a.Verb, From: a.From, To: a.To, Size: ladder[0]} })
	try(func(a *Action) { a.Traits, a.Form, a.Pick = a.Traits&kinds, 0, 0 })
	for _, size := range ladder {
		if (size < s.Actions[i].Size || s.Actions[i].Size < ladder[0]) && try(func(a *Action) { a.Size = size }) {
			break
		}
	}
	for _, f := range slices.Backward(s.Actions[i].Traits.each()) {
		try(func(a *Action) { a.Traits &^= f })
	}
	try(func(a *Action) { a.Form = 0 })
	try(func(a *Action) { a.Pick = 0 })
}

// exchanged is the plan with one kind of transfer in place of another.
func (p Plan) exchanged(kind, other Features) *Plan {
	p.Actions = slices.Clone(p.Actions)
	for i, a := range p.Actions {
		if a.Traits&kinds == kind&^Msg {
			p.Actions[i].Traits = a.Traits&^kind | other
		}
	}
	return &p
}

// trim drops the insertions of peers that are only heard from. A plan has them, since some bugs need them.
func trim(statements []program.Statement, fails func([]program.Statement) bool) []program.Statement {
	for i := len(statements) - 1; i >= 0; i-- {
		_, inserts := statements[i].(program.Insert)
		if !inserts {
			continue
		}
		shorter := slices.Delete(slices.Clone(statements), i, i+1)
		var checker program.Checker
		refused := slices.ContainsFunc(shorter, func(s program.Statement) bool { return checker.Check(s) != nil })
		if !refused && fails(shorter) {
			statements = shorter
		}
	}
	return statements
}
