// Package yamlfile owns reading a YAML file that a person wrote. It hands out
// values as the text that was typed, so that 1.20 stays 1.20, and words each error
// with the file, the line and, where it can, a suggestion.
package yamlfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"sort"
	"strconv"
	"strings"

	"fabt/internal/text"

	"go.yaml.in/yaml/v3"
)

const (
	// maxSize bounds a file.
	maxSize = 1 << 20
	// maxNodes and maxDepth bound it once its aliases are followed.
	maxNodes = 1_000_000
	maxDepth = 64
)

// File is one document, with its aliases replaced by what they stand for.
type File struct {
	Name string
	Root *yaml.Node
}

// Read returns a file's text, refusing one that is too large.
func Read(path string) ([]byte, error) { return text.ReadFile(path, maxSize) }

// Load reads and parses a file.
func Load(path string) (*File, error) {
	data, err := Read(path)
	if err != nil {
		return nil, err
	}
	return Parse(path, data)
}

var parserLine = regexp.MustCompile(`^yaml: (line \d+: )?`)

// Parse reads the one document in a file's text.
func Parse(name string, data []byte) (*File, error) {
	f := &File{Name: name}
	for decoder := yaml.NewDecoder(bytes.NewReader(data)); ; {
		var document yaml.Node
		err := decoder.Decode(&document)
		switch {
		case errors.Is(err, io.EOF) && f.Root == nil:
			return nil, fmt.Errorf("%s is empty", name)
		case errors.Is(err, io.EOF):
			budget := maxNodes
			return f, f.resolve(f.Root, 0, &budget)
		case err != nil:
			return nil, syntaxError(name, data, err)
		case isNull(document.Content[0]):
		case f.Root != nil:
			return nil, f.Errorf(&document, `a second document starts here; remove the "---"`)
		default:
			f.Root = document.Content[0]
		}
	}
}

// syntaxError finds the line at which the text first fails in this way. The parser names
// none for line 1, a bad byte or a bad alias, and else often the one where the block began.
func syntaxError(name string, data []byte, err error) error {
	const advice = "indent with spaces, and quote a value that starts with *, > or |, or has ${...} inside [...]"
	lines := bytes.SplitAfter(data, []byte("\n"))
	whole := firstError(lines)
	before := sort.Search(len(lines)-1, func(i int) bool { return firstError(lines[:i+1]) == whole })
	return fmt.Errorf("%s:%d: not valid YAML (%s); %s", name, before+1, parserLine.ReplaceAllString(err.Error(), ""), advice)
}

// firstError pads the text, since the parser words an error at its very start or end differently.
func firstError(lines [][]byte) string {
	decoder := yaml.NewDecoder(strings.NewReader("\n" + string(bytes.Join(lines, nil)) + "\n\n\n"))
	for {
		if err := decoder.Decode(&yaml.Node{}); err != nil {
			return err.Error()
		}
	}
}

func (f *File) resolve(node *yaml.Node, depth int, budget *int) error {
	*budget--
	if *budget < 0 || depth > maxDepth {
		return f.Errorf(node, "the aliases expand too far, or refer to themselves")
	}
	// YAML would drop the start of "!= 1.20" as a tag, and leave its opposite.
	if node.Style&yaml.TaggedStyle != 0 && !strings.HasPrefix(node.Tag, "!!") {
		return f.Errorf(node, "quote a value that starts with !")
	}
	for i, child := range node.Content {
		if child.Alias != nil {
			node.Content[i] = child.Alias
		}
		if err := f.resolve(node.Content[i], depth+1, budget); err != nil {
			return err
		}
	}
	return nil
}

func isNull(node *yaml.Node) bool { return node == nil || node.ShortTag() == "!!null" }

// Errorf words an error at a node.
func (f *File) Errorf(node *yaml.Node, format string, args ...any) error {
	return fmt.Errorf("%s:%d: %s", f.Name, node.Line, fmt.Sprintf(format, args...))
}

// Entry is one key of a mapping.
type Entry struct{ Key, Value *yaml.Node }

// Entries lists a mapping in order, with what "<<" merges in. Nothing is an empty mapping.
func (f *File) Entries(node *yaml.Node) ([]Entry, error) {
	if isNull(node) {
		return nil, nil
	}
	if node.Kind != yaml.MappingNode {
		return nil, f.Errorf(node, `expected keys with values here, like "key: value"`)
	}
	var own, merged []Entry
	lines := map[string]int{}
	for pair := range slices.Chunk(node.Content, 2) {
		key := pair[0]
		if first, twice := lines[key.Value]; twice {
			return nil, f.Errorf(key, "%q is given twice, first at line %d", key.Value, first)
		}
		lines[key.Value] = key.Line
		if key.ShortTag() != "!!merge" {
			own = append(own, Entry{key, pair[1]})
			continue
		}
		for _, source := range f.Items(pair[1]) {
			more, err := f.Entries(source)
			if err != nil {
				return nil, err
			}
			merged = append(merged, more...)
		}
	}
	for _, entry := range merged {
		if _, overridden := lines[entry.Key.Value]; !overridden {
			lines[entry.Key.Value], own = entry.Key.Line, append(own, entry)
		}
	}
	return own, nil
}

// Fields reads a mapping whose keys must be among the known.
func (f *File) Fields(node *yaml.Node, known ...string) (map[string]*yaml.Node, error) {
	entries, err := f.Entries(node)
	fields := make(map[string]*yaml.Node, len(entries))
	for _, entry := range entries {
		key := entry.Key.Value
		fields[key] = entry.Value
		if slices.Contains(known, key) {
			continue
		}
		hint := text.Suggest(key, known)
		if hint == "" {
			hint = "; the keys here are " + strings.Join(known, ", ")
		}
		return nil, f.Errorf(entry.Key, "unknown key %q%s", key, hint)
	}
	return fields, err
}

// Items lists a sequence. A single value is a list of one.
func (*File) Items(node *yaml.Node) []*yaml.Node {
	if node == nil {
		return nil
	}
	if node.Kind == yaml.SequenceNode {
		return node.Content
	}
	return []*yaml.Node{node}
}

// Text reads a single value as it was typed.
func (f *File) Text(node *yaml.Node) (string, error) {
	if node.Kind != yaml.ScalarNode {
		return "", f.Errorf(node, "expected a single value here")
	}
	if isNull(node) {
		return "", f.Errorf(node, "a value is missing")
	}
	return node.Value, nil
}

// CheckFormat refuses a file whose key "format" is newer than this build's. Call
// it first, since a newer file may well have keys that are unknown here.
func (f *File) CheckFormat(newest int) error {
	entries, err := f.Entries(f.Root)
	for _, entry := range entries {
		if entry.Key.Value != "format" {
			continue
		}
		if format, err := strconv.Atoi(entry.Value.Value); err != nil || format < 1 {
			return f.Errorf(entry.Value, "format: %q is not a version; write %d", entry.Value.Value, newest)
		} else if format > newest {
			return f.Errorf(entry.Value, "the file has format %d, and this fabt reads up to format %d; use a newer fabt", format, newest)
		}
	}
	return err
}
