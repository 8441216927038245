// Package getopt owns how the three programs read a command line.
package getopt

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"fabt/internal/text"

	"github.com/urfave/cli/v2"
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

// scan separates options from other words. It reads on after an error, and returns the first.
func scan(flags []cli.Flag, args []string) (options []option, words []string, first error) {
	for i := 0; i < len(args); i++ {
		arg := args[i]
		if arg == "--" {
			return options, append(words, args[i+1:]...), first
		}
		if len(arg) < 2 || arg[0] != '-' {
			words = append(words, arg)
			continue
		}
		found, err := split(flags, arg)
		if err != nil {
			first = cmp.Or(first, err)
			continue
		}
		last := &found[len(found)-1]
		if !last.hasValue && takesValue(findFlag(flags, last.name)) {
			i++
			if i == len(args) {
				return options, words, cmp.Or(first, fmt.Errorf("%s needs a value", text.Dashed(last.name)))
			}
			last.value, last.hasValue = args[i], true
		}
		options = append(options, found...)
	}
	return options, words, first
}

type unknownFlagError struct{ name, text string }

func (e *unknownFlagError) Error() string { return e.text }

// Redirect rewords Run's error when the flag that it did not know is a sibling program's.
func Redirect(err error, siblings ...*cli.App) error {
	if unknown, ok := errors.AsType[*unknownFlagError](err); ok {
		for _, sibling := range siblings {
			if findFlag(sibling.Flags, unknown.name) != nil {
				return fmt.Errorf("%s is a flag of %s", text.Dashed(unknown.name), sibling.Name)
			}
		}
	}
	return err
}

// split reads one word that starts with a dash: a long flag or a run of short ones.
func split(flags []cli.Flag, arg string) ([]option, error) {
	name, value, hasValue := strings.Cut(strings.TrimPrefix(arg[1:], "-"), "=")
	if findFlag(flags, name) != nil {
		return []option{{name, value, hasValue}}, nil
	}
	unknown := &unknownFlagError{name, fmt.Sprintf("unknown flag %q%s", arg, text.Suggest("--"+name, flagNames(flags)))}
	if arg[1] == '-' {
		return nil, unknown
	}
	var found []option
	for i, letter := range arg[1:] {
		flag := findFlag(flags, string(letter))
		if flag == nil {
			return nil, unknown
		}
		if rest := arg[i+2:]; takesValue(flag) && rest != "" {
			return append(found, option{string(letter), rest, true}), nil
		}
		found = append(found, option{name: string(letter)})
	}
	return found, nil
}

func findFlag(flags []cli.Flag, name string) cli.Flag {
	for _, flag := range flags {
		if slices.Contains(flag.Names(), name) {
			return flag
		}
	}
	return nil
}

func takesValue(flag cli.Flag) bool {
	documented, ok := flag.(cli.DocGenerationFlag)
	return ok && documented.TakesValue()
}

func flagNames(flags []cli.Flag) []string {
	var names []string
	for _, flag := range flags {
		for _, name := range flag.Names() {
			if len(name) > 1 {
				names = append(names, text.Dashed(name))
			}
		}
	}
	return names
}

func commandNames(app *cli.App) []string {
	var names []string
	for _, command := range app.VisibleCommands() {
		names = append(names, command.Name)
	}
	return names
}
