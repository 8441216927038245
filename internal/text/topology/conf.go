package topology

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"fabt/internal/text"
)

// confKeys has those of topology.conf, and those that `scontrol show topology` adds.
var confKeys = []string{
	"SwitchName", "Nodes", "Switches", "LinkSpeed", "Level",
	"BlockName", "BlockSizes", "BlockSize", "BlockIndex", "AggregatedBlock",
}

var (
	lineEnd = regexp.MustCompile(`\r\n?|\n`)
	// confSetting lets a list have spaces in quotes, or after its commas.
	confSetting = regexp.MustCompile(`^(\w+)\s*=\s*("[^"]*"|(?:[^\s=,]*,\s*)*[^\s=]*)(?:\s+|$)`)
)

func parseConf(file string, data []byte) ([]definition, error) {
	var definitions []definition
	pending, first := "", 1
	for i, line := range lineEnd.Split(string(data)+"\n", -1) {
		line, _, _ = strings.Cut(line, "#")
		line, continued := strings.CutSuffix(strings.TrimRight(line, " \t"), `\`)
		pending += line
		if continued {
			continue
		}
		d, err := parseLine(strings.Join(strings.Fields(pending), " "))
		if err != nil {
			return nil, fmt.Errorf("%s:%d: %w", file, first, err)
		}
		if d.name != "" {
			d.line = first
			definitions = append(definitions, d)
		}
		pending, first = "", i+2
	}
	return definitions, nil
}

// parseLine gives a definition without a name for a line that has none to give.
func parseLine(line string) (definition, error) {
	values, err := parseSettings(line)
	d := definition{name: cmp.Or(values["SwitchName"], values["BlockName"]), nodes: values["Nodes"], children: values["Switches"]}
	switch {
	case err != nil:
		return d, err
	case values["AggregatedBlock"] != "": // scontrol repeats the blocks that a larger job may span
	case d.name == "" && len(values) > 0 && values["BlockSizes"] == "":
		return d, errors.New("the line lacks SwitchName=; end the line before with \\ if this one continues it")
	case values["SwitchName"] != "" && d.nodes == "" && d.children == "" && values["Level"] == "": // scontrol shows empty ones too
		return d, fmt.Errorf("%.80s has neither Nodes= nor Switches=", d.name)
	case d.children != "":
		d.nodes = "" // scontrol repeats the nodes of the switches below
	}
	return d, nil
}

func parseSettings(line string) (map[string]string, error) {
	values := map[string]string{}
	for line != "" {
		m := confSetting.FindStringSubmatch(line)
		switch {
		case strings.ContainsRune(line, 0):
			return nil, errors.New("the line has zero bytes; save the file as UTF-8")
		case strings.HasPrefix(strings.ToLower(line), "include "):
			return nil, errors.New("an Include line is not followed; give the output of scontrol show topology instead")
		case m == nil:
			return nil, fmt.Errorf("%.40q is not KEY=VALUE, as in SwitchName=leaf1 Nodes=n[1-4]", line)
		}
		at := slices.IndexFunc(confKeys, func(key string) bool { return strings.EqualFold(key, m[1]) })
		if at < 0 {
			return nil, fmt.Errorf("unknown key %.40q%s", m[1], text.Suggest(m[1], confKeys))
		}
		if _, twice := values[confKeys[at]]; twice {
			return nil, fmt.Errorf("%s= is given twice; put each switch on a line of its own", confKeys[at])
		}
		values[confKeys[at]], line = strings.Trim(m[2], `"`), line[len(m[0]):]
	}
	return values, nil
}
