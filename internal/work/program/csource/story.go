package csource

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"fabt/internal/work/program"
)

// story is the statements, as the body of a function.
type story struct {
	lines     []string
	ops       map[program.Op]program.Post
	endpoints int
	// sides counts the processes, up to the last that has an endpoint.
	sides int
	// rawKeys is true for a provider whose keys must be mapped.
	rawKeys bool
	// strict is true once the audits spell out all that they do.
	strict bool
}

func tell(statements []program.Statement, provider string) *story {
	s := &story{ops: map[program.Op]program.Post{}, sides: 1, rawKeys: provider == "ucx"}
	statements = endAtObjection(statements)
	for len(statements) > 0 {
		op, succeeds := success(statements)
		if succeeds {
			s.add("SUCCEEDS(%v);", op)
			statements = statements[2:]
			continue
		}
		if s.openEnabled(statements) {
			statements = statements[3:]
			continue
		}
		if !s.control(statements[0]) && !s.memory(statements[0]) && !s.data(statements[0]) {
			s.observation(statements[0])
		}
		statements = statements[1:]
	}
	return s
}

// bound is a condition that stays false once it is.
var bound = regexp.MustCompile(`^(\w+\(\w+\) <= \d+|(misplaced|events)\(\w+\) == 0)$`)

// endAtObjection lets the last wait end as the runner's did, if the model objected to an entry in its midst.
func endAtObjection(statements []program.Statement) []program.Statement {
	at := len(statements) - 3
	if at < 0 {
		return statements
	}
	await, awaits := statements[at].(program.Await)
	objection, _ := statements[at+2].(program.Expect)
	if !awaits || statements[at+1] != (program.Settle{}) || !bound.MatchString(string(objection.That)) {
		return statements
	}
	await.Until = "(" + await.Until + ") || !(" + objection.That + ")"
	return slices.Concat(statements[:at], []program.Statement{await}, statements[at+1:])
}

// success finds the commonest pair of statements: a wait for a completion, which must be a good one.
func success(statements []program.Statement) (op program.Op, found bool) {
	await, awaits := statements[0].(program.Await)
	if !awaits || len(statements) < 2 || len(await.Offering) > 0 {
		return 0, false
	}
	expect, _ := statements[1].(program.Expect)
	_, _ = fmt.Sscanf(string(await.Until), "count(op%d)", &op) // the comparison finds a mismatch
	return op, await.Until == program.If("count(%v) > 0", op) && expect.That == program.If("%v[0].err == 0", op)
}

func (s *story) add(format string, args ...any) {
	s.lines = append(s.lines, fmt.Sprintf(format, args...))
}

var declaration = regexp.MustCompile(`^struct \w+ \*(\w+) = `)

// String leaves a handle unnamed if nothing uses it.
func (s *story) String() string {
	uses := uses(strings.Join(s.lines, "\n"))
	var b strings.Builder
	for _, line := range s.lines {
		m := declaration.FindStringSubmatch(line)
		if m != nil && uses[m[1]] == 1 {
			line = strings.TrimPrefix(line, m[0])
		}
		b.WriteString(strings.TrimRight("\t"+line, "\t") + "\n")
	}
	return "static void story(void)\n{\n" + b.String() + "}"
}

func bits(names fmt.Stringer) string {
	if names.String() == "0x0" {
		return "0"
	}
	return strings.ReplaceAll(names.String(), "|", " | ")
}

// designators lists the fields of an initializer that are set. Each comes as a name and a value.
func designators(fields ...string) string {
	var set []string
	for field := range slices.Chunk(fields, 2) {
		if field[1] != "" && field[1] != "0" {
			set = append(set, "."+field[0]+" = "+field[1])
		}
	}
	return cmp.Or(strings.Join(set, ", "), "0")
}

func when(on bool, value string) string {
	if on {
		return value
	}
	return ""
}

// openEnabled tells the three statements that ready an endpoint as one, if they come next.
func (s *story) openEnabled(statements []program.Statement) bool {
	o, opens := statements[0].(program.Open)
	if !opens || len(statements) < 3 || statements[1] != (program.Bind{EP: o.EP}) || statements[2] != (program.Enable{EP: o.EP}) {
		return false
	}
	s.add("struct ep *%v = enabled(%s);", o.EP, s.open(o))
	return true
}

var sides = map[program.Side]int{program.Put: 1, program.Get: 2, program.Third: 3}

