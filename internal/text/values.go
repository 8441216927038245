package text

import (
	"fmt"
	"math"
	"math/big"
	"regexp"
	"strconv"
	"strings"
	"time"
)

var sizeForm = regexp.MustCompile(`^(\d+(?:\.\d+)?) *(?:([kmgt])(i?b?)|b)?$`)

// ParseSize reads a count of bytes. k, KiB, M, MiB and so on are powers of
// 1024, as in the benchmarks that people know; kB, MB and GB are powers of 1000.
func ParseSize(text string) (int64, error) {
	m := sizeForm.FindStringSubmatch(strings.ToLower(strings.TrimSpace(text)))
	if m == nil {
		return 0, fmt.Errorf("%q is not a size; write it like 4096, 64k or 1MiB", text)
	}
	size, _ := new(big.Rat).SetString(m[1])
	unit := big.NewRat(1024, 1)
	if m[3] == "b" {
		unit = big.NewRat(1000, 1)
	}
	if m[2] != "" {
		for range strings.Index("kmgt", m[2]) + 1 {
			size.Mul(size, unit)
		}
	}
	if m[2] == "" && !size.IsInt() {
		return 0, fmt.Errorf("%q is not a whole number of bytes", text)
	}
	whole := new(big.Int).Quo(size.Num(), size.Denom())
	if !whole.IsInt64() {
		return 0, fmt.Errorf("%q is too large", text)
	}
	return whole.Int64(), nil
}

// FormatSize writes a size exactly, in a form that ParseSize reads: 8B, 64KiB.
func FormatSize(size int64) string {
	unit := "B"
	for _, larger := range []string{"KiB", "MiB", "GiB", "TiB"} {
		if size == 0 || size%1024 != 0 {
			break
		}
		size, unit = size/1024, larger
	}
	return strconv.FormatInt(size, 10) + unit
}

var secondsForm = regexp.MustCompile(`^(\d+\.?\d*|\.\d+)$`)

// ParseDuration reads a duration that is not negative. A bare number is seconds.
func ParseDuration(text string) (time.Duration, error) {
	bare := strings.ReplaceAll(text, " ", "")
	if secondsForm.MatchString(strings.TrimSpace(text)) {
		bare += "s"
	}
	d, err := time.ParseDuration(bare)
	// The bound leaves room to add deadlines together.
	if err != nil || d < 0 || d > math.MaxInt64/16 {
		return 0, fmt.Errorf("%q is not a duration; write it like 2, 0.5, 90s or 10m", text)
	}
	return d, nil
}

var cpusForm = regexp.MustCompile(`^\s*(\d{1,6})\s*(?:-\s*(\d{1,6})\s*)?$`)

// ParseCPUs reads a range of processors, 'I - J', or a single one.
func ParseCPUs(text string) (first, last int, err error) {
	m := cpusForm.FindStringSubmatch(text)
	if m == nil {
		return 0, 0, fmt.Errorf("%q is not a range of processors; write it like '0 - 3'", text)
	}
	first, _ = strconv.Atoi(m[1])
	last = first
	if m[2] != "" {
		last, _ = strconv.Atoi(m[2])
	}
	if last < first {
		return 0, 0, fmt.Errorf("the range of processors %q runs backwards", text)
	}
	return first, last, nil
}

// ParseBool reads a truth value as people write it: yes, True, on, 1 and their opposites.
func ParseBool(text string) (bool, error) {
	switch strings.ToLower(strings.TrimSpace(text)) {
	case "true", "yes", "y", "on", "1":
		return true, nil
	case "false", "no", "n", "off", "0":
		return false, nil
	}
	return false, fmt.Errorf("%q is neither yes nor no", text)
}
