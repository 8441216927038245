package main

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/cpuguy83/go-md2man/v2/md2man"
	"github.com/urfave/cli/v2"

	"fabt/internal/text/version"
)

var markdownSign = regexp.MustCompile(`[\\*_\[\]<>|]`)

func literal(text string) string { return markdownSign.ReplaceAllString(text, `\$0`) }

// prose keeps the lines of an indented paragraph, which is a table.
func prose(text string) string {
	paragraphs := strings.Split(text, "\n\n")
	for i, p := range paragraphs {
		paragraphs[i] = literal(p)
		if strings.HasPrefix(p, " ") {
			paragraphs[i] = "```\n" + p + "\n```"
		}
	}
	return strings.Join(paragraphs, "\n\n")
}

// manPage does not use urfave/cli's, which drops placeholders and variables.
func manPage(app *cli.App) string {
	var page strings.Builder
	fmt.Fprintf(&page, "%% %s 1 \"\" \"fabt %s\" \"fabt manual\"\n\n", strings.ToUpper(app.Name), version.Number())
	fmt.Fprintf(&page, "# NAME\n\n%s - %s\n\n", app.Name, app.Usage)
	fmt.Fprintf(&page, "# SYNOPSIS\n\n```\n%s\n```\n\n", app.UsageText)
	fmt.Fprintf(&page, "# DESCRIPTION\n\n%s\n\n# OPTIONS\n\n", prose(app.Description))
	described := map[string]bool{}
	writeOptions(&page, app.VisibleFlags(), described)
	if len(app.Commands) > 0 {
		page.WriteString("# COMMANDS\n\n")
	}
	for _, c := range app.VisibleCommands() {
		fmt.Fprintf(&page, "## %s - %s\n\n```\n%s\n```\n\n%s\n\n", c.Name, c.Usage, c.UsageText, literal(c.Description))
		writeOptions(&page, c.VisibleFlags(), described)
	}
	page.WriteString("# SEE ALSO\n\n**fabtget**(1), **fabtput**(1), **fabtrun**(1), **fabric**(7), and the manual in share/doc/fabt.\n")
	return string(md2man.Render([]byte(page.String())))
}

// writeOptions describes each option once, and only names it after that.
func writeOptions(page *strings.Builder, flags []cli.Flag, described map[string]bool) {
	var known []string
	for _, o := range options(flags) {
		if described[o.usage] {
			known = append(known, "**"+o.spellings[0]+"**")
			continue
		}
		described[o.usage] = true
		fmt.Fprintf(page, "**%s** %s\n: %s", strings.Join(o.spellings, ", "), literal(o.placeholder), literal(o.usage))
		if len(o.variables) > 0 {
			fmt.Fprintf(page, "; or set %s", literal(strings.Join(o.variables, " or ")))
		}
		page.WriteString("\n\n")
	}
	if len(known) > 0 {
		fmt.Fprintf(page, "It takes these as above: %s.\n\n", strings.Join(known, ", "))
	}
}
