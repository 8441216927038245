package expect

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"fabt/internal/result"
	"fabt/internal/text"
	"fabt/internal/text/yamlfile"
)

// format is the newest version of the file that this build reads.
const format = 1

// Parse reads a file's text. Its errors give the name and a line.
func Parse(name string, data []byte) (*File, error) {
	source, err := yamlfile.Parse(name, data)
	if err != nil {
		return nil, err
	}
	if source.Root.Kind != yaml.MappingNode {
		return nil, source.Errorf(source.Root, `expected "format: 1", then a list under "failures:"`)
	}
	if err := source.CheckFormat(format); err != nil {
		return nil, err
	}
	top, err := source.Fields(source.Root, "format", "failures")
	if err != nil {
		return nil, err
	}
	list := top["failures"]
	if list == nil {
		return nil, source.Errorf(source.Root, `"failures" is missing`)
	}
	file := &File{}
	if list.ShortTag() == "!!null" { // the last known failure has been mended
		return file, nil
	}
	for _, node := range source.Items(list) {
		e, err := readEntry(source, node)
		if err != nil {
			return nil, err
		}
		file.entries = append(file.entries, e)
	}
	return file, nil
}

func readEntry(source *yamlfile.File, node *yaml.Node) (entry, error) {
	var e entry
	fields, err := source.Fields(node, "step", "provider", "libfabric", "cause", "intermittent", "reason")
	if err != nil {
		return e, err
	}
	for _, key := range []string{"step", "reason"} {
		if fields[key] == nil {
			return e, source.Errorf(node, "this failure has no %q", key)
		}
	}
	reason, err := source.Text(fields["reason"])
	if err != nil {
		return e, err
	}
	e.reason = strings.Join(strings.Fields(reason), " ")
	if e.reason == "" {
		return e, source.Errorf(fields["reason"], "the reason is empty")
	}
	if flag := fields["intermittent"]; flag != nil {
		e.intermittent, err = text.ParseBool(flag.Value)
		if err != nil {
			return e, source.Errorf(flag, "intermittent is true or false")
		}
	}
	return e, errors.Join(
		checkCommas(source, fields["step"]),
		readList(source, fields["step"], &e.steps, parsePattern),
		readList(source, fields["provider"], &e.providers, parsePattern),
		readList(source, fields["libfabric"], &e.versions, parseRange),
		readList(source, fields["cause"], &e.causes, parseCause))
}

// checkCommas refuses [put/contiguous,reregister], which YAML reads as two names,
// the first of them another step's.
func checkCommas(source *yamlfile.File, list *yaml.Node) error {
	for i := 1; i < len(list.Content); i++ {
		left, right := list.Content[i-1], list.Content[i]
		touches := left.Line == right.Line && left.Column+utf8.RuneCountInString(left.Value)+len(",") == right.Column
		if touches && strings.Contains(left.Value, "/") && !strings.Contains(right.Value, "/") {
			return source.Errorf(left, "%q reads as two steps inside [...]; quote it, or put a space after the comma", left.Value+","+right.Value)
		}
	}
	return nil
}

// readList reads one value or several. An empty list is refused, since it would match everything.
func readList[T any](source *yamlfile.File, node *yaml.Node, into *[]T, parse func(string) (T, error)) error {
	items := source.Items(node)
	if node != nil && len(items) == 0 {
		return source.Errorf(node, "the list is empty")
	}
	for _, item := range items {
		text, err := source.Text(item)
		if err != nil {
			return err
		}
		value, err := parse(strings.TrimSpace(text))
		if err != nil {
			return source.Errorf(item, "%v", err)
		}
		*into = append(*into, value)
	}
	return nil
}

func parsePattern(text string) (string, error) {
	if _, err := path.Match(text, ""); err != nil || text == "" {
		return "", fmt.Errorf("%q is not a name or a pattern", text)
	}
	return text, nil
}

func parseCause(s string) (result.Cause, error) {
	cause := result.Cause(strings.ToLower(s))
	if slices.Contains(result.Expectable, cause) {
		return cause, nil
	}
	var names []string
	for _, c := range result.Expectable {
		names = append(names, string(c))
	}
	return "", fmt.Errorf("%q is not a cause that can be expected (those are %s)%s",
		s, strings.Join(names, ", "), text.Suggest(s, names))
}
