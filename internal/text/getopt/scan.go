package getopt

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"fabt/internal/text"
)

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
