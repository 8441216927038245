package text

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Glob reports whether name matches a shell pattern in which * also crosses
// slashes, as people expect of step names. A malformed pattern matches only itself.
func Glob(pattern, name string) bool {
	const notSlash = "\x00"
	matched, _ := path.Match(strings.ReplaceAll(pattern, "/", notSlash), strings.ReplaceAll(name, "/", notSlash))
	return matched || pattern == name
}

// Suggest returns `; did you mean "x"?` for the choice that word is most likely
// a slip for, ready to append to an error, or "" when none is close.
func Suggest(word string, choices []string) string {
	word = strings.ToLower(word)
	letters := len(strings.TrimLeft(word, "-"))
	best, bestDistance := "", min(letters/3+2, letters, 4)
	for _, choice := range choices {
		lower := strings.ToLower(choice)
		distance := levenshtein.ComputeDistance(word, lower)
		// Stopping short and swapping letters are each one slip.
		if letters >= 3 && (strings.HasPrefix(lower, word) || distance == 2 && sameLetters(word, lower)) {
			distance = min(distance, 1)
		}
		if distance < bestDistance {
			best, bestDistance = choice, distance
		}
	}
	if best == "" {
		return ""
	}
	return fmt.Sprintf("; did you mean %q?", best)
}

func sameLetters(a, b string) bool {
	return slices.Equal(slices.Sorted(slices.Values([]rune(a))), slices.Sorted(slices.Values([]rune(b))))
}

// Dashed spells a flag's name as it is typed.
func Dashed(name string) string {
	if len(name) == 1 {
		return "-" + name
	}
	return "--" + name
}
