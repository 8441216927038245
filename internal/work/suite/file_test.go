package suite

import (
	"bytes"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"fabt/internal/work"

	"github.com/google/go-cmp/cmp"
)

func loadText(t *testing.T, text string, vars map[string]string) (*Suite, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "my.yaml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return Load([]string{path}, vars)
}

func TestBuiltinSuitesReadBack(t *testing.T) {
	for _, name := range Names() {
		builtin, _ := Load([]string{name}, nil)
		if name == Sweep {
			continue
		}
		var text bytes.Buffer
		if err := builtin.WriteYAML(&text); err != nil {
			t.Fatal(err)
		}
		read, err := loadText(t, text.String(), nil)
		if diff := cmp.Diff(builtin.Steps, read.Steps); err != nil || diff != "" {
			t.Errorf("%s: %v\n%s", name, err, diff)
		}
	}
}

const example = `format: 1
vars:
  sizes: [8, 1MiB]
  limit: 90
defaults:
  timeout: ${limit}
  env: {FI_LOG_LEVEL: warn}
steps:
  - &smoke
    name: smoke
    matrix:
      modes: [[], [wait, reregister]]
    priority: 2
  - name: ping/${size}
    matrix:
      size: ${sizes}
    latency: Yes
    verify: off
    needs: smoke/*
    nodes: gpu*
    timeout: 2m
    env:
      FI_TAG: is ${size}
  - <<: *smoke
    name: again
    matrix: {provider: ["tcp;ofi_rxm"]}
`

func TestAFileAsPeopleSaveIt(t *testing.T) {
	warn := map[string]string{"FI_LOG_LEVEL": "warn"}
	ping := func(name string, size int64) Step {
		return Step{
			Name: "ping/" + name, Spec: work.Spec{Size: size, Latency: true, Unverified: true}, Measure: work.RoundTrip,
			Needs: []string{"smoke/default", "smoke/wait,reregister"}, Nodes: []string{"gpu*"}, Timeout: 2 * time.Minute,
			Env: map[string]string{"FI_LOG_LEVEL": "warn", "FI_TAG": "is " + name},
		}
	}
	want := &Suite{Name: "my", Steps: []Step{
		{Name: "smoke/default", Priority: 2, Timeout: 90 * time.Second, Env: warn, Measure: work.Duration},
		{Name: "smoke/wait,reregister", Spec: work.Spec{Modes: work.Wait | work.Reregister}, Priority: 2, Timeout: 90 * time.Second, Env: warn, Measure: work.Duration},
		ping("8", 8), ping("1MiB", 1<<20),
		{Name: "again/tcp;ofi_rxm", Provider: "tcp;ofi_rxm", Priority: 2, Timeout: 90 * time.Second, Env: warn, Measure: work.Duration},
	}}
	for form, text := range map[string]string{
		"plain": example, "Windows": "\ufeff" + strings.ReplaceAll(example, "\n", "\r\n"), "marked": "---\n" + example + "---\n",
		"UTF-16": "\xff\xfe" + strings.Join(strings.Split(example, ""), "\x00") + "\x00",
	} {
		got, err := loadText(t, text, nil)
		if diff := cmp.Diff(want, got, cmp.AllowUnexported(Suite{})); err != nil || diff != "" {
			t.Errorf("%s: %v\n%s", form, err, diff)
		}
	}
	got, err := loadText(t, example, map[string]string{"sizes": "64k"})
	if err == nil {
		err = got.Only([]string{"ping/*"})
	}
	if err != nil || len(got.Steps) != 3 || got.Steps[2].Spec.Size != 65536 {
		t.Errorf("with --var and --only: %v, %+v", err, got)
	}
}

func TestAStepsVariableNamesItsProvider(t *testing.T) {
	got, err := loadText(t, `{defaults: {env: {FI_PROVIDER: tcp}}, steps: [{name: a, env: {FI_PROVIDER: shm}}, {name: b}, {name: c, provider: udp}]}`, nil)
	if err != nil || got.Steps[0].Provider != "shm" || got.Steps[1].Provider != "tcp" || got.Steps[2].Provider != "udp" {
		t.Errorf("%v: %+v", err, got)
	}
}

func TestAKeyBuildsOnItsMatrix(t *testing.T) {
	got, err := loadText(t, `steps: [{name: a, size: "${size}k", modes: [wait, "${modes}"], matrix: {size: [4], modes: [pinned]}}]`, nil)
	want := &Suite{Name: "my", Steps: []Step{
		{Name: "a/4/pinned", Spec: work.Spec{Modes: work.Wait | work.Pinned, Size: 4096}, Measure: work.Bandwidth},
	}}
	if diff := cmp.Diff(want, got, cmp.AllowUnexported(Suite{})); err != nil || diff != "" {
		t.Errorf("%v\n%s", err, diff)
	}
}

