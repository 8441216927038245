package report

import (
	"strings"
	"unicode/utf8"

	"fabt/internal/text"
)

// Bounds on text from outside, so that no report grows with its input.
const (
	mostLogLines  = 30
	mostLogBytes  = 4096
	mostLineBytes = 2000
)

// cutLog returns the end of a log, and whether that left anything out.
func cutLog(log string) (tail string, cut bool) {
	tail = log[max(0, len(log)-mostLogBytes):]
	for skipped := 0; len(tail) < len(log) && skipped < utf8.UTFMax && !utf8.RuneStart(tail[0]); skipped++ {
		tail = tail[1:]
	}
	for lines := strings.Count(strings.TrimSuffix(tail, "\n"), "\n") + 1; lines > mostLogLines; lines-- {
		_, tail, _ = strings.Cut(tail, "\n")
	}
	return tail, len(tail) < len(log)
}

// clip shortens a text of unreasonable length, and says so.
func clip(text string) string {
	if len(text) <= mostLineBytes {
		return text
	}
	end := mostLineBytes
	for end > mostLineBytes-utf8.UTFMax && !utf8.RuneStart(text[end]) {
		end--
	}
	return text[:end] + " [cut]"
}

// plain makes text fit to be one line of any report.
func plain(s string) string { return text.Line(clip(s)) }
