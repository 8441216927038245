package hostlist

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var numbered = regexp.MustCompile(`^(.*[^0-9])([0-9]{1,18})$`)

// Compress writes hosts as a sorted Slurm host list, such as "gpu1,n[01-04,7]".
func Compress(hosts []string) string {
	var items []string
	numbers := map[string][]string{}
	for _, host := range slices.Compact(slices.Sorted(slices.Values(hosts))) {
		if m := numbered.FindStringSubmatch(host); m != nil && !isAddress(host) {
			numbers[m[1]] = append(numbers[m[1]], m[2])
		} else {
			items = append(items, host)
		}
	}
	for prefix, all := range numbers {
		if len(all) == 1 {
			items = append(items, prefix+all[0])
		} else {
			items = append(items, prefix+"["+compressRanges(all)+"]")
		}
	}
	slices.Sort(items)
	return strings.Join(items, ",")
}

func compressRanges(numbers []string) string {
	slices.SortFunc(numbers, func(a, b string) int { return cmp.Or(len(a)-len(b), strings.Compare(a, b)) })
	var ranges []string
	for len(numbers) > 0 {
		low, _ := strconv.Atoi(numbers[0]) // the pattern bounds it
		n := 1
		for n < len(numbers) && numbers[n] == fmt.Sprintf("%0*d", len(numbers[0]), low+n) {
			n++
		}
		if n == 1 {
			ranges = append(ranges, numbers[0])
		} else {
			ranges = append(ranges, numbers[0]+"-"+numbers[n-1])
		}
		numbers = numbers[n:]
	}
	return strings.Join(ranges, ",")
}
