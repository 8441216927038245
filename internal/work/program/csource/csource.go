// Package csource owns the C form of a program: one file that needs only libfabric.
package csource

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/mitchellh/go-wordwrap"

	"fabt/internal/text"
	"fabt/internal/work/program"
)

// Report is what the opening comment tells of the run that left the program.
type Report struct {
	Step, Result, Cause, Detail string
	Reference, Standing         string
	Provider, Device            string
	Libfabric, Kernel, Fabt     string
	// Env holds the variables that the provider had.
	Env map[string]string
}

// Print returns the C file. A reset closes everything, so what came before the last one is left out.
func Print(statements []program.Statement, r Report) string {
	variables, _ := program.Environment(statements)
	env := map[string]string{}
	maps.Copy(env, r.Env)
	for _, variable := range variables {
		name, value, _ := strings.Cut(variable, "=")
		env[name] = value
	}
	start := 0
	for i, s := range statements[:len(statements)-1] {
		if _, resets := s.(program.Reset); resets {
			start = i + 1
		}
	}
	core, _, _ := strings.Cut(r.Provider, ";")
	core, _, isFabric := strings.Cut(core, "-")
	story := tell(statements[start:], core)
	settings := fmt.Sprintf("#define PROVIDER %s\n", quote(r.Provider))
	if isFabric {
		settings = fmt.Sprintf("#define PROVIDER %s\n#define FABRIC %s\n", quote(core), quote(r.Provider))
	}
	api := "1, 15"
	if core == "efa" { // it uses its hardware only from then on
		api = "1, 18"
	}
	settings += fmt.Sprintf("#define DEVICE %s // the domain's name, or \"\" for any\n#define API FI_VERSION(%s)", quote(r.Device), api)
	fillings := map[string]string{"/* SETTINGS */": settings, "\t/* ENVIRONMENT */\n": environment(env)}
	routine, alone := statements[start].(program.Routine)
	if alone && len(statements) == start+1 && routine.Variant != "" {
		fillings["/* CALL */"] = fmt.Sprintf("routine_%s, %s", routine.Name, quote(routine.Variant))
		return comment(r, "routine_"+string(routine.Name)) + "\n" + link(aloneFiles, fillings, core, routine.Variant)
	}
	fillings["/* SETTINGS */"] += fmt.Sprintf("\nenum { SIDES = %d, ENDPOINTS = %d };", story.sides, max(story.endpoints, 1))
	fillings["/* STORY */"] = story.String()
	return comment(r, "story") + "\n" + link(storyFiles, fillings, core, "")
}

func environment(env map[string]string) (lines string) {
	for _, name := range slices.Sorted(maps.Keys(env)) {
		if env[name] != "" {
			lines += fmt.Sprintf("\tsetenv(%s, %s, 1);\n", quote(name), quote(env[name]))
		}
	}
	return lines
}

var detailPattern = regexp.MustCompile(`^expected (.*?); observed (.*?)(?:; in (.*?))?(?: \[.*\])?$`)

func comment(r Report, function string) string {
	expected, observed, situation := "every call to return, and no process to die", r.Detail, ""
	parts := detailPattern.FindStringSubmatch(r.Detail)
	if parts != nil {
		expected, observed, situation = parts[1], parts[2], parts[3]
	} else if r.Cause == "" {
		expected = ""
	}
	using := strings.Join(slices.DeleteFunc([]string{
		labelled("libfabric ", r.Libfabric), labelled("provider ", r.Provider), labelled("device ", r.Device), labelled("Linux ", r.Kernel), labelled("fabt ", r.Fabt),
	}, func(s string) bool { return s == "" }), ", ")
	var b strings.Builder
	for _, item := range [][2]string{
		{"Case", r.Step}, {"Result", r.Result + labelled(": ", r.Cause)}, {"Expected", expected}, {"Observed", observed}, {"In", situation},
		{"Manual", r.Reference}, {"Standing", r.Standing}, {"Versions", using},
	} {
		if item[1] != "" {
			wrapped := wordwrap.WrapString(commentText(item[1]), 95)
			fmt.Fprintf(&b, " * %-9s %s\n", item[0]+":", strings.ReplaceAll(wrapped, "\n", "\n *           "))
		}
	}
	return "/*\n" + b.String() + ` *
 * cc FILE -lfabric -lpthread && ./a.out
 * It exits 0 if the provider behaves, 1 if it does not, and 2 if it cannot run.
 * The calls that matter are in ` + function + `(), near the end.
 */
`
}

func labelled(label, value string) string {
	if value == "" {
		return ""
	}
	return label + value
}

// commentText can neither end a comment, start one, nor form a trigraph.
func commentText(s string) string {
	s = strings.ReplaceAll(strings.ReplaceAll(text.Line(s), "*/", "* /"), "/*", "/ *")
	return strings.ReplaceAll(s, "??", "? ? ")
}

// quote writes a C string.
func quote(s string) string {
	var b strings.Builder
	for _, c := range []byte(s) {
		switch {
		case c == '"' || c == '\\' || c == '?':
			b.WriteString(`\` + string(c))
		case c < ' ' || c > '~':
			fmt.Fprintf(&b, `\%03o`, c)
		default:
			b.WriteByte(c)
		}
	}
	return `"` + b.String() + `"`
}
