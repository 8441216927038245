package expect

import (
	"strings"
	"testing"

	"fabt/internal/result"
)

const sample = `format: 1
failures:
  - step: "*/wait"
    provider: [shm, "*;ofi_rxd"]
    libfabric: ">=1.17 <1.20"
    reason: wake-ups are lost
  - step: put/contiguous,reregister
    cause: [hang, timeout]
    reason: stalls
  - step: get/cancel
    intermittent: true
    reason: races
`

func TestApply(t *testing.T) {
	file, err := Parse("known.yaml", []byte(sample))
	if err != nil {
		t.Fatal(err)
	}
	const stalls, runLimit = "put/contiguous,reregister", "the run's time limit passed"
	for _, c := range []struct {
		name, provider, libfabric string
		result                    result.Result
		cause                     result.Cause
		detail, want              string
	}{
		{"get/wait", "shm", "1.17", result.Fail, result.Hang, "", "xfail wake-ups are lost"},
		{"put/wait", "udp;ofi_rxd", "1.19", result.OK, "", "", "xpass wake-ups are lost"},
		{"get/wait", "shm", "", result.Fail, result.Hang, "", "xfail wake-ups are lost"},
		{"get/wait", "shm", "1.20", result.Fail, result.Hang, "", "fail "},
		{"get/wait", "shm", "1.9", result.Fail, result.Hang, "", "fail "},
		{"get/wait", "tcp", "1.17", result.Fail, result.Hang, "", "fail "},
		{"get/wait", "shm", "1.17", result.Fail, result.Crash, "", "fail "},
		{"get/wait", "shm", "1.17", result.Fail, result.Corrupt, "", "fail "},
		{"get/wait", "shm", "1.17", result.Skip, result.Unsupported, "", "skip "},
		{"get/wait", "shm", "1.17", result.NotRun, "", "", "not-run "},
		{"get/wait", "shm", "1.17", result.Flaky, result.Hang, "", "flaky "},
		{"get/wait", "shm", "1.17", result.Fail, result.Cancelled, "", "fail "},
		{"get/wait", "shm", "1.17", result.Fail, result.NodeLost, "", "fail "},
		{stalls, "tcp", "2.6", result.Fail, result.Timeout, runLimit, "fail "},
		{stalls, "tcp", "2.6", result.Fail, result.Timeout, "the step's limit", "xfail stalls"},
		{stalls, "tcp", "2.6", result.Fail, result.Corrupt, "", "fail "},
		{"get/cancel", "tcp", "2.6", result.OK, "", "", "ok "},
		{"get/cancel", "tcp", "2.6", result.Fail, result.Leak, "", "xfail races"},
		{"get/default", "tcp", "2.6", result.XFail, result.Leak, "", "fail "},
	} {
		doc := &result.Document{State: result.RunTimedOut, Reason: runLimit, Nodes: []result.Node{{Libfabric: "1.17"}}, Steps: []result.Step{
			{Name: c.name, Provider: c.provider, Libfabric: c.libfabric, Result: c.result, Cause: c.cause, Detail: c.detail},
		}}
		for range 2 {
			file.Apply(doc)
			if got := string(doc.Steps[0].Result) + " " + doc.Steps[0].Expected; got != c.want {
				t.Errorf("%+v became %q", c, got)
			}
		}
	}
}

