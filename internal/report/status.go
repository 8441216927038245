package report

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"

	"fabt/internal/result"
	"fabt/internal/text"
)

// mostStatusRows bounds the steps of each state, and the nodes, that are listed.
const mostStatusRows = 30

// WriteStatus writes where a run stands, for a terminal.
func WriteStatus(out io.Writer, status *result.Status) error {
	w, status := textWriter{Writer: bufio.NewWriter(out)}, status.Masked()
	for _, s := range []section{statusSummary(status), statusSteps(status.Steps), statusNodes(status.Nodes)} {
		if err := w.section(s); err != nil {
			return err
		}
	}
	return w.Flush()
}

func clock(seconds float64) string {
	return time.Duration(seconds * float64(time.Second)).Round(time.Second).String()
}

func statusSummary(status *result.Status) section {
	state, coordinator := string(status.State), string(status.Coordinator)
	if status.Reason != "" {
		state += " (" + status.Reason + ")"
	}
	if status.Coordinator == result.Dead {
		coordinator += "; fabtrun resume goes on from here, unless its job is only suspended"
	}
	times := clock(status.Seconds) + " so far"
	if status.SecondsLeft > 0 {
		times += ", about " + clock(status.SecondsLeft) + " left"
	}
	if status.TimeoutIn > 0 {
		times += ", timeout in " + clock(status.TimeoutIn)
	}
	counts := map[result.StepState]int{}
	for i := range status.Steps {
		counts[status.Steps[i].State]++
	}
	return section{Items: []item{
		{"run", status.RunID + ", suite " + status.Suite}, {"state", state}, {"coordinator", coordinator},
		{"progress", fmt.Sprintf("%d of %d", status.Done, status.Total)}, {"time", times},
		{"steps", fmt.Sprintf("%d queued, %d running, %d finished, %d failed",
			counts[result.StepQueued], counts[result.StepRunning], counts[result.StepFinished], counts[result.StepFailed])},
	}}
}

// statusSteps lists the latest steps that finished, and the first of every other state.
func statusSteps(steps []result.StepStatus) section {
	t := table{Columns: []column{
		{"id", true}, {"step", false}, {"state", false}, {"nodes", false}, {"started", false}, {"duration (s)", true}, {"result", false},
	}}
	shown := map[result.StepState]int{result.StepFinished: mostStatusRows}
	for i := range steps {
		if steps[i].State == result.StepFinished {
			shown[result.StepFinished]--
		}
	}
	for i := range steps {
		s := &steps[i]
		shown[s.State]++
		if s.State == result.StepFinished && shown[s.State] > 0 || s.State != result.StepFinished && shown[s.State] <= mostStatusRows {
			t.Rows = append(t.Rows, statusRow(s))
		}
	}
	return listing(t, len(steps), "step")
}

func statusRow(s *result.StepStatus) []cell {
	started, seconds, nodes := none, none, strings.Join(s.Nodes[:min(len(s.Nodes), 4)], ",")
	if !s.Started.IsZero() {
		started, seconds = s.Started.Local().Format(time.TimeOnly), fmt.Sprintf("%.2f", s.Seconds)
	}
	if len(s.Nodes) > 4 {
		nodes += ",..."
	}
	return cells(strconv.Itoa(s.ID), strings.TrimSpace(s.Name+" "+variant(s.Under)), string(s.State),
		cmp.Or(nodes, none), started, seconds, strings.TrimSpace(string(s.Result)+" "+string(s.Cause)))
}

// statusNodes leaves out no node that is in trouble.
func statusNodes(nodes []result.Node) section {
	t := table{Columns: []column{{Title: "node"}, {Title: "state"}, {Title: "reason"}}}
	for i, node := range nodes {
		if i < mostStatusRows || node.Reason != "" {
			t.Rows = append(t.Rows, cells(node.Name, string(node.State), node.Reason))
		}
	}
	return listing(t, len(nodes), "node")
}

func listing(t table, all int, noun string) section {
	if all == 0 {
		return section{}
	}
	if len(t.Rows) < all {
		t.Caption = fmt.Sprintf("%d of %s; --format json lists all", len(t.Rows), text.Plural(all, noun))
	}
	return section{Tables: []table{t}}
}
