package program

import (
	"encoding/hex"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"fabt/internal/text"
)

// Mark starts each statement in a log.
const Mark = "> "

// CutMark is the line that stands for the middle of a log that was too long.
const CutMark = "[... fabtrun cut the middle of this log ...]"

// Line is a statement's text form: its verb, then each field that is set. A
// statement's first handle stands bare, a switch by its name, and the rest as name=value.
func Line(s Statement) string {
	v := reflect.ValueOf(s)
	words := []string{verb(s)}
	for i, f := range fields(v.Type()) {
		value := v.FieldByIndex(f.Index)
		switch {
		case value.IsZero() || value.Kind() == reflect.Slice && value.Len() == 0:
		case i == 0 && handlePrefixes[f.Type] != "":
			words = append(words, formatValue(value))
		case value.Kind() == reflect.Bool:
			words = append(words, key(f))
		default:
			words = append(words, key(f)+"="+formatValue(value))
		}
	}
	return strings.Join(words, " ")
}

// Text is a whole program's text form.
func Text(statements []Statement) string {
	var b strings.Builder
	for _, s := range statements {
		b.WriteString(Line(s) + "\n")
	}
	return b.String()
}

// Verbs names every kind of statement.
func Verbs() (all []string) {
	for _, s := range statements {
		all = append(all, verb(s))
	}
	return all
}

func verb(s Statement) string { return strings.ToLower(reflect.TypeOf(s).Name()) }

func key(f reflect.StructField) string { return strings.ToLower(f.Name) }

var fieldsByType = func() map[reflect.Type][]reflect.StructField {
	all := map[reflect.Type][]reflect.StructField{}
	for _, s := range statements {
		t := reflect.TypeOf(s)
		all[t] = slices.DeleteFunc(reflect.VisibleFields(t), func(f reflect.StructField) bool { return f.Anonymous })
	}
	return all
}()

// fields lists a statement's. The caller must not change them.
func fields(t reflect.Type) []reflect.StructField { return fieldsByType[t] }

var handlePrefixes = map[reflect.Type]string{reflect.TypeFor[EP](): "ep", reflect.TypeFor[Buffer](): "buf", reflect.TypeFor[Op](): "op"}

var bareWord = regexp.MustCompile(`^[\w-]+$`)

func formatValue(v reflect.Value) string {
	switch v.Kind() {
	case reflect.Slice:
		var each []string
		for i := range v.Len() {
			each = append(each, formatValue(v.Index(i)))
		}
		return strings.Join(each, ",")
	case reflect.String:
		if bareWord.MatchString(v.String()) {
			return v.String()
		}
		return strconv.Quote(v.String())
	}
	if v.Type() == reflect.TypeFor[uint64]() {
		return fmt.Sprintf("%#x", v.Uint())
	}
	return fmt.Sprint(v.Interface())
}

func (s Segment) String() string { return fmt.Sprintf("%d+%d", s.Offset, s.Size) }

// String gives OFFSET+SIZE:SEED, then @FROM and *TIMES where they are set.
func (p Piece) String() string {
	if p.Seed == Any {
		return p.Span().String() + ":any"
	} else if p.Bytes != "" {
		return fmt.Sprintf("%v:x%x", p.Segment, p.Bytes[p.From:][:p.Size])
	}
	text := fmt.Sprintf("%v:%d", p.Segment, p.Seed)
	if p.From != 0 {
		text += fmt.Sprint("@", p.From)
	}
	if p.Times != 0 {
		text += fmt.Sprint("*", p.Times)
	}
	return text
}

// Parse reads a program, and checks it. Empty lines, and those that start with #, are left out.
func Parse(source string) ([]Statement, error) {
	if len(source) > MaxBytes {
		return nil, fmt.Errorf("a program has at most %d bytes", MaxBytes)
	}
	var all []Statement
	var checker Checker
	for n, line := range strings.Split(source, "\n") {
		line = strings.TrimSpace(line)
		if line == "" || line[0] == '#' {
			continue
		}
		s, err := parseLine(line)
		if err == nil {
			err = checker.Check(s)
		}
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", n+1, err)
		}
		all = append(all, s)
	}
	if len(all) == 0 {
		return nil, errors.New("it has no statement")
	}
	return all, nil
}

// Load is Parse for a program's text, or for the log of fabtput in which a case left one.
func Load(source string) ([]Statement, error) {
	lines := strings.Split(source, "\n")
	if !slices.ContainsFunc(lines, func(line string) bool { return strings.HasPrefix(line, Mark) }) {
		return Parse(source)
	}
	if slices.Contains(lines, CutMark) {
		return nil, errors.New("the log was too long and has lost its middle; run the step again with less logging, such as without FI_LOG_LEVEL")
	}
	for i, line := range lines {
		statement, marked := strings.CutPrefix(line, Mark)
		lines[i] = ""
		if marked {
			lines[i] = statement
		}
	}
	return Parse(strings.Join(lines, "\n"))
}

