// Package getopt owns how the three programs read a command line.
package getopt

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"

	"fabt/internal/text"
)

// Run runs app on args (the program's name first) with getopt's manners, which
// urfave/cli lacks: -rw, -n4, flags after arguments and commas in values. Every
// error is returned, never printed, so that the caller picks the exit status.
func Run(app *cli.App, args []string) error {
	cli.VersionPrinter = func(c *cli.Context) { fmt.Fprintln(c.App.Writer, c.App.Name, c.App.Version) }
	app.DisableSliceFlagSeparator = true
	app.ExitErrHandler = func(*cli.Context, error) {}
	app.OnUsageError = func(_ *cli.Context, err error, _ bool) error { return err }
	app.HideHelpCommand = len(app.Commands) == 0
	for _, command := range app.Commands {
		command.OnUsageError = app.OnUsageError
		command.HideHelpCommand = true
	}
	app.Setup()
	all := slices.Clone(app.Flags)
	for _, command := range app.Commands {
		all = append(all, command.Flags...)
	}
	options, words, err := scan(all, args[1:])
	command := ""
	if len(words) > 0 && app.Command(words[0]) != nil {
		command = words[0]
	}
	if err == nil {
		words, err = normalise(app, options, words)
	}
	if err != nil {
		return &UsageError{err, command, options}
	}
	return app.Run(append([]string{args[0]}, words...))
}

// UsageError is a command line that no action ran for.
type UsageError struct {
	error
	// Command is empty for the program itself.
	Command string
	options []option
}

func (e *UsageError) Unwrap() error { return e.error }

// Values gives a flag's values, so that the error can go where the user asked.
func (e *UsageError) Values(name string) []string {
	var values []string
	for _, o := range e.options {
		if o.name == name {
			values = append(values, o.value)
		}
	}
	return values
}

// Value gives the last of them.
func (e *UsageError) Value(name string) string {
	values := append([]string{""}, e.Values(name)...)
	return values[len(values)-1]
}

// Args returns exactly the named arguments, refusing missing and surplus ones.
func Args(c *cli.Context, names ...string) ([]string, error) {
	args := c.Args().Slice()
	if len(args) < len(names) {
		return nil, fmt.Errorf("missing %s (see --help)", names[len(args)])
	}
	if len(args) > len(names) {
		return nil, surplus(args[len(names)])
	}
	return args, nil
}

func surplus(arg string) error { return fmt.Errorf("unexpected argument %q (see --help)", arg) }

// option is one flag as it was given.
type option struct {
	name, value string
	hasValue    bool
}

// spell gives each flag one spelling, since urfave/cli refuses to see two.
func (o option) spell(flag cli.Flag) (string, error) {
	arg := "--" + flag.Names()[0]
	switch {
	case !o.hasValue:
		return arg, nil
	case takesValue(flag):
		return arg + "=" + o.value, nil
	}
	on, err := text.ParseBool(o.value)
	if err != nil {
		return "", fmt.Errorf("%s: %w", text.Dashed(o.name), err)
	}
	return arg + "=" + strconv.FormatBool(on), nil
}

// spellOutVariables lets a switch's variable say yes or no, which urfave/cli cannot read.
func spellOutVariables(flags []cli.Flag) error {
	for _, flag := range flags {
		toggle, ok := flag.(*cli.BoolFlag)
		if !ok {
			continue
		}
		for _, name := range toggle.EnvVars {
			if os.Getenv(name) == "" {
				continue
			}
			on, err := text.ParseBool(os.Getenv(name))
			if err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
			_ = os.Setenv(name, strconv.FormatBool(on)) // the name is known to be valid
		}
	}
	return nil
}

// normalise rewrites a command line as: command, each flag as --name=value, "--", arguments.
func normalise(app *cli.App, options []option, words []string) ([]string, error) {
	var normal []string
	flags, owner := app.Flags, app.Name
	if len(words) > 0 && len(app.Commands) > 0 {
		command, err := findCommand(app, words)
		if err != nil {
			return nil, err
		}
		flags, owner = append(slices.Clone(command.Flags), cli.HelpFlag), app.Name+" "+command.Name
		normal, words = words[:1:1], words[1:]
	}
	if err := spellOutVariables(slices.Concat(app.Flags, flags)); err != nil {
		return nil, err
	}
	given := map[cli.Flag]string{}
	for _, o := range options {
		flag := findFlag(flags, o.name)
		if flag == nil {
			return nil, fmt.Errorf("%s does not take %s%s", owner, text.Dashed(o.name), takers(app, o.name))
		}
		arg, err := o.spell(flag)
		if err != nil {
			return nil, err
		}
		if flag == cli.HelpFlag {
			words = nil // or the first would be taken for a help topic
		}
		if last, repeated := given[flag]; repeated && overrides(flag, last, arg) {
			fmt.Fprintf(app.ErrWriter, "%s: warning: %s is given more than once, and only the last counts\n", app.Name, text.Dashed(o.name))
		}
		if o.hasValue && o.value == "" { // most likely a shell variable that is not set
			fmt.Fprintf(app.ErrWriter, "%s: warning: %s has an empty value\n", app.Name, text.Dashed(o.name))
		}
		given[flag] = arg
		normal = append(normal, arg)
	}
	if len(words) == 0 {
		return normal, nil
	}
	return append(append(normal, "--"), words...), nil
}

// overrides is true if a flag's next use discards its last. A switch may be repeated.
func overrides(flag cli.Flag, last, next string) bool {
	if list, ok := flag.(cli.DocGenerationSliceFlag); ok && list.IsSliceFlag() {
		return false
	}
	return takesValue(flag) || strings.HasSuffix(last, "=false") != strings.HasSuffix(next, "=false")
}

// findCommand returns the command that words start with, having checked the topic of a help.
func findCommand(app *cli.App, words []string) (*cli.Command, error) {
	command := app.Command(words[0])
	switch {
	case command == nil:
		names := append(commandNames(app), "--version")
		return nil, fmt.Errorf("unknown command %q%s", words[0], cmp.Or(text.Suggest(words[0], names), " (see --help)"))
	case command.Name != "help" || len(words) == 1:
		return command, nil
	case len(words) > 2:
		return nil, surplus(words[2])
	}
	_, err := findCommand(app, words[1:])
	return command, err
}

// takers ends an error by naming the commands that have a flag.
func takers(app *cli.App, flag string) string {
	var names []string
	if findFlag(app.Flags, flag) != nil {
		names = append(names, app.Name+" itself")
	}
	for _, command := range app.VisibleCommands() {
		if findFlag(command.Flags, flag) != nil {
			names = append(names, command.Name)
		}
	}
	if len(names) == 0 {
		return ""
	}
	return "; it is for " + strings.Join(names, ", ")
}

func commandNames(app *cli.App) []string {
	var names []string
	for _, command := range app.VisibleCommands() {
		names = append(names, command.Name)
	}
	return names
}
