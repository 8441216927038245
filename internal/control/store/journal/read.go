package journal

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"slices"
	"strconv"
	"sync"

	"github.com/segmentio/encoding/json" // four times as fast as the standard one, which status needs
	"golang.org/x/sync/errgroup"

	"fabt/internal/control/machine"
	"fabt/internal/result"
)

// reader yields a segment's checked lines.
type reader struct {
	path   string
	in     *bufio.Reader
	format int
	crc    uint32
	line   int
	bytes  int64
}

func (r *reader) damaged(line int, what error) error {
	return fmt.Errorf("the journal %s is damaged at line %d: %w", r.path, line, what)
}

// next returns the next line's data, valid until the next call, or nil at the end.
// A crash can tear only the last line, and that one was never acknowledged.
func (r *reader) next() ([]byte, error) {
	line, err := r.in.ReadSlice('\n')
	if errors.Is(err, bufio.ErrBufferFull) {
		var rest []byte
		line = slices.Clone(line)
		rest, err = r.in.ReadBytes('\n')
		line = append(line, rest...)
	}
	if errors.Is(err, io.EOF) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	r.line++
	if len(line) < dataOffset+len(lineSuffix) || !bytes.HasPrefix(line, []byte(linePrefix)) ||
		!bytes.HasSuffix(line[:dataOffset], []byte(dataPrefix)) || !bytes.HasSuffix(line, []byte(lineSuffix)) {
		return nil, r.damaged(r.line, errors.New("it is not a journal line"))
	}
	data := line[dataOffset : len(line)-len(lineSuffix)]
	r.crc = crc32.Update(r.crc, castagnoli, data)
	stated, err := strconv.ParseUint(string(line[len(linePrefix):][:8]), 16, 32)
	intact := err == nil && uint32(stated) == r.crc
	switch newer := r.checkFormat(data); {
	case newer != nil && intact:
		return nil, fmt.Errorf("the journal %s %w", r.path, newer)
	case newer != nil: // a newer format may have another checksum too
		return nil, r.damaged(r.line, fmt.Errorf("its checksum is wrong, unless it %w", newer))
	case !intact:
		return nil, r.damaged(r.line, errors.New("its checksum is wrong, so it was changed or a line before it is missing"))
	}
	r.bytes += int64(len(line))
	return data, nil
}

func (r *reader) checkFormat(data []byte) error {
	var header struct{ Format int }
	if r.line == 1 && json.Unmarshal(data, &header) == nil && header.Format > Format {
		return fmt.Errorf("has format %d, and this fabt reads up to format %d; use a newer fabt", header.Format, Format)
	}
	return nil
}

func (r *reader) header() (Header, error) {
	var header Header
	data, err := r.next()
	if err != nil {
		return header, err
	}
	if json.Unmarshal(data, &header) != nil || header.Format < 1 {
		return header, r.damaged(1, errors.New("it has no header"))
	}
	return header, nil
}

// ReadHeader reads a segment's first line.
func ReadHeader(path string) (Header, error) {
	file, err := os.Open(path)
	if err != nil {
		return Header{}, err
	}
	defer func() { _ = file.Close() }()
	return (&reader{path: path, in: bufio.NewReader(file)}).header()
}

// batch is a stretch of lines. They are decoded side by side and applied in order.
type batch struct {
	firstLine int
	text      *bytes.Buffer
	records   []machine.Record
	err       error
	decoded   chan struct{}
}

// texts recycles the batches' text. Fresh memory costs as much as decoding it.
var texts = sync.Pool{New: func() any { return new(bytes.Buffer) }}

// Replay applies a segment's records to state, and returns how many bytes they
// fill. With a limit above zero, it must find exactly that many and reads no more.
func Replay(path string, limit int64, state *machine.State) (int64, error) {
	file, err := os.Open(path)
	if err != nil {
		return 0, err
	}
	defer func() { _ = file.Close() }()
	var in io.Reader = file
	if limit > 0 {
		in = io.LimitReader(file, limit)
	}
	r := &reader{path: path, in: bufio.NewReaderSize(in, 1<<20)}
	header, err := r.header()
	if err != nil {
		return 0, err
	}
	r.format = header.Format
	batches := make(chan *batch, 64) // decoding goes on while a long plan holds up the rest
	group, ctx := errgroup.WithContext(context.Background())
	group.Go(func() error { return r.split(ctx, batches) })
	group.Go(func() error { return r.apply(batches, state) })
	switch err := group.Wait(); {
	case err != nil:
		return 0, err
	case state.Plan == nil:
		return 0, r.damaged(2, errors.New("the run's plan is missing"))
	case limit > 0 && r.bytes != limit:
		return 0, r.damaged(r.line+1, fmt.Errorf("it ends after %d bytes, where the next coordinator found %d", r.bytes, limit))
	}
	return r.bytes, nil
}

func (r *reader) split(ctx context.Context, batches chan<- *batch) error {
	const batchBytes = 256 << 10
	defer close(batches)
	for more := true; more; {
		b := &batch{firstLine: r.line + 1, text: texts.Get().(*bytes.Buffer), decoded: make(chan struct{})}
		b.text.Reset()
		for end := r.bytes + batchBytes; more && r.bytes < end; {
			data, err := r.next()
			if err != nil {
				return err
			}
			more = data != nil
			if more {
				b.text.Write(data)
				b.text.WriteByte('\n')
			}
		}
		b.records = make([]machine.Record, r.line+1-b.firstLine)
		go r.decode(b)
		select {
		case batches <- b:
		case <-ctx.Done():
			return nil
		}
	}
	return nil
}

func (r *reader) decode(b *batch) {
	defer close(b.decoded)
	defer texts.Put(b.text)
	var line []byte
	for i, rest := 0, b.text.Bytes(); i < len(b.records); i++ {
		line, rest, _ = bytes.Cut(rest, []byte("\n"))
		if err := r.decodeLine(line, &b.records[i]); err != nil {
			b.err = r.damaged(b.firstLine+i, err)
			return
		}
	}
}

func (r *reader) apply(batches <-chan *batch, state *machine.State) error {
	for b := range batches {
		<-b.decoded
		if b.err != nil {
			return b.err
		}
		for i := range b.records {
			if err := state.Apply(&b.records[i]); err != nil {
				return r.damaged(b.firstLine+i, err)
			}
		}
	}
	return nil
}

func (r *reader) decodeLine(line []byte, record *machine.Record) error {
	if r.format == 1 {
		return decodeFormat1(line, record)
	}
	// The library would make room for ten tasks, of a kilobyte each.
	if tasks := bytes.Count(line, []byte(`{"role":{`)); tasks > 0 {
		record.End = &machine.End{Attempt: result.Attempt{Tasks: make([]result.Task, 0, tasks)}}
	}
	return json.Unmarshal(line, record)
}
