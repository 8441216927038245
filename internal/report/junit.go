package report

import (
	"bufio"
	"cmp"
	"encoding/xml"
	"fmt"
	"slices"
	"strings"

	"fabt/internal/result"
	"fabt/internal/text"
)

type junitCounts struct {
	Tests    int `xml:"tests,attr"`
	Failures int `xml:"failures,attr"`
	Errors   int `xml:"errors,attr"`
}

type junitRoot struct {
	XMLName xml.Name `xml:"testsuites"`
	Name    string   `xml:"name,attr"`
	junitCounts
	Time  string     `xml:"time,attr"`
	Suite junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	Name string `xml:"name,attr"`
	junitCounts
	Skipped    int             `xml:"skipped,attr"`
	Time       string          `xml:"time,attr"`
	Timestamp  string          `xml:"timestamp,attr,omitempty"`
	Hostname   string          `xml:"hostname,attr,omitempty"`
	Properties []junitProperty `xml:"properties>property"`
	Cases      []junitCase     `xml:"testcase"`
	Out        string          `xml:"system-out,omitempty"`
}

type junitProperty struct {
	Name  string `xml:"name,attr"`
	Value string `xml:"value,attr"`
}

type junitCase struct {
	Class   string        `xml:"classname,attr"`
	Name    string        `xml:"name,attr"`
	Time    string        `xml:"time,attr"`
	Failure *junitMessage `xml:"failure"`
	Error   *junitMessage `xml:"error"`
	Skipped *junitMessage `xml:"skipped"`
	Out     string        `xml:"system-out,omitempty"`
}

type junitMessage struct {
	Message string `xml:"message,attr"`
	Type    string `xml:"type,attr,omitempty"`
	Text    string `xml:",chardata"`
}

// writeJUnit writes a test case for each step. They are all green only when the verdict is a pass.
func writeJUnit(w *bufio.Writer, v *view) error {
	suite := junitSuite{Name: plain(strings.TrimSuffix("fabt."+v.doc.Suite, ".")), Time: junitTime(v.doc.Seconds), Cases: v.junitCases()}
	if !v.doc.Started.IsZero() {
		suite.Timestamp = v.doc.Started.UTC().Format("2006-01-02T15:04:05")
	}
	if len(v.doc.Nodes) > 0 {
		suite.Hostname = plain(v.doc.Nodes[0].Name)
	}
	for _, f := range facts(v.doc) {
		suite.Properties = append(suite.Properties, junitProperty{plain(f.Term), plain(f.Text)})
	}
	for i := range suite.Cases {
		suite.count(&suite.Cases[i])
	}
	h := v.headline()
	verdict := junitCase{Class: suite.Name, Name: "verdict", Time: junitTime(0)}
	switch {
	case h.Tone == bad && suite.Failures+suite.Errors == 0:
		verdict.Failure = &junitMessage{plain(h.Why), "verdict", asText(func(t textWriter) error { t.headline(h); return nil })}
	case h.Tone == warning:
		verdict.Skipped = &junitMessage{Message: plain(h.Why)}
	}
	if verdict.Failure != nil || verdict.Skipped != nil {
		suite.Cases = slices.Insert(suite.Cases, 0, verdict)
		suite.count(&verdict)
	}
	suite.Out = asText(func(t textWriter) error {
		if h.Tone != good {
			t.headline(h)
		}
		return t.sections(v.sections([]part{suspects, sweepMatrices, uplinks, unusable, warnings, comparison}))
	})
	data, err := xml.MarshalIndent(junitRoot{Name: "fabt", junitCounts: suite.junitCounts, Time: suite.Time, Suite: suite}, "", "  ")
	// Jenkins and GitLab would take [[ATTACHMENT|path]] in a log for a file to publish.
	fmt.Fprintf(w, "%s%s\n", xml.Header, strings.ReplaceAll(string(data), "[[ATTACHMENT|", `[[ATTACHMENT\x7c`))
	return err
}

func (s *junitSuite) count(c *junitCase) {
	s.Tests++
	switch {
	case c.Failure != nil:
		s.Failures++
	case c.Error != nil:
		s.Errors++
	case c.Skipped != nil:
		s.Skipped++
	}
}

func junitTime(seconds float64) string { return fmt.Sprintf("%.3f", seconds) }

