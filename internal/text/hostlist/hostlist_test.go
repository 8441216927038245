package hostlist

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestParseHosts(t *testing.T) {
	for list, want := range map[string]string{
		"n[01-04,7],gpu[1-2]":         "n01 n02 n03 n04 n7 gpu1 gpu2",
		"r[1-2]n[8-10]-ib":            "r1n8-ib r1n9-ib r1n10-ib r2n8-ib r2n9-ib r2n10-ib",
		"n[098-100]":                  "n098 n099 n100",
		" b, a  c,\n":                 "b a c",
		"n[1, 3]":                     "n1 n3",
		"a:4,b*2,a,A,a.example":       "a b",
		"a.one,a.two":                 "a.one a.two",
		"10.0.0.[1-2],10.0.0.3:4,::1": "10.0.0.1 10.0.0.2 10.0.0.3 ::1",
	} {
		got, err := Parse(list)
		if err != nil || strings.Join(got, " ") != want {
			t.Errorf("%q gave %v, %v; want %s", list, got, err, want)
		}
	}
}

func TestBadHostListsAreRefused(t *testing.T) {
	for list, want := range map[string]string{
		"":                       "empty",
		"n[1-":                   "closing bracket",
		"n1]":                    "not a host name",
		"n[]":                    "not a number",
		"n[a-c]":                 "not a number",
		"n[4-1]":                 "backwards",
		"n1,2":                   "n[1,2]",
		"n[0-999999999999]":      "more than",
		"a[1-999]b[1-999]":       "more than",
		"a[1-60000],b[1-60000]":  "more than",
		"-oProxyCommand":         "not a host name",
		"a,-oProxyCommand=x":     "not a host name",
		"a;b":                    "not a host name",
		"$(a)":                   "not a host name",
		"fe80::1%$(a)":           "not a host name",
		"me@a":                   "-lUSER",
		strings.Repeat("n", 300): "too long",
	} {
		if got, err := Parse(list); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v, %v; want an error with %q", list, got, err, want)
		}
	}
}

func writeFile(t *testing.T, text string) string {
	path := filepath.Join(t.TempDir(), "hosts")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestHostfilesAsPeopleWriteThem(t *testing.T) {
	for name, text := range map[string]string{
		"plain":    "n1\nn2",
		"PBS":      "n1\nn1\nn2\nn2\nn1.cluster.test\n",
		"Windows":  "\ufeff# mine\r\n\r\nn1\r\nn2 # spare\r\n",
		"joined":   "\ufeffn1\r\n\ufeffn2\r\n",
		"old Mac":  "n1\rn2\r",
		"UTF-16":   "\xff\xfen\x001\x00\r\x00\n\x00n\x002\x00",
		"Open MPI": "n1 slots=4 max_slots=8\n\tn2 slots = 2\n",
		"MPICH":    "n1:4\nn2:2 ifhn=n2-ib\n",
		"Torque":   "n1 np=8 gpus=2 bigmem\nn2:ts ib\n",
		"counts":   "n1 4\nn2\u00a04\n",
		"range":    "n[1-2]\n",
	} {
		got, err := ReadFile(writeFile(t, text))
		if err != nil || !slices.Equal(got, []string{"n1", "n2"}) {
			t.Errorf("%s: got %v, %v", name, got, err)
		}
	}
}

func TestHostfileErrorsNameFileAndLine(t *testing.T) {
	for text, want := range map[string]string{
		"n1\r\n\r\nn2;true\r\n": ":3: \"n2;true\" is not a host name",
		"slots=4\n":             ":1: \"slots=4\" is not a host name",
		"n1\n10.0.0.2 n2\n":     ":2: an address and a name",
		"# nothing\n":           " names no host",
	} {
		path := writeFile(t, text)
		if _, err := ReadFile(path); err == nil || !strings.Contains(err.Error(), path+want) {
			t.Errorf("%q gave %v, want %q", text, err, want)
		}
	}
}

func TestMatchHost(t *testing.T) {
	hosts := []string{"n1.site", "n10", "a.one", "a.two", "10.0.0.1"}
	for name, want := range map[string]int{
		"n1": 0, "N1.site": 0, "n1.other": -1, "n10.site": 1, "a": -1, "a.two": 3, "10": -1, "10.0.0.1": 4, "": -1,
	} {
		if got := Index(hosts, name); got != want {
			t.Errorf("%q gave %d, want %d", name, got, want)
		}
	}
}

func TestCompress(t *testing.T) {
	got := Compress(strings.Fields("n10 n9 n8 n2 login gpu01 gpu02 gpu7 n9 x1 10.0.0.1 10.0.0.2"))
	if want := "10.0.0.1,10.0.0.2,gpu[7,01-02],login,n[2,8-10],x1"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		var hosts []string
		for range 1 + random.IntN(60) {
			hosts = append(hosts, fmt.Sprintf("%c%0*d", 'a'+random.IntN(2), random.IntN(4), random.IntN(15)))
		}
		back, err := Parse(Compress(hosts))
		slices.Sort(back)
		if want := slices.Compact(slices.Sorted(slices.Values(hosts))); err != nil || !slices.Equal(back, want) {
			t.Fatalf("%v came back as %v, %v", want, back, err)
		}
	}
}
