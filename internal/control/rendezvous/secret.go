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
	text = strings.TrimSpace(strings.TrimPrefix(text, "\ufeff"))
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
	source := os.Stdin
	if path != "-" {
		f, err := os.Open(path)
		if err != nil {
			return nil, fmt.Errorf("secret file: %w", err)
		}
		defer func() { _ = f.Close() }()
		source = f
	}
	text, err := io.ReadAll(io.LimitReader(source, maxSecret+1))
	if err != nil {
		return nil, fmt.Errorf("secret file: %w", err)
	}
	secret, err := ParseSecret(string(text))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", source.Name(), err)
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
