package hostlist

import (
	"fmt"
	"regexp"
	"strings"

	"fabt/internal/text"
)

// maxHostfile has room for a PBS node file that repeats each host once per core.
const maxHostfile = 128 << 20

// plainLines also drops the marks that joining files with cat leaves inside one.
var plainLines = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\ufeff", "")

// torqueSetting marks Torque's nodes file, where a line has one host and then its
// attributes, some of them bare words.
var torqueSetting = regexp.MustCompile(`(?m)^[^#\r\n]*[ \t](np|gpus|mics|num_node_boards)[ \t]*=`)

// ReadFile reads the hosts of a PBS node file, or of an MPICH, Open MPI or
// plain host file. It keeps the order and drops repeats.
func ReadFile(path string) ([]string, error) {
	data, err := text.ReadFile(path, maxHostfile)
	if err != nil {
		return nil, fmt.Errorf("host file: %w", err)
	}
	var set hostSet
	torque := torqueSetting.Match(data)
	number, previous := 0, ""
	for line := range strings.SplitSeq(plainLines.Replace(string(data)), "\n") {
		number++
		line, _, _ = strings.Cut(line, "#")
		if line == previous {
			continue
		}
		previous = line
		if looksLikeEtcHosts(line) {
			return nil, fmt.Errorf("%s:%d: an address and a name, as in /etc/hosts: keep one of the two", path, number)
		}
		if words := strings.Fields(line); torque && len(words) > 0 {
			line = strings.TrimSuffix(words[0], ":ts")
		}
		if err := set.addLine(line); err != nil {
			return nil, fmt.Errorf("%s:%d: %w", path, number, err)
		}
	}
	if len(set.hosts) == 0 {
		return nil, fmt.Errorf("%s names no host", path)
	}
	return set.hosts, nil
}

// looksLikeEtcHosts spots a line that would otherwise count one host twice.
func looksLikeEtcHosts(line string) bool {
	f := strings.Fields(spacedEqual.ReplaceAllString(line, "="))
	return len(f) > 1 && isAddress(f[0]) && !isAddress(f[1]) && !setting.MatchString(f[1])
}