// newCase names a case by the whole step: GitLab drops cases whose names repeat.
func (v *view) newCase(name string, u result.Under) junitCase {
	group, _ := splitName(name)
	return junitCase{Class: plain("fabt." + v.doc.Suite + "." + group), Name: plain(qualified(name, u)), Time: junitTime(0)}
}

// junitCases puts suspects and regressions first. The other steps keep their order.
func (v *view) junitCases() []junitCase {
	var first, rest []junitCase
	if !v.comparing {
		for _, s := range v.doc.Suspects {
			c := v.newCase("suspects/"+strings.TrimSpace(s.Kind+" "+strings.Join(s.Nodes, ",")+" "+s.Device), result.Under{})
			c.Failure = &junitMessage{plain(s.Symptom), "suspect", strings.Join(text.Lines(strings.Join(slices.Concat(s.Evidence, adapterLines(&s)), "\n")), "\n")}
			first = append(first, c)
		}
		for i := range v.doc.Steps {
			if s := &v.doc.Steps[i]; failed(s) && v.difference(s).Regression {
				first = append(first, v.stepCase(s))
			} else {
				rest = append(rest, v.stepCase(s))
			}
		}
	}
	if c := v.doc.Comparison; c != nil {
		// A step's own case already tells that it fails.
		for _, d := range gravestFirst(c, func(d *result.Difference) bool { return v.comparing || regressedWithoutFailing(d) }) {
			first = append(first, v.differenceCase(d))
		}
	}
	return append(first, rest...)
}

func (v *view) stepCase(s *result.Step) junitCase {
	c := v.newCase(s.Name, s.Under)
	c.Time = junitTime(elapsed(s))
	why := result.Because(s.Cause, s.Detail)
	if s.Expected != "" {
		why = s.Expected
	}
	switch {
	case v.oldFailure(s):
		why += " (the base fails too)"
	case failed(s) && v.doc.Superseded(s):
		why += " (under an earlier library)"
	case s.Result == result.OK && unchecked(s):
		why = "not checked: " + strings.Join(s.Unchecked, "; ")
	}
	message := &junitMessage{Message: plain(result.Because(result.Cause(s.Result), why))}
	if !slices.Contains([]result.Result{result.OK, result.Skip, result.XPass, result.NotRun}, s.Result) {
		message.Text = asText(func(t textWriter) error { t.entry("", v.account(s)); return nil })
	}
	switch {
	case s.Objection == "" && s.Result == result.OK:
	case s.Objection == "" && result.Passed(s.Result):
		c.Out = message.Message + "\n" + message.Text
	case s.Objection == "":
		c.Skipped = message
	case s.Result == result.NotRun:
		c.Error, message.Type = message, string(s.Result)
	case failed(s):
		c.Failure = &junitMessage{plain(cmp.Or(why, string(s.Result))), plain(string(cmp.Or(s.Cause, "fail"))), message.Text}
	default:
		c.Failure, message.Type = message, "strict"
	}
	for _, remark := range remarks(s) {
		c.Out += plain(remark) + "\n"
	}
	return c
}

func (v *view) differenceCase(d *result.Difference) junitCase {
	c := v.newCase("comparison/"+d.Name, d.Under)
	text := result.Because(result.Cause(words(d.Change)), d.Detail)
	if d.Measure != "" {
		text += ": " + speedChange(d)
	}
	if d.Measure != "" && pValue(d) != none {
		text += ", p " + pValue(d)
	}
	text = plain(text)
	switch {
	case d.Regression:
		c.Failure = &junitMessage{text, "regression", text}
	case slices.Contains([]result.Change{result.Unchanged, result.Faster, result.Fixed, result.Added}, d.Change):
		c.Out = text
	default:
		c.Skipped = &junitMessage{Message: text}
	}
	if slices.ContainsFunc(v.unverified, func(s *result.Step) bool { return s.Name == d.Name && s.Under == d.Under }) {
		c.Out = strings.TrimSpace(c.Out + "\n" + notVerified)
	}
	return c
}

// asText returns a piece of the text report.
func asText(write func(textWriter) error) string {
	var text strings.Builder
	w := textWriter{Writer: bufio.NewWriter(&text)}
	if err := cmp.Or(write(w), w.Flush()); err != nil {
		return plain(err.Error())
	}
	return text.String()
}
