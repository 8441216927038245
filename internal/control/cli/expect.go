package cli

import (
	shipped "fabt/expect"
	"fabt/internal/judge/expect"
	"fabt/internal/text/yamlfile"
)

// shippedName stands for the shipped file. A file of that name is ./known.
const shippedName = "known"

// expectations checks the file and returns its text.
func (r *reader) expectations() []byte {
	if !r.given("expect") {
		return nil
	}
	_, text := r.readExpectations()
	return text
}

// readExpectations reads once, since the file may be a pipe.
func (r *reader) readExpectations() (file *expect.File, text []byte) {
	var err error
	name := r.String("expect")
	if name == shippedName {
		text = []byte(shipped.Known)
	} else {
		text, err = yamlfile.Read(name)
	}
	if err == nil {
		file, err = expect.Parse(name, text)
	}
	r.check("expect", err)
	return file, text
}
