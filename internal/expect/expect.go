// Package expect owns files of known failures.
package expect

import (
	"errors"

	"fabt/internal/result"
)

// File lists known failures.
type File struct{}

var errUnbuilt = errors.New("this build cannot read expectation files")

// Load reads a file.
func Load(string) (*File, error) { return nil, errUnbuilt }

// Parse reads a file's text.
func Parse(string, []byte) (*File, error) { return nil, errUnbuilt }

// Apply marks the known failures in a document.
func (*File) Apply(*result.Document) {}
