// Package journal owns the format of a run's record on disk.
//
// Each coordinator writes one segment: a header, then records, one a line, as
//
//	{"crc":"1c291ca3","data":{...}}
//
// The checksum runs on from line to line, so a changed, missing or moved line shows.
package journal

import (
	"bytes"
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"

	"github.com/segmentio/encoding/json"

	"fabt/internal/control/machine"
)

// Format is the version that this build writes, and the newest that it reads.
const Format = 2

// Header is a segment's first line.
type Header struct {
	Format int    `json:"format"`
	RunID  string `json:"run_id"`
	// After is the end of the records that this segment follows on from. What an
	// earlier coordinator adds beyond it, on thawing, is no part of the run.
	After Position `json:"after,omitzero"`
	Owner Owner    `json:"owner"`
}

// Position is a place in the segment of an epoch.
type Position struct {
	Epoch int   `json:"epoch"`
	Bytes int64 `json:"bytes"`
}

// Owner identifies the process that writes a segment.
type Owner struct {
	Host string `json:"host"`
	PID  int    `json:"pid"`
	// Space says where PID has meaning, and Started tells it from a later process.
	Space   string `json:"space"`
	Started string `json:"started"`
}

const (
	linePrefix = `{"crc":"`
	dataPrefix = `","data":`
	lineSuffix = "}\n"
	dataOffset = len(linePrefix) + 8 + len(dataPrefix)
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// Writer appends to one segment.
type Writer struct {
	path         string
	file         *os.File
	pending      bytes.Buffer
	crc          uint32
	size, synced int64
	failed       error
}

// NewWriter prepares a segment. The file appears with the first Append, whole,
// so one that exists has a header and a first record.
func NewWriter(path string, header Header) (*Writer, error) {
	header.Format = Format
	data, err := json.Marshal(header)
	if err != nil {
		return nil, err
	}
	w := &Writer{path: path}
	w.add(data)
	return w, nil
}

func (w *Writer) add(data []byte) {
	w.crc = crc32.Update(w.crc, castagnoli, data)
	fmt.Fprintf(&w.pending, "%s%08x%s%s%s", linePrefix, w.crc, dataPrefix, data, lineSuffix)
}

// Append returns once the records are durable. After a failure it takes no more,
// and the segment ends with the last records that were.
func (w *Writer) Append(records []machine.Record) error {
	if w.failed != nil || len(records) == 0 {
		return w.failed
	}
	// A lost Start only means that the step is started again.
	mustSync := w.file == nil
	for i := range records {
		data, err := json.Marshal(&records[i])
		if err != nil {
			return w.fail(err)
		}
		w.add(data)
		mustSync = mustSync || records[i].Start == nil
	}
	if err := w.flush(mustSync); err != nil {
		return w.fail(err)
	}
	w.size += int64(w.pending.Len())
	if mustSync {
		w.synced = w.size
	}
	w.pending.Reset()
	return nil
}

func (w *Writer) flush(mustSync bool) error {
	if w.file == nil {
		return w.create()
	}
	if _, err := w.file.Write(w.pending.Bytes()); err != nil || !mustSync {
		return err
	}
	return w.file.Sync()
}

func (w *Writer) create() (err error) {
	draft := w.path + ".new"
	w.file, err = os.OpenFile(draft, os.O_WRONLY|os.O_CREATE|os.O_EXCL|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	if err := w.flush(true); err != nil {
		return err
	}
	if err := os.Rename(draft, w.path); err != nil {
		return err
	}
	// The segment's name and its folder's must last too. Not every file system can sync a folder.
	for _, dir := range []string{filepath.Dir(w.path), filepath.Dir(filepath.Dir(w.path))} {
		if folder, err := os.Open(dir); err == nil {
			_, _ = folder.Sync(), folder.Close()
		}
	}
	return nil
}

func (w *Writer) fail(err error) error {
	if w.file != nil {
		_ = w.file.Truncate(w.size) // if this fails too, readers pass over the torn line
	}
	if pathErr, ok := errors.AsType[*os.PathError](err); ok {
		err = pathErr.Err
	}
	w.failed = fmt.Errorf("cannot write the journal %s: %w", w.path, err)
	return w.failed
}

// Synced is the number of bytes that would outlast the machine's crash.
func (w *Writer) Synced() int64 { return w.synced }

// Close closes the segment.
func (w *Writer) Close() error {
	if w.file == nil {
		return nil
	}
	return w.file.Close()
}