// open gives the call that makes an endpoint.
func (s *story) open(o program.Open) string {
	s.endpoints, s.sides = s.endpoints+1, max(s.sides, sides[o.Side])
	return fmt.Sprintf("endpoint(%s, (struct wish){%s})", strings.ToUpper(string(o.Side)), designators(
		"caps", bits(o.Caps), "rich", when(o.Rich, "true"), "order", when(o.Ordered, "FI_ORDER_SAW"),
		"default_flags", bits(o.DefaultFlags), "bind_flags", when(o.Selective, "FI_SELECTIVE_COMPLETION"),
		"cq_size", fmt.Sprint(o.CQSize), "peers", fmt.Sprint(o.Peers), "queue_size", fmt.Sprint(o.QueueSize),
		"format", labelled("FI_CQ_FORMAT_", strings.ToUpper(string(o.Format))), "wait", labelled("FI_WAIT_", strings.ToUpper(string(o.Wait))),
		"automatic", when(o.Auto, "true"), "counted", when(o.Counted, "true"),
		"described", when(o.Described, "true"), "local_mode", when(o.LocalMode, "true"),
		"beside", when(o.Beside != 0, o.Beside.String())))
}

func (s *story) control(statement program.Statement) bool {
	switch c := statement.(type) {
	case program.Open:
		s.add("struct ep *%v = %s;", c.EP, s.open(c))
	case program.Bind:
		s.add("ON(%[1]v) bind_queues(%[1]v);", c.EP)
	case program.Enable:
		s.add("ON(%[1]v) enable(%[1]v);", c.EP)
	case program.Close:
		if c.Part == "" {
			s.add("ON(%[1]v) close_endpoint(%[1]v);", c.EP)
		} else {
			s.call(c.EP, c.Try, "fi_close(&%v->%s->fid)", c.EP, c.Part)
		}
	case program.Insert:
		s.add("ON(%[1]v) insert(%[1]v, %[2]v);", c.EP, c.Peer)
	case program.Remove:
		s.call(c.EP, false, "fi_av_remove(%[1]v->av, &addr(%[1]v, %[2]v), 1, 0)", c.EP, c.Peer)
	case program.GetName:
		s.add("ON(%[1]v) OUTPUT(%[2]d, fi_getname(&%[1]v->ep->fid, out, &all->size));", c.EP, c.Size)
	case program.SetName:
		s.call(c.EP, true, "fi_setname(&%v->ep->fid, %[2]v->name, %[2]v->namelen)", c.EP, c.Like)
	case program.Valid:
		s.call(c.EP, true, "%svalid(%v->ep, %s, %s, &all->size)", c.Call.Kind().Through(program.FormPlain), c.EP, c.Datatype, c.Operation)
	case program.Census:
		s.add("ON(%[1]v) census(%[1]v, %[2]d);", c.EP, c.Times)
	case program.Leave:
		s.sides = sides[program.Third]
		s.add("leave();")
	case program.Routine:
		s.add("ROUTINE(routine_%s, %s);", c.Name, quote(c.Variant))
	case program.GetOption:
		s.add("ON(%[1]v) OUTPUT(%[2]d, fi_getopt(&%[1]v->ep->fid, FI_OPT_ENDPOINT, %[3]s, out, &all->size));", c.EP, c.Size, option(c.Option))
	case program.SetOption:
		s.call(c.EP, true, "fi_setopt(&%v->ep->fid, FI_OPT_ENDPOINT, %s, &(uint%d_t){%du}, %d)", c.EP, option(c.Option), 8*c.Size, c.Value, c.Size)
	case program.GetFlags:
		s.add("ON(%[1]v) all->value = %[2]s, all->rc = fi_control(&%[1]v->ep->fid, FI_GETOPSFLAG, &all->value);", c.EP, bits(c.Flags))
	case program.SetFlags:
		s.call(c.EP, true, "fi_control(&%v->ep->fid, FI_SETOPSFLAG, &(uint64_t){%s})", c.EP, bits(c.Flags))
	default:
		return false
	}
	return true
}

// call adds one that must succeed or, with try, sets rc.
func (s *story) call(owner fmt.Stringer, try bool, format string, args ...any) {
	if try {
		s.add("ON(%v) all->rc = %s;", owner, fmt.Sprintf(format, args...))
	} else {
		s.add("ON(%v) OK(%s);", owner, fmt.Sprintf(format, args...))
	}
}

