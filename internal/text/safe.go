// Package text owns what people type and read: sizes, durations, globs and
// suggestions, and making text from outside harmless to a terminal or parser.
package text

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Line returns s as one line of valid UTF-8, with control characters, invalid
// bytes and marks that reorder text written as escapes such as \x1b.
// Applying it twice changes nothing more.
func Line(s string) string {
	if !strings.ContainsFunc(s, func(r rune) bool { return r == utf8.RuneError || Unsafe(r) }) {
		return s
	}
	var b strings.Builder
	for len(s) > 0 {
		r, size := utf8.DecodeRuneInString(s)
		switch {
		case r == '\n':
			b.WriteString(`\n`)
		case r == '\r':
			b.WriteString(`\r`)
		case r == '\t':
			b.WriteByte(' ')
		case size == 1 && (r == utf8.RuneError || Unsafe(r)):
			fmt.Fprintf(&b, `\x%02x`, s[0])
		case Unsafe(r):
			fmt.Fprintf(&b, `\u%04x`, r)
		default:
			b.WriteRune(r)
		}
		s = s[size:]
	}
	return b.String()
}

// Lines splits s at its line ends and passes each line through Line.
func Lines(s string) []string {
	var lines []string
	for line := range strings.Lines(s) {
		lines = append(lines, Line(strings.TrimRight(line, "\r\n")))
	}
	return lines
}

// Unsafe reports whether r controls a terminal, reorders or breaks a line, or
// is forbidden in XML.
func Unsafe(r rune) bool {
	if r < utf8.RuneSelf {
		return r < ' ' || r == 0x7f
	}
	return unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp) || r == 0xfffe || r == 0xffff
}
