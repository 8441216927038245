package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"fabt/internal/engine/lifecycle"
	"fabt/internal/result"
)

// longestLine bounds a line of standard input. The longest address makes one of a few kilobytes.
const longestLine = 64 << 10

// stopSignals end a process's work.
var stopSignals = []os.Signal{syscall.SIGHUP, syscall.SIGINT, syscall.SIGQUIT, syscall.SIGTERM}

// nextArguments waits for the command line that --more asks for. It returns none at the end of the input.
func nextArguments(program string) ([]string, error) {
	signal.Reset(stopSignals...) // with nothing open, there is nothing to wind down
	fmt.Fprintf(os.Stderr, "%s: %s\n", program, result.WaitingForMore)
	line, err := readLine(os.Stdin)
	if errors.Is(err, io.EOF) && len(line) == 0 {
		return nil, nil
	} else if err != nil && !errors.Is(err, io.EOF) {
		return nil, fmt.Errorf("--more: %w", err)
	}
	var args []string
	if err := json.Unmarshal(line, &args); err != nil {
		return nil, fmt.Errorf(`--more: a line must be a JSON list of arguments, such as ["--size", "1k"]: %w`, err)
	}
	lifecycle.Restart()
	return append([]string{program}, args...), nil
}

// readLine reads byte by byte, to leave later lines to others that share the input.
func readLine(in io.Reader) (line []byte, err error) {
	for b := []byte{0}; len(line) < longestLine; line = append(line, b[0]) {
		if _, err := in.Read(b); err != nil || b[0] == '\n' {
			return line, err
		}
	}
	return nil, fmt.Errorf("a line is longer than %d bytes", longestLine)
}
