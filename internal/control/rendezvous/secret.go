package rendezvous

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode"
	"unicode/utf8"

	"fabt/internal/text"
)

const maxSecret = 4096

// ParseSecret returns the secret in text: one line of printable text, without the
// white space around it. Its errors never quote the text.
func ParseSecret(text string) ([]byte, error) {
	if len(text) > maxSecret {
		return nil, fmt.Errorf("the secret is longer than %d bytes", maxSecret)
	}
	text = strings.TrimSpace(text)
	if text == "" {
		return nil, errors.New("the secret is empty")
	}
	if !utf8.ValidString(text) || strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) }) {
		return nil, errors.New("the secret must be one line of printable text, as from `openssl rand -hex 32`")
	}
	return []byte(text), nil
}

// ReadSecret reads a secret from a file, or from standard input if path is "-".
func ReadSecret(path string) ([]byte, error) {
	var data []byte
	var err error
	if path == "-" {
		path = os.Stdin.Name() // only a name: a socket, which ssh may give, cannot be opened again
		data, err = io.ReadAll(text.NewReader(os.Stdin, maxSecret))
	} else {
		data, err = text.ReadFile(path, maxSecret)
	}
	if err != nil {
		return nil, fmt.Errorf("secret file: %w", err)
	}
	secret, err := ParseSecret(string(data))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return secret, nil
}

// NewSecret generates a secret into a file that only its owner can read. The file
// appears whole, in place of any earlier one.
func NewSecret(path string) ([]byte, error) {
	secret := rand.Text()
	if err := text.ReplaceSecretFile(path, secret+"\n"); err != nil {
		return nil, fmt.Errorf("secret file: %w", err)
	}
	return []byte(secret), nil
}
