package expect

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// version is libfabric's major and minor number, which is all that it reports.
type version [2]int

// bound is one comparison, such as ">= 1.17".
type bound struct {
	operator string
	version
}

// versionRange holds for the versions that meet all its bounds.
type versionRange []bound

var (
	versionText = regexp.MustCompile(`^v?(\d{1,6})\.(\d{1,6})(?:\.(\d+|x|\*))?`)
	boundText   = regexp.MustCompile(`^(<=|>=|<|>|==?|!=)?\s*([^\s,<>=!]+)[\s,]*`)
	spanText    = regexp.MustCompile(`^(v?\d[\d.]*\d)\s*(?:-|\.\.)\s*(v?\d[\d.]*)$`)
)

// readVersion reads the version that text starts with.
func readVersion(text string) (v version, patch, rest string, ok bool) {
	m := versionText.FindStringSubmatch(text)
	if m == nil {
		return v, "", text, false
	}
	v[0], _ = strconv.Atoi(m[1])
	v[1], _ = strconv.Atoi(m[2])
	return v, m[3], text[len(m[0]):], true
}

// parseRange reads "1.17", "<2.6", ">=1.17 <2.6" or "1.17 - 2.4".
func parseRange(text string) (versionRange, error) {
	malformed := fmt.Errorf(`%q is not a version range; write one like "1.17", "<2.6" or ">=1.17 <2.6"`, text)
	var r versionRange
	for rest := spanText.ReplaceAllString(strings.TrimSpace(text), ">=$1 <=$2"); rest != "" || r == nil; {
		m := boundText.FindStringSubmatch(rest)
		if m == nil {
			return nil, malformed
		}
		v, patch, extra, ok := readVersion(m[2])
		if !ok || extra != "" {
			return nil, malformed
		}
		if strings.Trim(patch, "0x*") != "" {
			return nil, fmt.Errorf("libfabric does not report its patch level, so write %d.%d for %s", v[0], v[1], m[2])
		}
		r, rest = append(r, bound{m[1], v}), rest[len(m[0]):]
	}
	if !r.possible() {
		return nil, fmt.Errorf("no version is %q; for any of several, write a list like [1.17, 2.6]", text)
	}
	return r, nil
}

// possible tries the versions at and beside each bound.
func (r versionRange) possible() bool {
	return slices.ContainsFunc(r, func(b bound) bool {
		major, minor := b.version[0], b.version[1]
		return slices.ContainsFunc([]version{{major, minor - 1}, b.version, {major, minor + 1}}, r.contains)
	})
}

// holds is false for a version that is not known.
func (r versionRange) holds(text string) bool {
	v, _, _, ok := readVersion(text)
	return ok && r.contains(v)
}

func (r versionRange) contains(v version) bool {
	return !slices.ContainsFunc(r, func(b bound) bool { return !b.admits(v) })
}

func (b bound) admits(v version) bool {
	order := slices.Compare(v[:], b.version[:])
	switch b.operator {
	case "<":
		return order < 0
	case "<=":
		return order <= 0
	case ">":
		return order > 0
	case ">=":
		return order >= 0
	case "!=":
		return order != 0
	}
	return order == 0
}
