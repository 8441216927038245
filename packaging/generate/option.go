package main

import (
	"strings"

	"fabt/internal/text"

	"github.com/urfave/cli/v2"
)

// option is a flag as the documents need it.
type option struct {
	// spellings has dashes. placeholder is empty for a flag without a value.
	spellings          []string
	placeholder, usage string
	variables          []string
}

func options(flags []cli.Flag) []option {
	var all []option
	for _, flag := range flags {
		documented, ok := flag.(cli.DocGenerationFlag)
		if !ok {
			continue
		}
		usage := documented.GetUsage()
		o := option{usage: strings.ReplaceAll(usage, "`", ""), variables: documented.GetEnvVars()}
		for _, name := range flag.Names() {
			o.spellings = append(o.spellings, text.Dashed(name))
		}
		if documented.TakesValue() {
			o.placeholder = "VALUE"
			if parts := strings.Split(usage, "`"); len(parts) > 2 {
				o.placeholder = parts[1]
			}
			if usual := documented.GetDefaultText(); usual != "" {
				o.usage += " (default: " + usual + ")"
			}
		}
		all = append(all, o)
	}
	return all
}
