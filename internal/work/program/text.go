package program

import (
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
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
