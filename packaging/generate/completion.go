package main

import (
	"fmt"
	"strings"

	"al.essio.dev/pkg/shellescape"
	"github.com/urfave/cli/v2"

	"fabt/internal/launch"
	"fabt/internal/report"
	"fabt/internal/suite"
)

// choices lists the values of the flags that have few. Files complete the others.
var choices = []struct {
	flag   string
	values []string
}{
	{"--suite", suite.Names()}, {"--launcher", launch.Names}, {"--format", report.Formats},
	{"--op", []string{"write", "read"}}, {"--verify", []string{"full", "none"}},
}

func spellings(flags []cli.Flag) string {
	var all []string
	for _, o := range options(flags) {
		all = append(all, o.spellings...)
	}
	return strings.Join(all, " ")
}

// bashCompletion is static: asking a program would load libfabric at every Tab.
func bashCompletion(app *cli.App) string {
	var commands, byCommand, byFlag strings.Builder
	for _, c := range app.VisibleCommands() {
		commands.WriteString(" " + c.Name)
		fmt.Fprintf(&byCommand, "\t%s) flags='%s --help' ;;\n", c.Name, spellings(c.VisibleFlags()))
	}
	for _, choice := range choices {
		fmt.Fprintf(&byFlag, "\t%s) words='%s' ;;\n", choice.flag, strings.Join(choice.values, " "))
	}
	return fmt.Sprintf(`# shellcheck shell=bash
_%[1]s() {
	local word=${COMP_WORDS[COMP_CWORD]} flags='%[2]s' words=
	case ${COMP_WORDS[1]} in
%[3]s	esac
	[[ $COMP_CWORD -gt 1 ]] || words='%[4]s'
	[[ $word != -* ]] || words=$flags
	case ${COMP_WORDS[COMP_CWORD - 1]} in
%[5]s	esac
	mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
}
complete -o default -F _%[1]s %[1]s
`, app.Name, spellings(app.VisibleFlags()), byCommand.String(), commands.String(), byFlag.String())
}

var zshSign = strings.NewReplacer("[", `\[`, "]", `\]`, ":", `\:`)

func zshArguments(flags []cli.Flag, rest string) string {
	specs := []string{"_arguments"}
	for _, o := range options(flags) {
		for _, spelling := range o.spellings {
			spec := "*" + spelling + "[" + zshSign.Replace(o.usage) + "]"
			if o.placeholder != "" {
				spec += ":" + zshSign.Replace(o.placeholder) + ":" + zshAction(spelling)
			}
			specs = append(specs, shellescape.Quote(spec))
		}
	}
	return strings.Join(append(specs, shellescape.Quote(rest)), " \\\n\t\t")
}

func zshAction(flag string) string {
	for _, choice := range choices {
		if choice.flag == flag {
			return "(" + strings.Join(choice.values, " ") + ")"
		}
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
