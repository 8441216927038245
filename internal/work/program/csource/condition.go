package csource

import (
	"fmt"

	"fabt/internal/work/program"
)

func (s *story) condition(c program.Condition) string {
	n, _ := c.Parse() // the program has been checked
	return s.expression(n, "")
}

// expression brackets every operand but those that C and a reader cannot mistake.
func (s *story) expression(n program.Node, parent string) string {
	switch {
	case n.Term != nil:
		return s.term(*n.Term)
	case len(n.Operands) == 0:
		return n.Text
	case len(n.Operands) == 1 && parent == "unary": // two minus signs would decrement
		return "(" + s.expression(n, "") + ")"
	case len(n.Operands) == 1:
		return n.Operator + s.expression(n.Operands[0], "unary")
	}
	text := s.expression(n.Operands[0], n.Operator) + " " + n.Operator + " " + s.expression(n.Operands[1], n.Operator)
	logical := map[string]bool{"&&": true, "||": true}
	if parent == "" || parent == n.Operator && (logical[parent] || parent == "|" || parent == "+") || logical[parent] && !logical[n.Operator] {
		return text
	}
	return "(" + text + ")"
}

func (s *story) term(t program.Term) string {
	switch {
	case t.IsField && t.Op != 0:
		return fmt.Sprintf("entry(%v, %d)->%s", t.Op, t.Index, t.Name)
	case t.IsField:
		return fmt.Sprintf("nth_read(%v, %d)->%s", t.EP, t.Index, t.Name)
	case t.Name == "posted":
		return fmt.Sprintf("(uint64_t)%v->posted", t.Op)
	case t.Name == "reported":
		return fmt.Sprintf("reported(%v, %v, %s)", t.Op, t.EP, hex(s.ops[t.Op].Data))
	case t.Op != 0:
		return fmt.Sprintf("%s(%v)", t.Name, t.Op)
	case t.Buffer != 0:
		return fmt.Sprintf("(uintptr_t)%v->at", t.Buffer)
	case t.Peer != 0:
		return fmt.Sprintf("addr(%v, %v)", t.EP, t.Peer)
	case t.Name == "count":
		return fmt.Sprintf("logged(%v)", t.EP)
	case t.Name == "strays":
		return fmt.Sprintf("strays(%v)", t.EP)
	case t.EP != 0:
		return fmt.Sprintf("%v->%s", t.EP, t.Name)
	}
	return "all->" + t.Name
}
