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
	suite := junitSuite{Name: plain("fabt." + v.doc.Suite), Time: junitTime(v.doc.Seconds), Cases: v.junitCases()}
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
	if passed, why := v.verdict(); !passed && suite.Failures+suite.Errors == 0 {
		verdict := junitCase{Class: suite.Name, Name: "verdict", Time: junitTime(0), Failure: &junitMessage{plain(why), "verdict", plain(why)}}
		suite.Cases = append(suite.Cases, verdict)
		suite.count(&verdict)
	}
	suite.Out = asText(func(t textWriter) error {
		return t.sections(v.sections([]part{suspects, sweepMatrices, unusable, warnings, comparison}))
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

func (v *view) junitCases() []junitCase {
	var all []junitCase
	if !v.comparing {
		for i := range v.doc.Steps {
			all = append(all, v.stepCase(&v.doc.Steps[i]))
		}
		for _, s := range v.doc.Suspects {
			c := v.newCase("suspects/"+strings.TrimSpace(s.Kind+" "+strings.Join(s.Nodes, ",")+" "+s.Device), result.Under{})
			c.Failure = &junitMessage{plain(s.Symptom), "suspect", strings.Join(text.Lines(strings.Join(s.Evidence, "\n")), "\n")}
			all = append(all, c)
		}
	}
	if c := v.doc.Comparison; c != nil {
		for i := range c.Steps {
			// A step's own case already tells that it fails.
			if d := &c.Steps[i]; v.comparing || d.Regression && toneOf(cmp.Or(d.NewResult, result.Skip)) != bad {
				all = append(all, v.differenceCase(d))
			}
		}
	}
	return all
}

func (v *view) stepCase(s *result.Step) junitCase {
	c := v.newCase(s.Name, s.Under)
	c.Time = junitTime(elapsed(s))
	why := result.Because(s.Cause, s.Detail)
	if s.Expected != "" {
		why = s.Expected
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
		text += fmt.Sprintf(": %s, was %s (time %+.1f%%, p %s)",
			quantity(d.Measure, d.New.Median), quantity(d.Measure, d.Base.Median), d.Slowdown*100, pValue(d))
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
