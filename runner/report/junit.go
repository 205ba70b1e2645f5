package report

import (
	"encoding/xml"
	"fmt"
	"io"

	"github.com/mcpconform/mcpconform/internal/safetext"
)

type junitCounts struct {
	Tests    int    `xml:"tests,attr"`
	Failures int    `xml:"failures,attr"`
	Errors   int    `xml:"errors,attr"`
	Skipped  int    `xml:"skipped,attr"`
	Time     string `xml:"time,attr"`
}

type junitSuites struct {
	XMLName xml.Name `xml:"testsuites"`
	Name    string   `xml:"name,attr"`
	junitCounts
	Suites []junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	Name string `xml:"name,attr"`
	junitCounts
	Cases []junitCase `xml:"testcase"`
}

type junitCase struct {
	Name      string        `xml:"name,attr"`
	ClassName string        `xml:"classname,attr"`
	Time      string        `xml:"time,attr"`
	Failure   *junitOutcome `xml:"failure"`
	Error     *junitOutcome `xml:"error"`
	Skipped   *junitOutcome `xml:"skipped"`
	Out       string        `xml:"system-out,omitempty"`
	Err       string        `xml:"system-err,omitempty"`
}

type junitOutcome struct {
	Message string `xml:"message,attr"`
	Type    string `xml:"type,attr,omitempty"`
	Text    string `xml:",chardata"`
}

// WriteJUnit writes the report as JUnit XML, with a suite for each area. An xpass is a failure; known failures and
// inconclusive results are skipped. A run that was interrupted or judged nothing gets a case of its own in error,
// so that a reader of the XML alone does not take it for a pass.
func (r *Report) WriteJUnit(w io.Writer) error {
	whole := *r
	if code, verdict := r.verdict(); code == 2 && tallyOf(r.Results)[Error] == 0 {
		whole.Results = append([]Result{{Scenario: "mcpconform/run", Status: Error, Reason: verdict}}, r.Results...)
	}
	doc := junitSuites{Name: "mcpconform: " + oneLine(r.Agent), junitCounts: junitCount(whole.Results)}
	for _, a := range whole.digest().Areas {
		suite := junitSuite{Name: oneLine(a.Name), junitCounts: junitCount(a.Results)}
		for _, res := range a.Results {
			suite.Cases = append(suite.Cases, junitCaseOf(res))
		}
		doc.Suites = append(doc.Suites, suite)
	}
	text, err := xml.MarshalIndent(doc, "", "  ")
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, text)
	return err
}

func junitCount(results []Result) junitCounts {
	var ms int64
	for _, r := range results {
		ms += r.DurationMs
	}
	t := tallyOf(results)
	return junitCounts{len(results), t.failed(), t[Error], t[Skip] + t[Inconclusive] + t[XFail], seconds(ms)}
}

func seconds(ms int64) string { return fmt.Sprintf("%.3f", float64(ms)/1000) }

func junitCaseOf(r Result) junitCase {
	c := junitCase{Name: oneLine(r.name()), ClassName: oneLine(r.area()), Time: seconds(r.DurationMs), Err: safetext.Block(r.Stderr)}
	outcome := &junitOutcome{Message: oneLine(r.Reason), Type: string(r.Status), Text: r.String()}
	switch r.Status {
	case Fail, XPass:
		if entries := r.entries(); len(entries) > 0 && entries[0].Failing {
			outcome.Message, outcome.Type = oneLine(entries[0].Message), oneLine(entries[0].Rule)
		}
		c.Failure = outcome
	case Error:
		c.Error = outcome
	case Skip, Inconclusive, XFail:
		c.Skipped = &junitOutcome{Message: oneLine(string(r.Status) + ": " + r.Reason)}
	}
	if c.Failure == nil && c.Error == nil && len(r.Findings) > 0 {
		c.Out = r.String()
	}
	return c
}
