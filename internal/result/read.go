package result

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"fabt/internal/text"
)

// maxDocument has room for a sweep of 4,096 nodes with 16 devices each.
const maxDocument = 16 << 30

// Read reads a document that --format json wrote. Its errors name the file.
func Read(path string) (*Document, error) {
	doc, err := readFile(path)
	if err != nil {
		if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
			err = pathErr.Err
		}
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return doc, nil
}

func readFile(path string) (*Document, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	// Decoding as it reads refuses what is not JSON before that can fill memory.
	decoder := json.NewDecoder(text.NewReader(file, maxDocument))
	var doc Document
	err = decoder.Decode(&doc)
	// A newer format may have changed a field's type, so this comes first.
	if doc.Format > Format {
		return nil, fmt.Errorf("the document has format %d, but this fabtrun reads only up to %d; use a newer fabtrun", doc.Format, Format)
	}
	if err != nil {
		return nil, explain(err)
	}
	if err := doc.check(); err != nil {
		return nil, err
	}
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return nil, foreign("other text follows the document")
	}
	if doc.Verdict != VerdictPass {
		doc.Verdict = VerdictFail // a verdict that this build does not know is no pass
	}
	doc.Upgrade()
	return &doc, nil
}

func foreign(why string) error {
	return fmt.Errorf("not a fabt result document (%s); write one with fabtrun --format json", why)
}

func explain(err error) error {
	if errors.Is(err, io.EOF) {
		return errors.New("the file is empty; write a result document with fabtrun --format json")
	}
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return errors.New("the document is truncated: its JSON ends early; copy it again, or write it again with fabtrun report")
	}
	if _, ok := errors.AsType[*fs.PathError](err); ok {
		return err
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return foreign(fmt.Sprintf("bad JSON at byte %d", syntax.Offset))
	}
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		if mismatch.Field == "" {
			return foreign("it is a JSON " + mismatch.Value)
		}
		return foreign(fmt.Sprintf("%q holds a JSON %s", mismatch.Field, mismatch.Value))
	}
	return foreign(err.Error())
}

func (d *Document) check() error {
	switch {
	case d.Format < 1:
		return foreign(`it has no "format"`)
	case d.State == "":
		return foreign(`it has no "state"`)
	case d.Steps == nil:
		return foreign(`it has no "steps"`)
	case d.Verdict == "": // as in the JSON of fabtrun status, which has the other three
		return foreign(`it has no "verdict"`)
	}
	for i := range d.Steps {
		if d.Steps[i].Name == "" || d.Steps[i].Result == "" {
			return foreign(fmt.Sprintf(`step %d lacks its "name" or "result"`, i+1))
		}
	}
	return nil
}
