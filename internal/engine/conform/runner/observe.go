package runner

import (
	"fmt"
	"slices"
	"strings"

	"fabt/internal/engine/conform/model"
	"fabt/internal/engine/lifecycle"
	"fabt/internal/fabric"
	"fabt/internal/work/program"
)

// Value computes a condition over what has been observed, and adds nothing to the program.
func (r *Runner) Value(c program.Condition) uint64 {
	n, err := c.Parse()
	if err != nil {
		panic(err) // only a case asks, and a saved program has been checked
	}
	return n.Value(r.Observe)
}

// Holds is Value as a truth.
func (r *Runner) Holds(c program.Condition) bool { return r.Value(c) != 0 }

// all returns the entries that a term is about.
func (r *Runner) all(t program.Term) []model.Completion {
	if t.Op != 0 {
		return r.ops[t.Op].entries
	} else if t.EP != 0 {
		return r.eps[t.EP].log
	}
	return nil
}

// counted leaves out an entry that only releases an operation's buffer.
func counted(t program.Term, c model.Completion) bool { return t.Op == 0 || !c.OnlyReleases() }

func (r *Runner) entry(t program.Term) (model.Completion, bool) {
	left := t.Index
	for _, c := range r.all(t) {
		if !counted(t, c) {
			continue
		}
		if left == 0 {
			return c, true
		}
		left--
	}
	return model.Completion{}, false
}

func (r *Runner) count(t program.Term, is func(model.Completion) bool) (n uint64) {
	for _, c := range r.all(t) {
		n += program.Truth(is(c))
	}
	return n
}

// Observe gives one term of a condition.
func (r *Runner) Observe(t program.Term) uint64 {
	switch {
	case t.IsField:
		c, _ := r.entry(t)
		return map[string]uint64{
			"flags": c.Flags, "len": uint64(c.Len), "olen": uint64(c.Overflow), "err": uint64(c.Code), "tag": c.Tag,
			"data": c.Data, "buf": uint64(c.Buf), "source": uint64(c.Source), "context": uint64(c.Context),
		}[t.Name]
	case t.Name == "count":
		return r.count(t, func(c model.Completion) bool { return counted(t, c) })
	case t.Op != 0:
		return r.observeOp(t, r.ops[t.Op])
	case t.EP != 0:
		return r.observeEndpoint(t, r.eps[t.EP])
	case t.Buffer != 0:
		return uint64(r.buffers[t.Buffer].Local)
	case t.Name == "rc" && r.last.Failed != nil:
		return -uint64(r.last.Failed.Code)
	}
	return map[string]uint64{"value": r.value, "size": r.size, "spill": r.spill}[t.Name]
}

func (r *Runner) observeOp(t program.Term, o *operation) uint64 {
	switch t.Name {
	case "failures":
		return r.count(t, func(c model.Completion) bool { return c.Code != 0 })
	case "cancelled":
		return r.count(t, func(c model.Completion) bool { return c.Code == fabric.ErrCanceled })
	case "misplaced":
		return r.count(t, r.model.Misplaced)
	case "releases":
		return r.count(t, model.Completion.Releases)
	case "late":
		release := slices.IndexFunc(o.entries, model.Completion.Releases)
		return program.Truth(release >= 0) * uint64(len(o.entries)-1-release)
	case "reported":
		seen := map[uint64]bool{}
		for _, c := range r.eps[t.EP].log {
			if c.Of == 0 && c.Code == 0 && c.Data-o.Data < uint64(o.Count()) {
				seen[c.Data] = true
			}
		}
		return uint64(len(seen))
	}
	return uint64(o.posted)
}

var counters = []string{"sent", "senterrors", "received", "receivederrors"}

func (r *Runner) observeEndpoint(t program.Term, e *endpoint) uint64 {
	switch t.Name {
	case "strays":
		return r.count(t, func(c model.Completion) bool { return c.Of == 0 })
	case "sent", "senterrors", "received", "receivederrors":
		return e.counts[slices.Index(counters, t.Name)]
	case "events":
		return uint64(len(e.events))
	case "namelen":
		return uint64(len(e.name))
	case "waiting":
		return program.Truth(e.waiting)
	case "slept":
		return program.Truth(e.waiting) * uint64((lifecycle.Now() - e.since).Milliseconds())
	case "blocked":
		return uint64(e.blocked.Milliseconds())
	}
	return uint64(e.peers[t.Peer])
}

// describe tells a person what the terms of a condition are.
func (r *Runner) describe(c program.Condition) string {
	n, _ := c.Parse() // the checker has
	var fields, entries []string
	for _, t := range n.Terms() {
		field, entry := r.describeTerm(t)
		fields, entries = addNew(fields, field), addNew(entries, entry)
	}
	if len(fields) > 0 && len(entries) > 0 {
		return strings.Join(fields, ", ") + " in " + strings.Join(entries, " and ")
	}
	return strings.Join(append(fields, entries...), " and ")
}

func addNew(list []string, item string) []string {
	if item == "" || slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}

func (r *Runner) describeTerm(t program.Term) (field, entry string) {
	value := r.Observe(t)
	if t.IsField {
		c, exists := r.entry(t)
		if !exists {
			return "", "no completion"
		}
		return describeField(t.Name, value), c.String()
	}
	switch t.Name {
	case "addr", "base", "namelen", "posted":
		return "", ""
	case "rc":
		if r.last.Failed == nil {
			return "success", ""
		}
		return r.last.Failed.Code.Error(), ""
	case "value":
		return fmt.Sprintf("%d (%#x)", value, value), ""
	case "sent", "received":
		return fmt.Sprint("a count of ", value), ""
	case "senterrors", "receivederrors":
		return fmt.Sprint(value, " errors"), ""
	case "events":
		return strings.Join(r.eps[t.EP].events, " and "), ""
	case "size":
		return fmt.Sprint("a size of ", value), ""
	case "spill":
		return fmt.Sprint(value, " bytes written past it"), ""
	case "waiting", "slept":
		return "a reader that is " + map[bool]string{true: "asleep", false: "kept awake"}[r.eps[t.EP].waiting], ""
	case "blocked":
		return fmt.Sprintf("a return after %d ms", value), ""
	}
	const shown = 4
	list := r.all(t)
	if len(list) > shown {
		return "", fmt.Sprintf("%d completions, the last %v", len(list), list[len(list)-shown:])
	}
	return "", fmt.Sprint(list)
}

// describeField gives a field that an entry's own description lacks.
func describeField(name string, value uint64) string {
	switch {
	case name == "tag", name == "data", name == "buf":
		return fmt.Sprintf("%s %#x", name, value)
	case name != "source":
		return ""
	case value == program.UnwrittenSource:
		return "src_addr left unwritten"
	case value == program.NoSource:
		return "source FI_ADDR_NOTAVAIL"
	}
	return fmt.Sprint("source ", value)
}
