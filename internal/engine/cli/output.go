package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"golang.org/x/sys/unix"

	"fabt/internal/engine/transfer"
	"fabt/internal/result"
)

// errReported is a failure that finish has already told of.
var errReported = errors.New("reported")

// output is everywhere that a program reports to.
type output struct {
	program        string
	stderr         io.Writer
	addressFile    string
	caseName       string
	result, events *os.File
}

// open opens --events and --json at the start, so that a bad one wastes no run.
func (o *output) open(resultPath, eventsFD string) (err error) {
	if eventsFD != "" {
		fd, err := strconv.Atoi(eventsFD)
		if err == nil {
			_, err = unix.FcntlInt(uintptr(fd), unix.F_GETFD, 0)
		}
		if err != nil {
			return fmt.Errorf("--events: %q is not an open descriptor", eventsFD)
		}
		o.events = os.NewFile(uintptr(fd), "events")
	}
	if resultPath == "-" {
		o.result = os.Stdout
	} else if resultPath != "" {
		if o.result, err = os.Create(resultPath); err != nil {
			return fmt.Errorf("--json: %w", err)
		}
	}
	return nil
}

// rawFlag finds a long flag's value in a command line that could not be parsed.
func rawFlag(args []string, name string) string {
	for n, arg := range args {
		if value, ok := strings.CutPrefix(arg, "--"+name+"="); ok {
			return value
		} else if arg == "--"+name && n+1 < len(args) {
			return args[n+1]
		} else if arg == "--" {
			break
		}
	}
	return ""
}

func (o *output) notify(event result.Event) error {
	if event.Address != "" {
		if err := o.publish(event.Address); err != nil {
			return err
		}
	}
	if event.Ready {
		fmt.Fprintf(o.stderr, "%s: ready, and waiting for a line on standard input\n", o.program)
	}
	o.emit(event)
	return nil
}

func (o *output) emit(event result.Event) {
	if o.events != nil {
		_ = json.NewEncoder(o.events).Encode(event) // a reader that has left changes no result
	}
}

func (o *output) publish(address string) error {
	if o.addressFile == "" {
		if _, err := fmt.Println(address); err != nil && o.events == nil {
			return fmt.Errorf("cannot print the address: %w", err)
		}
		return nil
	}
	err := replaceFile(o.addressFile, address+"\n")
	if err == nil {
		return nil
	}
	// The temporary file's name would only confuse.
	var errno unix.Errno
	if errors.As(err, &errno) {
		err = errno
	}
	return fmt.Errorf("cannot write the address to %s: %w", o.addressFile, err)
}

// replaceFile writes beside path and renames, so a reader sees all or nothing.
// A device or a pipe is written to, never replaced.
func replaceFile(path, content string) error {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return os.WriteFile(path, []byte(content), 0)
	}
	temporary := filepath.Join(filepath.Dir(path), fmt.Sprintf(".fabtget-%d-%d", os.Getpid(), time.Now().UnixNano()))
	err := os.WriteFile(temporary, []byte(content), fs.FileMode(0o666))
	if err == nil {
		err = os.Rename(temporary, path)
	}
	if err != nil {
		_ = os.Remove(temporary) // it may never have been made
	}
	return err
}

// finish reports the outcome, and returns errReported unless it is ok.
func (o *output) finish(ended result.Outcome) error {
	if o.result != nil {
		err := json.NewEncoder(o.result).Encode(ended)
		if o.result != os.Stdout {
			err = errors.Join(err, o.result.Close())
		}
		if err != nil && ended.Result == result.OK {
			ended = transfer.Judge(fmt.Errorf("--json: %w", err))
		}
	}
	fmt.Fprintf(o.stderr, "%s: %s\n", o.program, o.summary(ended))
	o.emit(result.Event{Outcome: &ended})
	if ended.Result != result.OK {
		return errReported
	}
	return nil
}

func (o *output) summary(ended result.Outcome) string {
	if o.caseName != "" && ended.Result == result.OK {
		return fmt.Sprintf("ok: %s (%s, libfabric %s)", o.caseName, ended.Provider, ended.Libfabric)
	}
	return summary(ended)
}

// summary is the one line that a person reads.
func summary(o result.Outcome) string {
	if o.Result != result.OK {
		return fmt.Sprintf("%s: %s", o.Cause, o.Detail)
	}
	word := "ok"
	if o.Sessions.Cancelled > 0 || o.Bytes == 0 {
		word = "ok, cancelled"
	}
	line := fmt.Sprintf("%s: %s bytes in %.3f s", word, humanize.Comma(o.Bytes), o.TransferSeconds)
	if l := o.Stats.Latency; l.RoundTrips > 0 {
		line += fmt.Sprintf(", round trip p50 %.2f, p99 %.2f, p99.9 %.2f µs", l.P50*1e6, l.P99*1e6, l.P999*1e6)
	} else if o.Stats.BytesPerSecond > 0 {
		line += fmt.Sprintf(", %.1f MB/s", o.Stats.BytesPerSecond/1e6)
	}
	line += fmt.Sprintf(" (%s, libfabric %s)", strings.TrimSpace(o.Provider+" "+o.Device), o.Libfabric)
	return strings.Join(append([]string{line}, o.Stats.Notes...), "; ")
}
