package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
	"golang.org/x/sys/unix"

	"fabt/internal/engine/lifecycle"
	"fabt/internal/result"
	"fabt/internal/text"
)

// errReported is a failure that finish has already told of.
var errReported = errors.New("reported")

// eventFiles keeps the collector from closing a descriptor between the command lines of --more.
var eventFiles = map[int]*os.File{}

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
		if eventFiles[fd] == nil {
			eventFiles[fd] = os.NewFile(uintptr(fd), "events")
		}
		o.events = eventFiles[fd]
	}
	if resultPath == "-" {
		o.result = os.Stdout
	} else if resultPath != "" {
		o.result, err = os.Create(resultPath)
		if err != nil {
			return fmt.Errorf("--json: %w", err)
		}
	}
	return nil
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
	err := text.ReplaceFile(o.addressFile, 0o666, func(w io.Writer) error {
		_, err := fmt.Fprintln(w, address)
		return err
	})
	if err != nil {
		return fmt.Errorf("cannot publish the address: %w", err)
	}
	return nil
}

// finish reports the outcome, and returns errReported unless it is ok.
func (o *output) finish(ended result.Outcome) error {
	if o.result != nil {
		err := json.NewEncoder(o.result).Encode(ended)
		if o.result != os.Stdout {
			err = errors.Join(err, o.result.Close())
		}
		if err != nil && ended.Result == result.OK {
			ended = lifecycle.Outcome(fmt.Errorf("--json: %w", err))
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
		line += fmt.Sprintf(", round trip p50 %.2f, p99 %.2f, p99.9 %.2f µs by %s", l.P50*1e6, l.P99*1e6, l.P999*1e6, l.Method)
	} else if o.Stats.BytesPerSecond > 0 {
		line += fmt.Sprintf(", %.1f MB/s", o.Stats.BytesPerSecond/1e6)
	}
	if d := o.Stats.Directions; d != (result.Directions{}) {
		line += fmt.Sprintf(": %.1f to fabtget and %.1f back", d.Forward/1e6, d.Reverse/1e6)
	}
	line += serviceSummary(&o.Stats)
	line += fmt.Sprintf(" (%s, libfabric %s)", strings.TrimSpace(o.Provider+" "+o.Device), o.Libfabric)
	if o.Paused > 0 {
		line += fmt.Sprintf("; stopped for %.1f s, which is left out", o.Paused)
	}
	return strings.Join(slices.Concat([]string{line}, o.Stats.Notes, o.Stats.Unchecked), "; ")
}
