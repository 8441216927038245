// Command generate writes the man pages and shell completions of the three
// programs, from their own definitions, under the share folder that it is given.
package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/urfave/cli/v2"

	control "fabt/internal/control/cli"
	engine "fabt/internal/engine/cli"
)

func main() {
	if len(os.Args) != 2 {
		fmt.Fprintln(os.Stderr, "usage: generate SHARE")
		os.Exit(2)
	}
	if err := generate(os.Args[1]); err != nil {
		fmt.Fprintln(os.Stderr, "generate:", err)
		os.Exit(1)
	}
}

func generate(share string) error {
	var errs []error
	for _, define := range []func() *cli.App{engine.Get, engine.Put, control.App} {
		app := define()
		app.HideHelpCommand = true
		app.Setup()
		fish, err := app.ToFishCompletion()
		errs = append(errs, err)
		for path, text := range map[string]string{
			"man/man1/" + app.Name + ".1":                     manPage(app),
			"bash-completion/completions/" + app.Name:         bashCompletion(app),
			"zsh/site-functions/_" + app.Name:                 zshCompletion(app),
			"fish/vendor_completions.d/" + app.Name + ".fish": fish,
		} {
			path = filepath.Join(share, path)
			errs = append(errs, os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o644))
		}
	}
	return errors.Join(errs...)
}
