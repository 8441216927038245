package expect

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/go-version"
)

// versionRange bounds libfabric's major and minor number, which is all that it reports.
type versionRange struct{ version.Constraints }

var (
	versionText = regexp.MustCompile(`^v?(\d{1,6}\.\d{1,6})(?:\.(\d+|x|\*))?`)
	boundText   = regexp.MustCompile(`^(?:(<=|>=|<|>|!=)|==?)?\s*([^\s,<>=!]+)[\s,]*`)
	spanText    = regexp.MustCompile(`^(v?\d[\d.]*\d)\s*(?:-|\.\.)\s*(v?\d[\d.]*)$`)
)

// parseRange reads "1.17", "<2.6", ">=1.17 <2.6" or "1.17 - 2.4".
func parseRange(text string) (versionRange, error) {
	malformed := fmt.Errorf(`%q is not a version range; write one like "1.17", "<2.6" or ">=1.17 <2.6"`, text)
	var bounds []string
	// If a range holds for any version, the lowest is among these.
	lowest := []string{"0.0"}
	for rest := spanText.ReplaceAllString(strings.TrimSpace(text), ">=$1 <=$2"); rest != ""; {
		bound := boundText.FindStringSubmatch(rest)
		if bound == nil {
			return versionRange{}, malformed
		}
		v := versionText.FindStringSubmatch(bound[2])
		if v == nil || v[0] != bound[2] {
			return versionRange{}, malformed
		}
		if strings.Trim(v[2], "0x*") != "" {
			return versionRange{}, fmt.Errorf("libfabric does not report its patch level, so write %s for %s", v[1], v[0])
		}
		numbers := version.Must(version.NewVersion(v[1])).Segments()
		lowest = append(lowest, v[1], fmt.Sprintf("%d.%d", numbers[0], numbers[1]+1))
		bounds = append(bounds, bound[1]+v[1])
		rest = rest[len(bound[0]):]
	}
	constraints, err := version.NewConstraint(strings.Join(bounds, ","))
	if err != nil {
		return versionRange{}, malformed
	}
	r := versionRange{constraints}
	if !slices.ContainsFunc(lowest, r.holds) {
		return r, fmt.Errorf("no version is %q; for any of several, write a list like [1.17, 2.6]", text)
	}
	return r, nil
}

// holds is false for a version that is not known.
func (r versionRange) holds(text string) bool {
	v := versionText.FindStringSubmatch(text)
	return v != nil && r.Check(version.Must(version.NewVersion(v[1])))
}
