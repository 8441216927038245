package main

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"al.essio.dev/pkg/shellescape"
	"github.com/urfave/cli/v2"

	"fabt/internal/control/launch"
	"fabt/internal/report"
	"fabt/internal/work/suite"
)

// choices lists the values of the flags that have few. Files complete the others.
var choices = map[string][]string{
	"--suite": suite.Names(), "--launcher": launch.Names, "--format": append([]string{"yaml"}, report.Formats...),
	"--op": {"write", "read", "send", "tagged"}, "--verify": {"full", "none"},
}

// values lists the choices that the flag's own help names, since commands differ in their formats.
func (o option) values() string {
	named := strings.FieldsFunc(o.usage, func(r rune) bool { return !unicode.IsLetter(r) })
	return strings.Join(slices.DeleteFunc(slices.Clone(choices[o.spellings[0]]), func(v string) bool { return !slices.Contains(named, v) }), " ")
}

// bashCase completes the flags of one command, and their values.
func bashCase(pattern string, flags []cli.Flag) string {
	var spellings []string
	var values strings.Builder
	for _, o := range options(flags) {
		spellings = append(spellings, o.spellings...)
		if o.values() != "" {
			fmt.Fprintf(&values, "\t\t[[ $previous != %s ]] || words='%s'\n", o.spellings[0], o.values())
		}
	}
	return fmt.Sprintf("\t%s)\n%s\t\tflags='%s' ;;\n", pattern, values.String(), strings.Join(spellings, " "))
}

// bashCompletion is static: asking a program would load libfabric at every Tab.
func bashCompletion(app *cli.App) string {
	var commands, cases strings.Builder
	for _, c := range app.VisibleCommands() {
		commands.WriteString(" " + c.Name)
		cases.WriteString(bashCase(c.Name, append(c.VisibleFlags(), cli.HelpFlag)))
	}
	return fmt.Sprintf(`# shellcheck shell=bash
_%[1]s() {
	local word=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]} flags words=
	[[ $COMP_CWORD -gt 1 ]] || words='%[2]s'
	case ${COMP_WORDS[1]} in
%[3]s	esac
	[[ $word != -* ]] || words=$flags
	mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
}
complete -o default -F _%[1]s %[1]s
`, app.Name, commands.String(), cases.String()+bashCase("*", app.VisibleFlags()))
}

var zshSign = strings.NewReplacer("[", `\[`, "]", `\]`, ":", `\:`)

func zshArguments(flags []cli.Flag, rest string) string {
	specs := []string{"_arguments"}
	for _, o := range options(flags) {
		for _, spelling := range o.spellings {
			spec := "*" + spelling + "[" + zshSign.Replace(o.usage) + "]"
			if o.placeholder != "" {
				spec += ":" + zshSign.Replace(o.placeholder) + ":" + zshAction(o)
			}
			specs = append(specs, shellescape.Quote(spec))
		}
	}
	return strings.Join(append(specs, shellescape.Quote(rest)), " \\\n\t\t")
}

func zshAction(o option) string {
	if values := o.values(); values != "" {
		return "(" + values + ")"
	}
	return "_files"
}

func zshCompletion(app *cli.App) string {
	var script strings.Builder
	var commands []string
	fmt.Fprintf(&script, "#compdef %s\ncase $words[2] in\n", app.Name)
	for _, c := range app.VisibleCommands() {
		commands = append(commands, c.Name)
		fmt.Fprintf(&script, "%s)\n\t%s ;;\n", c.Name, zshArguments(c.VisibleFlags(), "*:run:_files"))
	}
	fmt.Fprintf(&script, "*)\n\t%s ;;\nesac\n", zshArguments(app.VisibleFlags(), "1:argument:("+strings.Join(commands, " ")+")"))
	return script.String()
}
