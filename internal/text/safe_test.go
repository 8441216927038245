package text

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestLine(t *testing.T) {
	for text, want := range map[string]string{
		"nœud 节点 <b> \ufffd":       "nœud 节点 <b> \ufffd",
		"\x1b[2Ja\x00\x7f":         `\x1b[2Ja\x00\x7f`,
		"a\r\nb\tc":                `a\r\nb c`,
		"\xff\xc3":                 `\xff\xc3`,
		"\u009b\u202e\u2028\uffff": `\u009b\u202e\u2028\uffff`,
	} {
		if got := Line(text); got != want {
			t.Errorf("Line(%q) = %q, want %q", text, got, want)
		}
	}
	if got, want := Lines("a\r\n\nb\x07\n"), []string{"a", "", `b\x07`}; !slices.Equal(got, want) {
		t.Errorf("Lines = %q, want %q", got, want)
	}
}

func FuzzLine(f *testing.F) {
	f.Add("a\x1b\xff\u202e\n")
	f.Fuzz(func(t *testing.T, text string) {
		got := Line(text)
		if !utf8.ValidString(got) || strings.ContainsFunc(got, Unsafe) || Line(got) != got {
			t.Errorf("Line(%q) = %q", text, got)
		}
	})
}
