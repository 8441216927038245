package csource

import (
	"embed"
	"io/fs"
	"regexp"
	"slices"
	"strings"
)

//go:embed c
var files embed.FS

// source is the runtime, with the routines if they are wanted.
func source(withRoutines bool) string {
	runtime, _ := files.ReadFile("c/runtime.c") // all are embedded
	names, _ := fs.Glob(files, "c/routine*.h")
	var routines []string
	for _, name := range names {
		text, _ := files.ReadFile(name)
		_, code, _ := strings.Cut(strings.TrimSpace(string(text)), "\n\n") // after the file's own comment
		if withRoutines {
			routines = append(routines, code)
		}
	}
	return strings.Replace(string(runtime), "/* ROUTINES */", strings.Join(routines, "\n\n"), 1)
}

var (
	definition = regexp.MustCompile(`(?m)^(?:#define (\w+)\(|TALLY\((\w+)|(?:__attribute__.* )?static [^=;{\n]*?(\w+)\()`)
	condition  = regexp.MustCompile(` // with(out)? ([\w ]+)$`)
	notCode    = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|//.*|/\*.*\*/`)
	identifier = regexp.MustCompile(`\w+`)
	// A function that is passed to another has an underscore in its name.
	callOf = regexp.MustCompile(`(\w+)\(|(\w+_\w+)`)
)

// link fills the runtime's gaps, and leaves out all that the filling does not need.
func link(fillings map[string]string, provider string) string {
	has := map[string]bool{provider: true}
	for _, filling := range fillings {
		for _, name := range identifier.FindAllString(notCode.ReplaceAllString(filling, ""), -1) {
			has[name] = true
		}
	}
	has["THIRD"] = has["THIRD"] || has["leave"]
	paragraphs := strings.Split(choose(source(has["ROUTINE"]), has), "\n\n")[1:]
	wanted, called := make([]bool, len(paragraphs)), map[string]bool{}
	// A paragraph calls only those before it.
	for i, p := range slices.Backward(paragraphs) {
		defined := definition.FindStringSubmatch(p)
		wanted[i] = strings.TrimSpace(p) != "" && (defined == nil || called[defined[1]+defined[2]+defined[3]])
		for gap, filling := range fillings {
			if strings.Contains(p, gap) {
				paragraphs[i] = strings.Replace(p, gap, filling, 1)
			}
		}
		for _, call := range callOf.FindAllStringSubmatch(notCode.ReplaceAllString(paragraphs[i], ""), -1) {
			called[call[1]+call[2]] = called[call[1]+call[2]] || wanted[i]
		}
	}
	var kept []string
	for i, p := range paragraphs {
		if wanted[i] {
			kept = append(kept, p)
		}
	}
	return strings.Join(kept, "\n\n")
}

// choose drops the lines whose condition fails.
func choose(source string, has map[string]bool) string {
	var paragraphs []string
	for p := range strings.SplitSeq(source, "\n\n") {
		var lines []string
		for line := range strings.SplitSeq(p, "\n") {
			m := condition.FindStringSubmatch(line)
			if m == nil {
				lines = append(lines, line)
			} else if slices.ContainsFunc(strings.Fields(m[2]), func(name string) bool { return has[name] }) == (m[1] == "") {
				lines = append(lines, strings.TrimSuffix(line, m[0]))
			}
		}
		paragraphs = append(paragraphs, strings.Join(lines, "\n"))
	}
	return strings.Join(paragraphs, "\n\n")
}