func TestMistakesAreLocated(t *testing.T) {
	hundred := "[" + strings.Repeat("1,", 100) + "]"
	var items []string
	for i := range 300 {
		items = append(items, strconv.Itoa(i))
	}
	numbers := "[" + strings.Join(items, ",") + "]"
	for text, want := range map[string]string{
		"":                                    "my.yaml is empty",
		"format: 2\nfuture: 1":                "my.yaml:1: the file has format 2",
		"step: []":                            `my.yaml:1: unknown key "step"; did you mean "steps"?`,
		"steps: [{name: a, scenario: fault}]": "the scenario fault needs its own key",
		"steps:\n- name: s/${a}/${b}\n  matrix: {a: " + numbers + ", b: " + numbers + "}\n  env: {FI_A: '${a}" + strings.Repeat("y", 4000) + "'}": "larger than the limit of 128MiB",
		"vars: {a: " + strings.Repeat("y", 4000) + "}\nsteps: [{name: '" + strings.Repeat("${a}", 200_000) + "'}]":                                "longer than 4096 bytes",
		"steps: []":                         `my.yaml:1: a suite needs "steps"`,
		"steps:\n- size: 1":                 "my.yaml:2: the step needs a name",
		"steps:\n- name: a\n\tsize: 1":      "indent with spaces",
		"steps:\n- name: a\n  szie: 1":      `my.yaml:3: unknown key "szie"; did you mean "size"?`,
		"steps:\n- name: a\n  name: b":      `my.yaml:3: "name" is given twice, first at line 2`,
		"steps:\n- name: a\n- name: a":      `my.yaml:3: the name "a" is taken by the step at line 2`,
		"steps:\n- name: a\n  size:":        "my.yaml:3: a value is missing",
		"steps:\n- name: a\n  size: 2g":     "my.yaml:3: size: \"2g\" is above the limit of 1GiB",
		"steps:\n- name: a\n  size: [1, 2]": "my.yaml:3: size takes one value",
		"steps:\n- name: a\n  modes: wiat":  `did you mean "wait"?`,
		"steps:\n- name: a\n  soak: maybe":  `my.yaml:3: soak: "maybe" is neither yes nor no`,
		"steps:\n- name: ${nope}":           `my.yaml:2: there is no variable "nope"`,
		"steps:\n- {name: a, needs: b}":     `my.yaml:2: needs: no step matches "b"`,
		"steps:\n- {name: a, needs: a}":     "cycle (a needs a)",
		"steps: &s\n- *s":                   "refer to themselves",
		"steps:\n- name: a\n---\nsteps: []": "a second document starts here",
		"steps:\n- {name: a, needs: b}\n- {name: b, needs: c}\n- {name: c, needs: b}":                             "my.yaml:3: the needs go round in a cycle (b needs c needs b)",
		"steps:\n- {name: a, env: {LD_PRELOAD: x}}":                                                               `not "LD_PRELOAD"`,
		"steps:\n- {name: a, nodes: 'n[1-16]'}":                                                                   "is a host list, not a glob",
		"steps:\n- {name: a, duration: 1, measure: duration}":                                                     "always takes that long",
		"steps:\n- {name: a, depth: 4097}":                                                                        "from 1 to 4096",
		"steps:\n- {name: a, depth: 2, latency: yes}":                                                             "takes no depth",
		"steps:\n- {name: a, sessions: 513, processes: 2}":                                                        "at most 1024",
		"steps:\n- {name: a, modes: cancel, bytes: 1}":                                                            "takes no bytes",
		"steps:\n- {name: a, matrix: {szie: [1]}}":                                                                `did you mean "size"?`,
		"steps:\n- {name: a, size: 1, matrix: {size: [1]}}":                                                       "both in the matrix and in the step",
		"steps:\n- {name: a, matrix: {size: " + hundred + ", depth: " + hundred + ", sessions: " + hundred + "}}": "more than 100000 steps",
		strings.Repeat("#", 1<<20+1):                                                                              "larger than the limit of 1MiB",
	} {
		if _, err := loadText(t, text, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.80q:\n got %v\nwant %s", text, err, want)
		}
	}
}

func TestAListOfSuites(t *testing.T) {
	odd := filepath.Join(t.TempDir(), "a,b.yaml")
	if err := os.WriteFile(odd, []byte("vars: {n: 1}\nsteps: [{name: 'mine/${n}'}]"), 0o600); err != nil {
		t.Fatal(err)
	}
	if names := Split(odd); len(names) != 1 {
		t.Errorf("a file with a comma in its name is split into %q", names)
	}
	both, err := Load(append(Split("classic, soak"), odd), map[string]string{"n": "2"})
	if err != nil || both.Name != "classic,soak,a,b" || len(both.Steps) != 17 || both.Steps[16].Name != "mine/2" {
		t.Errorf("got %+v, %v", both, err)
	}
	for list, want := range map[string]string{
		"classic,classic": `both have a step "get/default"`, "perf,sweep": "cannot be in a list", "classic,": `"" is neither`,
	} {
		if _, err := Load(Split(list), nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", list, err, want)
		}
	}
}
