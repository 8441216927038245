package text

import (
	"fmt"
	"testing"
	"time"
)

func TestSizes(t *testing.T) {
	for text, want := range map[string]int64{
		"4096": 4096, "64k": 65536, "64K": 65536, "1MiB": 1 << 20, "1 mib": 1 << 20, "1.5g": 3 << 29,
		"7.6MB": 7600000, "8B": 8, "0": 0, "5Gi": 5 << 30,
	} {
		got, err := ParseSize(text)
		if got != want || err != nil {
			t.Errorf("ParseSize(%q) = %d, %v; want %d", text, got, err, want)
		}
		if back, _ := ParseSize(FormatSize(want)); back != want {
			t.Errorf("%d is written %s, which reads as %d", want, FormatSize(want), back)
		}
	}
	for _, text := range []string{"", "-1", "1.5", "1,000", "k", "1x", "1e3", "99999999999t"} {
		if got, err := ParseSize(text); err == nil {
			t.Errorf("ParseSize(%q) = %d, want an error", text, got)
		}
	}
}

func TestDurations(t *testing.T) {
	for text, want := range map[string]time.Duration{
		"2": 2 * time.Second, ".5": time.Second / 2, "90s": 90 * time.Second, "10 m": 10 * time.Minute, "0": 0,
	} {
		if got, err := ParseDuration(text); got != want || err != nil {
			t.Errorf("ParseDuration(%q) = %v, %v; want %v", text, got, err, want)
		}
	}
	for _, text := range []string{"", "-1", "-1s", "NaN", "1 2", "soon", "9999999999999"} {
		if got, err := ParseDuration(text); err == nil {
			t.Errorf("ParseDuration(%q) = %v, want an error", text, got)
		}
	}
}

func TestCPUs(t *testing.T) {
	for text, want := range map[string]string{"0 - 3": "0 3 true", "1-2": "1 2 true", "5": "5 5 true", "3-1": "0 0 false", "a": "0 0 false"} {
		first, last, err := ParseCPUs(text)
		if got := fmt.Sprint(first, last, err == nil); got != want {
			t.Errorf("ParseCPUs(%q) = %s, want %s", text, got, want)
		}
	}
}

func TestGlob(t *testing.T) {
	for _, c := range []struct {
		pattern, name string
		want          bool
	}{
		{"*wait", "get/wait", true}, {"put/*", "put/a/b", true}, {"put/*", "get/wait", false},
		{"[gp]?t/wait", "put/wait", true}, {"a[", "a[", true}, {"wait", "get/wait", false},
	} {
		if got := Glob(c.pattern, c.name); got != c.want {
			t.Errorf("Glob(%q, %q) = %t", c.pattern, c.name, got)
		}
	}
}
