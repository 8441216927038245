package rendezvous

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"syscall"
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
	if path == "-" {
		return readSecret(os.Stdin) // a socket, which ssh may give, cannot be opened again
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("secret file: %w", err)
	}
	defer func() { _ = file.Close() }()
	return readSecret(file)
}

func readSecret(file *os.File) ([]byte, error) {
	data, err := io.ReadAll(text.NewReader(file, maxSecret))
	if err != nil {
		return nil, fmt.Errorf("secret file: %w", err)
	}
	secret, err := ParseSecret(string(data))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file.Name(), err)
	}
	return secret, nil
}

// ReadOwnSecret reads one that was found, not named by the user. Whoever could have
// put it there could join the run, so it must be this user's alone to write.
func ReadOwnSecret(path string) ([]byte, error) {
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NOFOLLOW|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, fmt.Errorf("secret file: %w", err)
	}
	defer func() { _ = file.Close() }()
	var info syscall.Stat_t
	err = syscall.Fstat(int(file.Fd()), &info)
	if err != nil || int(info.Uid) != os.Geteuid() || info.Mode&(syscall.S_IFMT|0o022) != syscall.S_IFREG || info.Nlink != 1 {
		return nil, fmt.Errorf("another user owns the secret %s, or could have written it; remove it, use another --dir, or give --secret-file", path)
	}
	return readSecret(file)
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
