package launch

import (
	"bytes"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"unicode"

	"fabt/internal/text/hostlist"
)

// maxLine bounds what is held of a line that does not end.
const maxLine = 64 << 10

var exitLine = regexp.MustCompile(exitMark + ` ([0-9]+) (\S+)`)

// output takes one launch process's output line by line.
type output struct {
	job     *Job
	host    string
	partial []byte
	// first and last are lines: mpiexec gives the cause first and a trace after it.
	first, last string
}

func (o *output) Write(p []byte) (int, error) {
	o.partial = append(o.partial, p...)
	for {
		line, rest, whole := bytes.Cut(o.partial, []byte("\n"))
		if !whole && len(line) < maxLine {
			return len(p), nil
		}
		o.line(string(line))
		o.partial = rest
	}
}

func (o *output) line(line string) {
	if m := exitLine.FindStringSubmatch(line); m != nil && o.host == "" {
		hosts := o.job.launcher.hosts
		if i := hostlist.Index(hosts, m[2]); i >= 0 {
			status, _ := strconv.Atoi(m[1]) // a shell wrote it
			o.job.tell(hosts[i], o.explainAgent(status))
		}
		return
	}
	line = strings.TrimSpace(strings.Map(printable, line))
	if line == "" {
		return
	}
	o.job.log(o.host, line)
	if strings.ContainsFunc(line, unicode.IsLetter) { // not a rule of dashes
		o.last = fmt.Sprintf("%.300s", line)
		if o.first == "" {
			o.first = o.last
		}
	}
}

func printable(r rune) rune {
	if unicode.IsPrint(r) {
		return r
	}
	return ' '
}

// explainAgent words the status of one agent of a single launch, whose output is mixed with the others'.
func (o *output) explainAgent(status int) string {
	if reason := o.job.unrunnable(status); reason != "" {
		return reason
	}
	if status > 128 {
		return fmt.Sprintf("its agent ended with signal: %v", syscall.Signal(status-128))
	}
	reason := fmt.Sprintf("its agent ended with exit status %d", status)
	if status != 0 && o.last != "" {
		reason += "; the launch last printed: " + o.last
	}
	return reason
}

// explain words the end of the launch process.
func (o *output) explain(status int, how string) string {
	switch {
	case o.host == "" && o.first != o.last:
		return how + ": " + o.first + " ... " + o.last
	case o.last != "":
		return how + ": " + o.last
	case o.host != "" && o.job.unrunnable(status) != "": // PBS keeps a task's output to itself
		return o.job.unrunnable(status)
	case o.host != "" && status > 0 && o.job.launcher.name == "pbs":
		return how + "; see the job's output file"
	}
	return how
}

// unrunnable words the statuses by which a shell says that it could not run the agent.
func (j *Job) unrunnable(status int) string {
	switch status {
	case 126:
		return j.spec.Program + " cannot be executed there"
	case 127:
		return j.spec.Program + " was not found there: install fabt at the same path on every node"
	}
	return ""
}
