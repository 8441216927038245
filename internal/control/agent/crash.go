package agent

import (
	"cmp"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"fabt/internal/text/limits"
)

// The lines of the report that internal/fabric writes when C code crashes.
var (
	signalLine = regexp.MustCompile(`(?m)\S+: fatal signal (SIG[A-Z]+ .*)`)
	limitLine  = regexp.MustCompile(`(?m)^resource limit: (.*)`)
	callLine   = regexp.MustCompile(`(?m)^  (fi_\w+) `)
	frameLine  = regexp.MustCompile(`(?m)^  #\d+ (\S+) \((.*)\)$`)
)

// The lines with which Go's runtime ends a program.
var (
	// goSignal is a signal that came before our handlers were in place.
	goSignal = regexp.MustCompile(`(?m)^SIG[A-Z]+: .*`)
	goPanic  = regexp.MustCompile(`(?m)^(panic|fatal error): .*`)
	goFrame  = regexp.MustCompile(`(?m)^fabt/internal/(\S+)\(.*\n\t\S*/(\w+\.go:\d+)`)
)

// exhaustion holds the last words of Go's runtime, the loader and libc when a limit
// stops them. A provider may log such words and live, so each is anchored.
var exhaustion = []struct {
	line   *regexp.Regexp
	remedy func() string
}{
	{regexp.MustCompile(`(?m)^(runtime/cgo: .*pthread_create failed|runtime: failed to create new OS thread).*`), limits.Threads},
	{
		regexp.MustCompile(`(?m)^(runtime: \w+ failed with 24|.*error while loading shared libraries: .*(Error 24|Too many open files))$`),
		func() string { return limits.Descriptors },
	},
	{regexp.MustCompile(`(?m)^((fatal error|runtime|runtime/cgo|panic): .*(out of memory|cannot allocate memory|failed to (reserve|allocate)|malloc failed|cannot map pages)` +
		`|.*error while loading shared libraries: .*(failed to map segment|cannot map zero-fill|[Cc]annot allocate)` +
		`|cannot allocate (memory for thread-local data|TLS data)).*`), limits.Memory},
}

// limitIn says which limit ended the process and how to lift it, or returns "".
func limitIn(log []byte) string {
	for _, e := range exhaustion {
		if line := e.line.Find(log); line != nil {
			return lastLine(line) + ": " + e.remedy()
		}
	}
	if limit := limitLine.FindSubmatch(log); limit != nil {
		return string(limit[1]) + "; that led to " + signalIn(log)
	}
	return ""
}

// signalIn sums up the report of a crash in C, or returns "". It leaves out
// addresses and counts, so that the same crash reads the same each time.
func signalIn(log []byte) string {
	const mostFrames, mostCalls = 4, 4
	at := signalLine.FindSubmatchIndex(log)
	if at == nil {
		return ""
	}
	summary, report := string(log[at[2]:at[3]]), log[at[1]:]
	if frames := framesIn(report); len(frames) > 0 {
		summary += "; backtrace: " + strings.Join(frames[:min(len(frames), mostFrames)], " < ")
	}
	var calls []string
	for _, call := range callLine.FindAllSubmatch(report, mostCalls) {
		calls = append(calls, string(call[1]))
	}
	if len(calls) > 0 {
		summary += "; last calls: " + strings.Join(calls, " < ")
	}
	return summary + after(log[:at[0]])
}

// framesIn names the frames from the innermost. Of libc's, which lead up to an
// abort, it keeps the one that was called.
func framesIn(report []byte) []string {
	var names []string
	leading := true
	for _, frame := range frameLine.FindAllSubmatch(report, -1) {
		name, place := string(frame[1]), filepath.Base(string(frame[2]))
		if strings.HasPrefix(name, "_cgo_") && !leading { // cgo's own frames add nothing to one in C
			break
		} else if name == "?" {
			name = place
		}
		leading = leading && strings.HasPrefix(place, "libc.so")
		if leading {
			names = nil
		}
		names = append(names, name)
	}
	return names
}

// panicIn describes a failure of our own Go code, or returns "".
func panicIn(log []byte) string {
	at := goPanic.FindIndex(log)
	if at == nil {
		return ""
	}
	line := strings.TrimSuffix(lastLine(log[at[0]:at[1]]), " [recovered, repanicked]")
	frames := goFrame.FindAllSubmatch(log[at[1]:], -1)
	// A deferred function that passes a panic on is not where it began.
	passesOn := func(frame [][]byte) bool {
		return strings.HasSuffix(string(frame[1]), ".ExplainPanic") || strings.HasSuffix(string(frame[1]), ".run.func1")
	}
	frames = slices.DeleteFunc(frames, passesOn)
	if len(frames) > 0 {
		line += ", in " + string(frames[0][1]) + " (" + string(frames[0][2]) + ")"
	}
	if strings.HasPrefix(line, "fatal error") {
		return "a bug in fabt, unless the provider overwrote its memory: " + line
	}
	return "a bug in fabt: " + line
}

// tellingLine picks what in a log best says why the process ended.
func tellingLine(log []byte) string {
	if limit := limitIn(log); limit != "" {
		return "a resource limit: " + limit
	}
	var early string
	if at := goSignal.FindIndex(log); at != nil {
		early = lastLine(log[:at[1]]) + after(log[:at[0]])
	}
	return cmp.Or(signalIn(log), early, panicIn(log), lastLine(log))
}

// after quotes the last line before a crash: a failed assertion, or the call that a case was making.
func after(log []byte) string {
	if line := lastLine(log); line != "" {
		return ", after: " + line
	}
	return ""
}
