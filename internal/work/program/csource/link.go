package csource

import (
	"embed"
	"io/fs"
	"regexp"
	"slices"
	"strings"

	"fabt/internal/work/program"
)

//go:embed c
var files embed.FS

// The files of a program that runs a story, and of one that is a routine alone. Each may call only those before it.
var (
	storyFiles = []string{
		"c/runtime/lockstep.c", "c/runtime/endpoint.c", "c/runtime/buffer.c", "c/runtime/queue.c", "c/runtime/terms.c", "c/runtime/post.c", "c/runtime/main.c",
	}
	aloneFiles = []string{"c/alone.c"}
)

// source is a runtime, with the routines if they are wanted.
func source(runtime []string, withRoutines bool) string {
	var routines []string
	if withRoutines {
		routines, _ = fs.Glob(files, "c/routine*.h") // the pattern is well formed
	}
	return strings.Replace(concat(runtime), "/* ROUTINES */", concat(routines), 1)
}

// concat joins files, without the comment that opens each.
func concat(names []string) string {
	var all []string
	for _, name := range names {
		text, _ := files.ReadFile(name) // all are embedded
		_, code, _ := strings.Cut(strings.TrimSpace(string(text)), "\n\n")
		all = append(all, code)
	}
	return strings.Join(all, "\n\n")
}

var (
	definition = regexp.MustCompile(`(?m)^(?:#define (\w+)\(|TALLY\((\w+)|(?:__attribute__.* )?static [^=;{\n]*?(\w+)\()`)
	typeName   = regexp.MustCompile(`^(?://.*\n)*struct (\w+) \{`)
	condition  = regexp.MustCompile(` // with(out)? ([\w ]+)$`)
	notCode    = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|//.*|/\*.*\*/`)
	identifier = regexp.MustCompile(`\w+`)
	// A function that is passed to another has an underscore in its name.
	callOf = regexp.MustCompile(`(\w+)\(|(struct \w+)|(\w+_\w+)`)
)

// implied has the names that the runtime's conditions use for any of several others.
var implied = map[string][]string{
	"THIRD":   {"leave"},
	"RMA":     {"FI_RMA", "FI_ATOMIC", "remote"},
	"TAGGED":  {"FI_TAGGED"},
	"entries": {"op", "attend", "settle", "read_to_the_end", "block", "AWAIT", "logged", "strays", "nth_read"},
}

// features lists the names that a program has, for the conditions of lines.
func features(fillings map[string]string, provider string) map[string]bool {
	has := map[string]bool{provider: true}
	for _, filling := range fillings {
		for name := range uses(filling) {
			has[name] = true
			has["TAGGED"] = has["TAGGED"] || program.Call(name).Kind().IsTagged()
		}
	}
	anyOf := func(names ...string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return has[name] })
	}
	for name, signs := range implied {
		has[name] = has[name] || anyOf(signs...)
	}
	has["waiting_sockets"] = has["sockets"] && has["wait"]
	// These providers want neither FI_MR_LOCAL nor FI_MR_ENDPOINT.
	has["bound_regions"] = has["buffer"] && !anyOf("tcp", "net", "shm", "udp", "sockets")
	has["regions"] = has["bound_regions"] || has["buffer"] && anyOf("FI_REMOTE_READ", "FI_REMOTE_WRITE", "register_as", "described", "local_mode")
	return has
}

// link fills a runtime's gaps, and leaves out all that the filling does not need: each function, macro, type and
// member that is unused, and each line that ends in "with NAME" if the program lacks NAME. A variant is that of its only routine.
func link(runtime []string, fillings map[string]string, provider, variant string) string {
	has := features(fillings, provider)
	paragraphs := strings.Split(choose(source(runtime, has["ROUTINE"] || variant != ""), has), "\n\n")
	// One pass, since a note or a variable may read like a gap.
	var pairs []string
	for gap, filling := range fillings {
		pairs = append(pairs, gap, filling)
	}
	fill := strings.NewReplacer(pairs...)
	wanted, called := make([]bool, len(paragraphs)), map[string]bool{}
	// A paragraph calls only those before it.
	for i, p := range slices.Backward(paragraphs) {
		wanted[i] = strings.TrimSpace(p) != "" && (defines(p) == "" || called[defines(p)])
		if variant != "" {
			p = specialise(p, variant)
		}
		p = fill.Replace(p)
		for _, call := range callOf.FindAllStringSubmatch(notCode.ReplaceAllString(p, ""), -1) {
			name := call[1] + call[2] + call[3]
			called[name] = called[name] || wanted[i]
		}
		paragraphs[i] = p
	}
	var kept []string
	for i, p := range paragraphs {
		if wanted[i] {
			kept = append(kept, p)
		}
	}
	return pruneMembers(join(kept))
}

// defines names the function, macro or structure of a paragraph, if it has one.
func defines(paragraph string) string {
	if m := typeName.FindStringSubmatch(paragraph); m != nil {
		return "struct " + m[1]
	}
	if m := definition.FindStringSubmatch(paragraph); m != nil {
		return m[1] + m[2] + m[3]
	}
	return ""
}

// join puts no empty line between paragraphs of one line.
func join(paragraphs []string) string {
	var b strings.Builder
	for i, p := range paragraphs {
		if i > 0 && strings.Contains(paragraphs[i-1]+p, "\n") {
			b.WriteString("\n")
		}
		b.WriteString(strings.TrimSuffix(p, "\n") + "\n")
	}
	return b.String()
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
