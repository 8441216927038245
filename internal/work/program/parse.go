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
