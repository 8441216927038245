package csource

import (
	"regexp"
	"slices"
	"strings"
)

// uses counts each identifier in some code.
func uses(code string) map[string]int {
	counts := map[string]int{}
	for _, name := range identifier.FindAllString(notCode.ReplaceAllString(code, ""), -1) {
		counts[name]++
	}
	return counts
}

var (
	structure = regexp.MustCompile(`(?m)^(?:static )?struct (?:\w+ )?\{\n(?:\t.*\n)+`)
	member    = regexp.MustCompile(`(\w+)(?:\[\w+\])?[,;]`)
	access    = regexp.MustCompile(`(?:\.|->)(\w+)`)
)

// pruneMembers drops the lines of structures whose members are never used.
func pruneMembers(code string) string {
	used := map[string]bool{}
	for _, m := range access.FindAllStringSubmatch(notCode.ReplaceAllString(code, ""), -1) {
		used[m[1]] = true
	}
	return structure.ReplaceAllStringFunc(code, func(text string) string {
		return strings.Join(slices.DeleteFunc(strings.SplitAfter(text, "\n"), func(line string) bool {
			members := member.FindAllStringSubmatch(notCode.ReplaceAllString(line, ""), -1)
			return len(members) > 0 && !strings.HasSuffix(line, keepMark) && !slices.ContainsFunc(members, func(m []string) bool { return used[m[1]] })
		}), "")
	})
}

// keepMark ends the line of a member that only libfabric uses.
const keepMark = " // libfabric's\n"

// variantTest is a statement that only some variants of a routine make, with no else.
var variantTest = regexp.MustCompile(`^(\t+)if \((IS\("[\w-]+"\)(?: \|\| IS\("[\w-]+"\))*)\)( \{)?$`)

// specialise leaves out of a function what only other variants do. It keeps a statement
// rather than leave a variable unused.
func specialise(function, variant string) string {
	lines := strings.Split(function, "\n")
	for i := 0; i < len(lines); i++ {
		m := variantTest.FindStringSubmatch(lines[i])
		if m == nil || !startsStatement(lines[i-1]) {
			continue
		}
		end := i + 1
		for strings.HasPrefix(lines[end], m[1]+"\t") {
			end++
		}
		if m[3] != "" && lines[end] == m[1]+"}" {
			end++
		} else if m[3] != "" {
			continue
		}
		shorter := slices.Concat(lines[:i], lines[end:])
		dead := !strings.Contains(m[2], `"`+variant+`"`) && !strings.HasPrefix(lines[end], m[1]+"else")
		if dead && !orphansVariable(lines[i:end], shorter) {
			lines, i = shorter, i-1
		}
	}
	return strings.Join(lines, "\n")
}

// startsStatement is false after a line whose own statement goes on, such as that of a loop without braces.
func startsStatement(before string) bool {
	code := strings.TrimSpace(notCode.ReplaceAllString(before, ""))
	return code == "" || strings.ContainsAny(code[len(code)-1:], ";{}")
}

// orphansVariable is true if the dropped lines name something of which only the declaration would be left.
func orphansVariable(dropped, rest []string) bool {
	code := strings.Join(rest, "\n")
	left := uses(code)
	for name := range uses(strings.Join(dropped, "\n")) {
		if left[name] == 1 && regexp.MustCompile(`[\w,] \*?`+name+`( =|[\[,;)])`).MatchString(code) {
			return true
		}
	}
	return false
}