var wordPattern = regexp.MustCompile(`(?:"(?:[^"\\]|\\.)*"|\S)+`)

func parseLine(line string) (Statement, error) {
	words := wordPattern.FindAllString(line, -1)
	verbs := Verbs()
	at := slices.Index(verbs, words[0])
	if at < 0 {
		return nil, fmt.Errorf("there is no statement %.40q%s", words[0], text.Suggest(words[0], verbs))
	}
	v := reflect.New(reflect.TypeOf(statements[at])).Elem()
	all := fields(v.Type())
	for i, word := range words[1:] {
		name, value, named := strings.Cut(word, "=")
		f := slices.IndexFunc(all, func(f reflect.StructField) bool { return key(f) == name })
		switch {
		case i == 0 && !named && len(all) > 0 && handlePrefixes[all[0].Type] != "":
			f, value = 0, word
		case f < 0:
			return nil, fmt.Errorf("%s takes no %.40q", words[0], name)
		case !named && all[f].Type.Kind() == reflect.Bool:
			value = "true"
		}
		if err := parseValue(v.FieldByIndex(all[f].Index), value); err != nil {
			return nil, fmt.Errorf("%s of %s: %w", key(all[f]), words[0], err)
		}
	}
	return v.Interface().(Statement), nil
}

var piecePattern = regexp.MustCompile(`^(-?\d{1,9})\+(\d{1,9})(?::(any|x[0-9a-f]+|\d{1,9})(?:@(\d{1,9}))?(?:\*(\d{1,4}))?)?$`)

func parseValue(v reflect.Value, word string) error {
	switch p := v.Addr().Interface().(type) {
	case *Flags:
		bits, err := parseBits(word, flagNames)
		*p = Flags(bits)
		return err
	case *Caps:
		bits, err := parseBits(word, capNames)
		*p = Caps(bits)
		return err
	case *Piece:
		return parsePiece(p, word, true)
	case *Segment:
		var piece Piece
		err := parsePiece(&piece, word, false)
		*p = piece.Segment
		return err
	}
	if v.Kind() == reflect.Slice {
		for item := range strings.SplitSeq(word, ",") {
			v.Set(reflect.Append(v, reflect.Zero(v.Type().Elem())))
			if err := parseValue(v.Index(v.Len()-1), item); err != nil {
				return err
			}
		}
		return nil
	}
	if !parseScalar(v, word) {
		return fmt.Errorf("cannot read %.40q", word)
	}
	return nil
}

func parseScalar(v reflect.Value, word string) bool {
	switch v.Kind() {
	case reflect.Bool:
		v.SetBool(true)
		return word == "true"
	case reflect.String:
		unquoted, err := strconv.Unquote(word)
		if err != nil {
			unquoted = word
		}
		v.SetString(unquoted)
		return err == nil || bareWord.MatchString(word)
	case reflect.Uint64:
		n, err := strconv.ParseUint(word, 0, 64)
		v.SetUint(n)
		return err == nil
	}
	digits, prefixed := strings.CutPrefix(word, handlePrefixes[v.Type()])
	n, err := strconv.ParseUint(digits, 10, 31)
	v.SetInt(int64(n))
	return prefixed && err == nil
}

func parsePiece(p *Piece, word string, withSeed bool) error {
	m := piecePattern.FindStringSubmatch(word)
	switch {
	case withSeed && (m == nil || m[3] == ""):
		return fmt.Errorf("%.40q is not OFFSET+SIZE:SEED", word)
	case !withSeed && (m == nil || m[3] != ""):
		return fmt.Errorf("%.40q is not OFFSET+SIZE", word)
	}
	number := func(i int) int {
		n, _ := strconv.Atoi(m[i]) // the pattern admits digits, or nothing
		return n
	}
	*p = Piece{Segment: Segment{number(1), number(2)}, Seed: Seed(number(3)), From: number(4), Times: number(5)}
	if m[3] == "any" {
		p.Seed = Any
	} else if strings.HasPrefix(m[3], "x") {
		exact, err := hex.DecodeString(m[3][1:])
		p.Bytes = string(exact)
		return need(err == nil && len(exact) == p.Size && p.From+p.Times == 0, "%.40q needs two digits for each byte, and nothing more", word)
	}
	return nil
}
