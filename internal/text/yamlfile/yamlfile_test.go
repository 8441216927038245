package yamlfile

import (
	"fmt"
	"strings"
	"testing"
)

func TestASyntaxErrorNamesItsLine(t *testing.T) {
	const good = "steps:\n  - name: a\n    modes: [wait,\n      pinned]\n"
	for text, line := range map[string]int{
		"```yaml\n" + good:                 1,
		"\tname: a\n" + good:               1,
		"name: 'a\n" + good:                1,
		"name: a: b":                       1,
		good + "\tsize: 1\n" + good:        5,
		good + "   size: 1\n# end\n":       5,
		good + "    needs: *wait\n# end\n": 5,
		good + "# caf\xe9\n# end\n":        5,
		good + "    op: [read\n# end\n":    5,
		good + "    op: 'read\n# end\n":    5,
		good + "---\na: b: c\n":            6,
	} {
		_, err := Parse("f", []byte(text))
		if want := fmt.Sprintf("f:%d: not valid YAML", line); !strings.HasPrefix(fmt.Sprint(err), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}
