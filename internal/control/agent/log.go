package agent

import (
	"bytes"
	"slices"
	"sync"

	"fabt/internal/result"
	"fabt/internal/work/program"
)

const (
	// maxLog bounds what is kept of a process's output.
	maxLog = 2 << 20
	// commandMark starts a log's first line, which shows the command.
	commandMark = "$ "
	cutMark     = "\n" + program.CutMark + "\n"
)

// logBuffer keeps the start and the end of what is written to it.
type logBuffer struct {
	mu   sync.Mutex
	text []byte
	// waits yields once the process has said that it waits for more work.
	waits chan struct{}
}

// restart begins another task's log.
func (l *logBuffer) restart(first string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.text, l.waits = []byte(first), make(chan struct{}, 1)
}

func (l *logBuffer) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.text = append(l.text, p...)
	const line = ": " + result.WaitingForMore + "\n"
	if bytes.Contains(l.text[max(len(l.text)-len(p)-len(line)+1, 0):], []byte(line)) && len(l.waits) < cap(l.waits) {
		l.waits <- struct{}{}
	}
	if len(l.text) > 2*maxLog {
		l.text = shorten(l.text, maxLog)
	}
	return len(p), nil
}

func (l *logBuffer) bytes() []byte {
	l.mu.Lock()
	defer l.mu.Unlock()
	return shorten(slices.Clone(l.text), maxLog)
}

// shorten cuts the middle out of a text that is longer than most.
func shorten(text []byte, most int) []byte {
	if len(text) <= most {
		return text
	}
	head := most / 4
	return slices.Concat(text[:head], []byte(cutMark), text[len(text)-max(most-head-len(cutMark), 0):])
}

func lastLine(log []byte) string {
	log = bytes.TrimSpace(log)
	line := log[bytes.LastIndexByte(log, '\n')+1:]
	if bytes.HasPrefix(line, []byte(commandMark)) {
		return ""
	}
	return string(line[:min(len(line), 300)])
}
