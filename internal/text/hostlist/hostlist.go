// Package hostlist owns the names of hosts: lists like n[01-04], and host files.
package hostlist

import (
	"errors"
	"fmt"
	"net/netip"
	"regexp"
	"strconv"
	"strings"
	"unicode"
)

// maxHosts bounds a host list, so that a slip in a range cannot exhaust memory.
const maxHosts = 100_000

var (
	// hostName admits nothing that a launcher could take for an option or a shell for syntax.
	hostName = regexp.MustCompile(`^[A-Za-z0-9_][A-Za-z0-9_.-]{0,252}$`)
	// slotCount is MPICH's host:4 and Slurm's host*4.
	slotCount = regexp.MustCompile(`[:*][0-9]+$`)
	// setting is an attribute of the host before it, such as slots=4, or a bare count.
	setting     = regexp.MustCompile(`^([A-Za-z][A-Za-z_-]*=\S+|[0-9]+)$`)
	spacedEqual = regexp.MustCompile(`\s*=\s*`)
	numberRange = regexp.MustCompile(`^([0-9]{1,18})(?:-([0-9]{1,18}))?$`)

	errTooMany = fmt.Errorf("more than %d hosts", maxHosts)
)

// Parse expands a list such as "n[01-04,7],gpu[1-2]". It keeps the order and drops repeats.
func Parse(list string) ([]string, error) {
	var set hostSet
	if err := set.addLine(list); err != nil {
		return nil, fmt.Errorf("host list: %w", err)
	}
	if len(set.hosts) == 0 {
		return nil, errors.New("the host list is empty")
	}
	return set.hosts, nil
}

// hostSet gathers hosts in order, each once.
type hostSet struct {
	hosts   []string
	byShort map[string][]string
}

func (s *hostSet) addLine(line string) error {
	previous := ""
	for _, item := range splitItems(spacedEqual.ReplaceAllString(line, "=")) {
		if previous != "" && setting.MatchString(item) {
			if !strings.Contains(item, "=") && strings.Contains(line, previous+","+item) {
				return fmt.Errorf("%q is not a host name: a range is written as in n[1,2]", item)
			}
			continue
		}
		names, err := expand(item)
		if err != nil {
			return err
		}
		for _, name := range names {
			if err := s.add(name); err != nil {
				return err
			}
		}
		previous = item
	}
	return nil
}

func (s *hostSet) add(name string) error {
	if err := Check(name); err != nil {
		return err
	}
	key := strings.ToLower(Short(name))
	if Index(s.byShort[key], name) >= 0 {
		return nil
	}
	if len(s.hosts) == maxHosts {
		return errTooMany
	}
	if s.byShort == nil {
		s.byShort = map[string][]string{}
	}
	s.byShort[key] = append(s.byShort[key], name)
	s.hosts = append(s.hosts, name)
	return nil
}

// Check refuses what is neither a host name nor an address.
func Check(name string) error {
	switch {
	case hostName.MatchString(name), isAddress(name) && !strings.Contains(name, "%"):
		return nil
	case strings.Contains(name, "@"):
		return fmt.Errorf("%.80q is not a host name: give ssh the user with --launcher-arg=-lUSER", name)
	}
	return fmt.Errorf("%.80q is not a host name", name)
}

// splitItems splits at commas and white space outside brackets.
func splitItems(line string) []string {
	var items []string
	var item strings.Builder
	inside := false
	for _, r := range line + " " {
		inside = r == '[' || inside && r != ']'
		switch {
		case unicode.IsSpace(r) && inside:
		case unicode.IsSpace(r) || r == ',' && !inside:
			if item.Len() > 0 {
				items = append(items, item.String())
				item.Reset()
			}
		default:
			item.WriteRune(r)
		}
	}
	if item.Len() > 0 { // an open bracket, for expand to name
		items = append(items, item.String())
	}
	return items
}

// expand returns the names that one item stands for.
func expand(item string) ([]string, error) {
	if isAddress(item) {
		return []string{item}, nil
	}
	names := []string{""}
	for rest := slotCount.ReplaceAllString(item, ""); rest != ""; {
		text, after, opened := strings.Cut(rest, "[")
		numbers := []string{""}
		rest = ""
		if opened {
			ranges, tail, closed := strings.Cut(after, "]")
			if !closed {
				return nil, fmt.Errorf("%.80q lacks a closing bracket", item)
			}
			var err error
			numbers, err = expandRanges(ranges)
			if err != nil {
				return nil, fmt.Errorf("%.80q: %w", item, err)
			}
			rest = tail
		}
		if len(names)*len(numbers) > maxHosts {
			return nil, fmt.Errorf("%.80q: %w", item, errTooMany)
		}
		if len(names[0])+len(text) > 253 {
			return nil, fmt.Errorf("%.80q is too long for a host name", item)
		}
		names = product(names, text, numbers)
	}
	return names, nil
}

func product(heads []string, text string, tails []string) []string {
	names := make([]string, 0, len(heads)*len(tails))
	for _, head := range heads {
		for _, tail := range tails {
			names = append(names, head+text+tail)
		}
	}
	return names
}

// expandRanges expands "01-04,7". As in Slurm, the low end sets the padding.
func expandRanges(ranges string) ([]string, error) {
	var numbers []string
	for part := range strings.SplitSeq(ranges, ",") {
		m := numberRange.FindStringSubmatch(part)
		if m == nil {
			return nil, fmt.Errorf("%.40q is not a number or a range", part)
		}
		low, _ := strconv.Atoi(m[1]) // the pattern bounds both
		high := low
		if m[2] != "" {
			high, _ = strconv.Atoi(m[2])
		}
		if high < low {
			return nil, fmt.Errorf("the range %s runs backwards", part)
		}
		if high-low >= maxHosts-len(numbers) {
			return nil, errTooMany
		}
		for n := low; n <= high; n++ {
			numbers = append(numbers, fmt.Sprintf("%0*d", len(m[1]), n))
		}
	}
	return numbers, nil
}

func isAddress(name string) bool {
	_, err := netip.ParseAddr(name)
	return err == nil
}

// Short drops the domain from a host's name.
func Short(name string) string {
	short, _, dotted := strings.Cut(name, ".")
	if dotted && isAddress(name) {
		return name
	}
	return short
}

// Index returns the index of name in hosts, or -1. A short name matches a full
// one, unless it could mean two.
func Index(hosts []string, name string) int {
	found, matches := -1, 0
	short := Short(name)
	for i, host := range hosts {
		if strings.EqualFold(host, name) {
			return i
		}
		if strings.EqualFold(host, short) || strings.EqualFold(Short(host), name) {
			found = i
			matches++
		}
	}
	if matches != 1 {
		return -1
	}
	return found
}
