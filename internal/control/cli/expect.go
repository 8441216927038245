package cli

import (
	"fmt"
	"slices"

	shipped "fabt/expect"
	"fabt/internal/judge/expect"
	"fabt/internal/result"
	"fabt/internal/text"
	"fabt/internal/text/yamlfile"
)

// shippedName stands for the shipped file. A file of that name is ./known.
const shippedName = "known"

// expectations checks the file and returns its text.
func (r *reader) expectations() []byte {
	if !r.given("expect") {
		return nil
	}
	_, source := r.readExpectations()
	return source
}

// readExpectations reads once, since the file may be a pipe.
func (r *reader) readExpectations() (file *expect.File, source []byte) {
	var err error
	name := r.String("expect")
	if name == shippedName {
		source = []byte(shipped.Known)
	} else {
		source, err = yamlfile.Read(name)
	}
	if err == nil {
		file, err = expect.Parse(name, source)
	}
	r.check("expect", err)
	return file, source
}

// knownHint says how many of a run's failures the shipped list explains, or is "".
func knownHint(doc *result.Document) string {
	failed := result.Count(doc.Steps).Failed
	if failed == 0 {
		return ""
	}
	known, err := expect.Parse(shippedName, []byte(shipped.Known))
	if err != nil {
		return ""
	}
	marked := *doc
	marked.Steps = slices.Clone(doc.Steps)
	known.Apply(&marked)
	explained := result.Count(marked.Steps).XFail
	if explained == 0 {
		return ""
	}
	return fmt.Sprintf("known provider bugs explain %d of %s; --expect known names and excuses them", explained, text.Plural(failed, "failure"))
}