// expecting has an entry for each cause, with that as its reason.
func expecting(t *testing.T, causes string) *File {
	t.Helper()
	text := "failures:\n"
	for cause := range strings.FieldsSeq(causes) {
		text += "- {step: a, cause: " + cause + ", reason: " + cause + "}\n"
	}
	file, err := Parse("f", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return file
}

// failing is a step that leads with the last of its failures. The first release kept the others only in Earlier.
func failing(verdict result.Result, causes string, firstRelease bool) *result.Document {
	step := result.Step{Name: "a", Result: verdict}
	for cause := range strings.FieldsSeq(causes) {
		if step.Failure != nil {
			step.Earlier = append(step.Earlier, result.EarlierAttempt{Result: result.Fail, Cause: step.Cause, Detail: step.Detail, Failure: step.Failure})
		}
		step.Cause, step.Detail, step.Failure = result.Cause(cause), "a "+cause, &result.Failure{Log: cause + ".log"}
		if !firstRelease {
			step.Failures = append(step.Failures, result.Finding{Result: result.Fail, Cause: step.Cause, Detail: step.Detail, Role: "put", Failure: *step.Failure})
		}
	}
	doc := &result.Document{State: result.RunFinished, Steps: []result.Step{step}}
	doc.Upgrade()
	return doc
}

func TestEveryFailureNeedsAnEntry(t *testing.T) {
	for _, c := range []struct {
		verdict         result.Result
		failures, known string
		want            result.Result
		leads, reason   string
	}{
		{result.Fail, "hang hang", "hang", result.XFail, "hang", "hang"},
		{result.Fail, "crash hang", "hang crash", result.XFail, "hang", "crash; hang"},
		{result.Fail, "crash hang", "hang", result.Fail, "crash", ""},
		{result.Fail, "crash hang", "crash", result.Fail, "hang", ""},
		{result.Fail, "leak hang", "hang", result.Fail, "leak", ""},
		{result.Fail, "leak crash corrupt hang", "hang", result.Fail, "corrupt", ""},
		{result.Flaky, "hang", "hang", result.Flaky, "hang", ""},
		{result.Flaky, "crash hang", "hang", result.Flaky, "crash", ""},
	} {
		for _, firstRelease := range []bool{false, true} {
			doc := failing(c.verdict, c.failures, firstRelease)
			for range 2 {
				expecting(t, c.known).Apply(doc)
				s := doc.Steps[0]
				if s.Result != c.want || s.Expected != c.reason || string(s.Cause) != c.leads || s.Detail != "a "+c.leads || s.Failure.Log != c.leads+".log" {
					t.Errorf("%+v (first release: %t) became %+v", c, firstRelease, s)
				}
			}
		}
	}
}

func TestAnotherFileSeesTheFailureThatLed(t *testing.T) {
	for _, firstRelease := range []bool{false, true} {
		doc := failing(result.Fail, "crash hang", firstRelease)
		for _, c := range [][2]string{{"hang", "fail crash.log"}, {"crash", "fail hang.log"}, {"hang crash", "xfail hang.log"}, {"hang", "fail crash.log"}} {
			expecting(t, c[0]).Apply(doc)
			got := string(doc.Steps[0].Result) + " " + doc.Steps[0].Failure.Log
			if got != c[1] {
				t.Errorf("expecting %s (first release: %t) gives %s, want %s", c[0], firstRelease, got, c[1])
			}
		}
	}
}

func TestWhatWasReplacedNeedsNoEntry(t *testing.T) {
	rerun := failing(result.Fail, "setup hang", false)
	rerun.Steps[0].Failures = rerun.Steps[0].Failures[1:]
	for _, doc := range []*result.Document{rerun, failing(result.Fail, "node-lost cancelled hang", true)} {
		expecting(t, "hang").Apply(doc)
		if doc.Steps[0].Result != result.XFail {
			t.Errorf("got %+v", doc.Steps[0])
		}
	}
}

func TestRanges(t *testing.T) {
	for text, want := range map[string]string{
		"1.20": "1.20", "=1.2": "1.2", "v2.6.0": "2.6", "1.17.x": "1.17", "<1.17": "1.2", "<= 1.17": "1.2 1.17", ">1.20": "2.0 2.6",
		">=1.17, <2.0": "1.17 1.20", ">=1.17<2.6 !=1.20": "1.17 2.0", "1.17 - 2.0": "1.17 1.20 2.0", "1.20..2.0": "1.20 2.0",
		"== 1.17": "1.17", "<2.0": "1.2 1.17 1.20", ">1.20 <2.0": "",
	} {
		r, err := parseRange(text)
		if r.holds("1.17.1rc1") != r.holds("1.17") {
			t.Errorf("%q minds the patch level", text)
		}
		var got []string
		for _, v := range []string{"", "1.2", "1.17", "1.20", "2.0", "2.6"} {
			if r.holds(v) {
				got = append(got, v)
			}
		}
		if err != nil || strings.Join(got, " ") != want {
			t.Errorf("%q holds for %q (%v), want %s", text, got, err, want)
		}
	}
}

func TestBadFiles(t *testing.T) {
	const head = "failures:\n- step: a\n  reason: b\n"
	for text, want := range map[string]string{
		"":                                          "f is empty",
		"- step: a":                                 `f:1: expected "format: 1"`,
		"format: 1":                                 `"failures" is missing`,
		"format: 2\nother: 1":                       "use a newer fabt",
		"failures:\n- step: a":                      `f:2: this failure has no "reason"`,
		"failures:\n- reason: a":                    `has no "step"`,
		"failures:\n- {step: a, reason: ' '}":       "the reason is empty",
		"failures:\n- {step: 'a[', reason: b}":      "not a name or a pattern",
		head + "  providers: tcp":                   `f:4: unknown key "providers"; did you mean "provider"?`,
		head + "  provider: []":                     "the list is empty",
		head + "  provider:":                        "a value is missing",
		head + "  cause: cancelled":                 "not a cause that can be expected",
		head + "  intermittent: often":              "true or false",
		head + "  intermittent:":                    "true or false",
		head + "  libfabric: != 1.20":               "f:4: quote a value that starts with !",
		head + "  libfabric: >=1.20":                "f:4: not valid YAML",
		"failures:\n- step: [put/a,b]\n  reason: c": `f:2: "put/a,b" reads as two steps`,
		head + "  libfabric: new":                   "not a version range",
		head + "  libfabric: ''":                    "not a version range",
		head + "  libfabric: <2.3.1":                "write 2.3 for 2.3.1",
		head + "  libfabric: 1.17, 2.6":             "write a list",
		head + "  libfabric: '>2.0 <1.17'":          "no version is",
	} {
		if _, err := Parse("f", []byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
	for _, text := range []string{"format: 1\nfailures:\n", `failures: [{step: ["put/a,b",c, put/d,put/e, f], reason: g}]`} {
		if _, err := Parse("f", []byte(text)); err != nil {
			t.Errorf("%q: %v", text, err)
		}
	}
}
