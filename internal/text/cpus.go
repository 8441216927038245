package text

import (
	"strconv"
	"strings"
)

// CPUList reads a list as the kernel writes one: 0-3,8. It gives nothing for anything else.
func CPUList(list string) (cpus []int) {
	for item := range strings.SplitSeq(list, ",") {
		first, last, err := ParseCPUs(item)
		if err != nil {
			return nil
		}
		for cpu := first; cpu <= last; cpu++ {
			cpus = append(cpus, cpu)
		}
	}
	return cpus
}

// FormatCPUs writes rising numbers in the form that CPUList reads.
func FormatCPUs(cpus []int) string {
	var ranges []string
	for len(cpus) > 0 {
		n := 1
		for n < len(cpus) && cpus[n] == cpus[0]+n {
			n++
		}
		item := strconv.Itoa(cpus[0])
		if n > 1 {
			item += "-" + strconv.Itoa(cpus[n-1])
		}
		ranges, cpus = append(ranges, item), cpus[n:]
	}
	return strings.Join(ranges, ",")
}
