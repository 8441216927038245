package text

import (
	"fmt"
	"strings"
)

// Plural writes a count with its regular noun: "1 step", "2 steps".
func Plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// mostNames bounds a list of names meant for people to read.
const mostNames = 8

// Names joins names for people to read, counting the rest of a long list.
func Names(names []string) string {
	if len(names) > mostNames+1 {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:mostNames], ", "), len(names)-mostNames)
	}
	return strings.Join(names, ", ")
}

// Scale returns x in the largest of the units, each 1000 times the last, that it fills.
func Scale(x float64, units ...string) (float64, string) {
	for len(units) > 1 && x >= 999.5 {
		x, units = x/1000, units[1:]
	}
	return x, units[0]
}
