package hostlist

import (
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxHostfile has room for a PBS node file that repeats each host once per core.
const maxHostfile = 128 << 20

// ReadFile reads the hosts of a PBS node file, or of an MPICH, Open MPI or
// plain host file. It keeps the order and drops repeats.
func ReadFile(path string) ([]string, error) {
	text, err := readText(path)
	if err != nil {
		return nil, fmt.Errorf("host file: %w", err)
	}
	var set hostSet
	number, previous := 0, ""
	for line := range strings.SplitSeq(strings.NewReplacer("\r\n", "\n", "\r", "\n", "\ufeff", "").Replace(text), "\n") {
		number++
		line, _, _ = strings.Cut(line, "#")
		if line == previous {
			continue
		}
		previous = line
		if looksLikeEtcHosts(line) {
			return nil, fmt.Errorf("%s:%d: an address and a name, as in /etc/hosts: keep one of the two", path, number)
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

// readText reads a file in UTF-8, or in the UTF-16 that a byte order mark announces.
func readText(path string) (string, error) {
	f, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer func() { _ = f.Close() }()
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(f, unicode.BOMOverride(transform.Nop)), maxHostfile+1))
	if len(text) > maxHostfile {
		return "", fmt.Errorf("%s is larger than %d MiB", path, maxHostfile>>20)
	}
	return string(text), err
}