func option(o program.Option) string {
	return fmt.Sprintf("%d /* %s */", o.Number, commentText(o.Name))
}

func (s *story) memory(statement program.Statement) bool {
	switch m := statement.(type) {
	case program.Alloc:
		s.add("struct buffer *%v = buffer(%v, %d, %s);", m.Buffer, m.EP, m.Size, bits(m.Access))
		s.store(m.Buffer, m.Content)
	case program.Register:
		s.call(m.Buffer, m.Try, "register_as(%v, %s, %s)", m.Buffer, bits(m.Access), cmp.Or(when(m.KeyOf != 0, m.KeyOf.String()+"->key"), "0"))
	case program.Deregister:
		s.add("ON(%[1]v) deregister(%[1]v);", m.Buffer)
	case program.Remap:
		s.add("ON(%[1]v) remap(%[1]v);", m.Buffer)
	case program.Store:
		s.store(m.Buffer, m.Content)
	case program.Verify:
		macro := cmp.Or(when(m.Eventually, "AWAIT"), "EXPECT")
		s.add("%s(%sholds(%v, %s), %s);", macro, when(m.Not, "!"), m.Buffer, pieces(m.Content), quote(cmp.Or(m.Want, "these bytes, and no others")))
	default:
		return false
	}
	return true
}

func (s *story) store(b program.Buffer, content []program.Piece) {
	if len(content) > 0 {
		s.add("ON(%[1]v) paint(%[1]v->at, %[2]s, %[1]v->at);", b, pieces(content))
	}
}

func pieces(content []program.Piece) string {
	var each []string
	for _, p := range content {
		switch {
		case p.Seed == program.Any:
			each = append(each, fmt.Sprintf("{%d, %d, .seed = ANY}", p.Offset, p.Span().Size))
		case p.Bytes != "":
			each = append(each, fmt.Sprintf("{%d, %d, .bytes = %s}", p.Offset, p.Size, quote(p.Bytes[p.From:][:p.Size])))
		case p.Size > 0:
			each = append(each, fmt.Sprintf("{%d, %d, .seed = %d%s%s}", p.Offset, p.Size, p.Seed,
				when(p.From != 0, fmt.Sprint(", .from = ", p.From)), when(p.Times != 0, fmt.Sprint(", .times = ", p.Times))))
		}
	}
	return "PIECES(" + cmp.Or(strings.Join(each, ", "), "{.size = 0}") + ")"
}

var modes = map[program.Mode]string{
	program.Reading: "READING", program.ReadingFrom: "READING_FROM", program.ProgressOnly: "PROGRESS_ONLY",
	program.Sleeping: "SLEEPING", program.NoProgress: "NO_PROGRESS",
}

func (s *story) observation(statement program.Statement) {
	switch o := statement.(type) {
	case program.Attend:
		s.add("ON(%[1]v) %[1]v->mode = %[2]s;", o.EP, modes[o.Mode])
	case program.Poll:
		s.add("ON(%[1]v) attend(%[1]v, %[1]v->mode);", o.EP)
	case program.Block:
		s.add("ON(%[1]v) block(%[1]v, %[2]d);", o.EP, o.Timeout)
	case program.Signal:
		s.add(`AWAIT(!%[1]v->waiting, "fi_cq_signal to end fi_cq_sread", ON(%[1]v) OK(fi_cq_signal(%[1]v->cq)));`, o.EP)
	case program.Settle:
		s.add("settle();")
	case program.Await:
		var offers []string
		for _, op := range o.Offering {
			offers = append(offers, fmt.Sprintf("\n\t\tOFFER(%v, %d, %s)", op, s.ops[op].Count(), s.dataCall(s.ops[op])))
		}
		s.add("AWAIT(%s, %s%s);", s.condition(o.Until), quote(o.Want), labelled(",", strings.Join(offers, ";")))
	case program.Expect:
		s.add("EXPECT(%s, %s);", s.condition(o.That), quote(o.Want))
	case program.Assume:
		s.add("ASSUME(%s);", s.condition(o.That))
	case program.Note:
		if o.Text != "" {
			s.add("")
			s.add("/* %s */", commentText(o.Text))
		}
	case program.Audit:
		if !s.strict {
			s.add("read_to_the_end();")
		}
	case program.Strict:
		s.strict = true
	case program.Setenv: // main does that
	case program.Reset:
		s.add("close_all();")
	default:
		panic(fmt.Sprintf("no C for %T", statement))
	}
}
