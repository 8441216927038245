package program

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"slices"
	"strconv"
	"strings"
)

// Condition is an expression over what has been observed, with Go's operators
// on unsigned numbers. docs/programs.md lists its terms.
type Condition string

// If formats a condition.
func If(format string, args ...any) Condition { return Condition(fmt.Sprintf(format, args...)) }

const longestCondition = 1000

// Node is a parsed condition: an operator on its Operands, a Term, or else a Number.
type Node struct {
	Operator string
	Operands []Node
	Term     *Term
	Number   uint64
	// Text is how the number was written.
	Text string
}

// Term is one observation: a variable, a function of handles, or a field of a completion.
type Term struct {
	Name string
	// A field is of the Index'th completion of Op, or in EP's queue. Past the last, it is 0.
	IsField bool
	Index   int
	Op      Op
	EP      EP
	Peer    EP
	Buffer  Buffer
}

var (
	variables   = []string{"rc", "value", "size", "spill"}
	entryFields = []string{"flags", "len", "olen", "err", "tag", "data", "buf", "source", "context"}
	// functions gives the handles that each takes.
	functions = map[string][]string{
		"count": {"op", "ep"}, "posted": {"op"}, "failures": {"op"}, "cancelled": {"op"}, "misplaced": {"op"},
		"releases": {"op"}, "late": {"op"}, "reported": {"op ep"},
		"events": {"ep"}, "sent": {"ep"}, "senterrors": {"ep"}, "received": {"ep"}, "receivederrors": {"ep"},
		"namelen": {"ep"}, "strays": {"ep"}, "waiting": {"ep"}, "slept": {"ep"}, "blocked": {"ep"}, "addr": {"ep ep"}, "base": {"buf"},
	}
	operators = strings.Fields("|| && == != < <= > >= + - | &")
)

// Parse fails for a name or an operator that conditions lack.
func (c Condition) Parse() (Node, error) {
	if len(c) > longestCondition {
		return Node{}, fmt.Errorf("a condition has at most %d bytes", longestCondition)
	}
	e, err := parser.ParseExpr(string(c))
	if err != nil {
		return Node{}, fmt.Errorf("condition %q: %w", c, err)
	}
	var p conditionParser
	n := p.node(e)
	if p.bad != nil {
		return n, fmt.Errorf("condition %q: cannot read %q", c, c[p.bad.Pos()-1:min(int(p.bad.End())-1, len(c))])
	}
	return n, nil
}

// conditionParser keeps a part that it could not read.
type conditionParser struct{ bad ast.Expr }

func (p *conditionParser) need(ok bool, e ast.Expr) {
	if !ok && p.bad == nil {
		p.bad = e
	}
}

func (p *conditionParser) node(whole ast.Expr) Node {
	switch e := ast.Unparen(whole).(type) {
	case *ast.BinaryExpr:
		p.need(slices.Contains(operators, e.Op.String()), e)
		return Node{Operator: e.Op.String(), Operands: []Node{p.node(e.X), p.node(e.Y)}}
	case *ast.UnaryExpr:
		p.need(e.Op == token.NOT || e.Op == token.SUB, e)
		return Node{Operator: e.Op.String(), Operands: []Node{p.node(e.X)}}
	case *ast.BasicLit:
		n, err := strconv.ParseUint(e.Value, 0, 64)
		p.need(err == nil, e)
		if strings.HasPrefix(e.Value, "0x") {
			return Node{Number: n, Text: fmt.Sprintf("%#x", n)}
		}
		return Node{Number: n, Text: fmt.Sprint(n)}
	case *ast.Ident:
		n, constant := constants[e.Name]
		if constant {
			return Node{Number: n, Text: e.Name}
		}
		p.need(slices.Contains(variables, e.Name), e)
		return Node{Term: &Term{Name: e.Name}}
	case *ast.CallExpr:
		t := &Term{Name: name(e.Fun)}
		var kinds []string
		for _, arg := range e.Args {
			kinds = append(kinds, t.take(name(arg)))
		}
		p.need(slices.Contains(functions[t.Name], strings.Join(kinds, " ")), e)
		return Node{Term: t}
	case *ast.SelectorExpr:
		return p.field(e)
	}
	p.need(false, whole)
	return Node{}
}

func (p *conditionParser) field(e *ast.SelectorExpr) Node {
	t := &Term{Name: e.Sel.Name, IsField: true}
	entry, indexed := e.X.(*ast.IndexExpr)
	p.need(indexed && slices.Contains(entryFields, t.Name), e)
	if indexed {
		kind, index := t.take(name(entry.X)), p.node(entry.Index)
		p.need((kind == "op" || kind == "ep") && index.Text != "" && index.Number < MaxHandle, e)
		t.Index = int(index.Number)
	}
	return Node{Term: t}
}

func name(e ast.Expr) string {
	ident, named := e.(*ast.Ident)
	if !named {
		return ""
	}
	return ident.Name
}

// take adds a handle to the term, and returns its kind.
func (t *Term) take(handle string) string {
	kind := strings.TrimRight(handle, "0123456789")
	n, err := strconv.Atoi(handle[len(kind):])
	switch {
	case err != nil || n == 0:
		return "?"
	case kind == "op":
		t.Op = Op(n)
	case kind == "buf":
		t.Buffer = Buffer(n)
	case t.EP == 0:
		t.EP = EP(n)
	default:
		t.Peer = EP(n)
	}
	return kind
}

// Terms lists the observations in the condition.
func (n Node) Terms() (all []Term) {
	if n.Term != nil {
		all = append(all, *n.Term)
	}
	for _, operand := range n.Operands {
		all = append(all, operand.Terms()...)
	}
	return all
}

// Value computes the condition from its terms. It holds unless that is 0.
func (n Node) Value(observe func(Term) uint64) uint64 {
	switch {
	case n.Term != nil:
		return observe(*n.Term)
	case len(n.Operands) == 0:
		return n.Number
	case n.Operator == "!":
		return Truth(n.Operands[0].Value(observe) == 0)
	case len(n.Operands) == 1:
		return -n.Operands[0].Value(observe)
	}
	return apply(n.Operator, n.Operands[0].Value(observe), n.Operands[1].Value(observe))
}

func apply(operator string, a, b uint64) uint64 {
	switch operator {
	case "+":
		return a + b
	case "-":
		return a - b
	case "|":
		return a | b
	case "&":
		return a & b
	case "||":
		return Truth(a != 0 || b != 0)
	case "&&":
		return Truth(a != 0 && b != 0)
	case "==":
		return Truth(a == b)
	case "!=":
		return Truth(a != b)
	case "<":
		return Truth(a < b)
	case "<=":
		return Truth(a <= b)
	case ">":
		return Truth(a > b)
	}
	return Truth(a >= b)
}

// Truth is 1 or 0.
func Truth(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}
