package cli

import (
	"fabt/internal/judge/expect"
	"fabt/internal/text/yamlfile"
)

// expectations checks the file and returns its text. It reads once, since it may be a pipe.
func (r *reader) expectations() []byte {
	if !r.given("expect") {
		return nil
	}
	text, err := yamlfile.Read(r.String("expect"))
	if err == nil {
		_, err = expect.Parse(r.String("expect"), text)
	}
	r.check("expect", err)
	return text
}
