package coordinator

import (
	"errors"
	"fmt"
	"os"

	"fabt/internal/control/launch"
	"fabt/internal/control/rendezvous"
)

// GivenSecret reads the secret from a file, or else from the environment. It is
// nil when the user gave none.
func GivenSecret(file string) ([]byte, error) {
	if file != "" {
		return rendezvous.ReadSecret(file)
	}
	text := os.Getenv(launch.SecretVariable)
	if text == "" {
		return nil, nil
	}
	secret, err := rendezvous.ParseSecret(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", launch.SecretVariable, err)
	}
	return secret, nil
}

// findSecret takes the user's, or else the directory's, which stays the same for
// each --step and each resume.
func (c *Agents) findSecret() (err error) {
	c.secretFile = c.options.Topology.SecretFile
	c.secret, err = GivenSecret(c.secretFile)
	if err != nil || c.secret != nil {
		return err
	}
	c.secretFile = c.dir.Secret()
	_, err = os.Lstat(c.secretFile)
	if errors.Is(err, os.ErrNotExist) {
		c.secret, err = rendezvous.NewSecret(c.secretFile)
	} else {
		c.secret, err = rendezvous.ReadOwnSecret(c.secretFile)
	}
	return err
}
