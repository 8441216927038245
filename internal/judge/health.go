package judge

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"fabt/internal/result"
	"fabt/internal/work"
)

// blameAdapters lists the suspects of a health check: for what the kernel says of them, which
// a transfer within the node may not show, and for the steps that failed all their attempts.
func blameAdapters(doc *result.Document) {
	var checks []*result.Step
	floor := 0.0
	for i := range doc.Steps {
		if s := &doc.Steps[i]; s.Scenario == work.HealthScenario && !doc.Superseded(s) {
			checks, floor = append(checks, s), max(floor, s.MinBandwidth)
		}
	}
	if checks == nil {
		return
	}
	suspects := []result.Suspect{}
	for _, node := range doc.Nodes {
		for i := range node.Adapters {
			a := &node.Adapters[i]
			if symptom, evidence := examine(a, floor); a.Rail != "" && evidence != nil {
				suspects = append(suspects, result.Suspect{Kind: result.KindDevice, Nodes: []string{node.Name}, Device: a.Rail, Symptom: symptom, Evidence: evidence})
			}
		}
	}
	for _, s := range checks {
		if len(s.Nodes) > 1 && strings.Contains(s.Detail, result.NotTheLink) {
			continue
		}
		// A run that was stopped, or a limit of the process's, says nothing of an adapter.
		stopped := s.Cause == result.Timeout && s.Detail == doc.Reason && len(s.Earlier) == 0
		if s.Result == result.Fail && !stopped && !slices.Contains([]result.Cause{result.Cancelled, result.Injected, result.Limit, result.NodeLost}, s.Cause) {
			suspects = blameStep(suspects, s)
		}
	}
	doc.Suspects = suspects
}

func examine(a *result.Adapter, floor float64) (symptom string, evidence []string) {
	if a.Down() {
		return result.SymptomDown, []string{"its link is " + a.State}
	}
	if rate := a.BitsPerSecond / 8; rate > 0 && rate < floor {
		evidence = append(evidence, fmt.Sprintf("its link of %s cannot carry the floor of %s", a.Rate(), work.Bandwidth.Spell(floor)))
	}
	if a.PCIe.Degraded() {
		evidence = append(evidence, "its PCIe link is "+a.PCIe.String())
	}
	return result.SymptomSlow, evidence
}

var symptoms = map[result.Cause]string{result.Slow: result.SymptomSlow, result.Corrupt: result.SymptomCorrupt}

// blameStep adds a failed step to the suspect that explains it, or makes one.
func blameStep(suspects []result.Suspect, s *result.Step) []result.Suspect {
	device, symptom := cmp.Or(s.Iface, s.Device), cmp.Or(symptoms[s.Cause], result.SymptomDown)
	at := slices.IndexFunc(suspects, func(known result.Suspect) bool { return known.Device == device })
	if at < 0 {
		suspect := result.Suspect{Kind: result.KindDevice, Nodes: s.Nodes, Device: device, Symptom: symptom}
		if len(s.Nodes) > 1 {
			suspect.Kind, suspect.Undecided = result.KindLink, true
		} else if device == "" {
			suspect.Kind = result.KindNode
		}
		at, suspects = len(suspects), append(suspects, suspect)
	}
	suspect, line := &suspects[at], s.Name+": "+s.Detail
	if len(s.Earlier) > 0 {
		line += fmt.Sprintf(" (the last of %d attempts)", len(s.Earlier)+1)
	}
	suspect.Evidence = append(suspect.Evidence, line)
	if suspect.Symptom == result.SymptomSlow || symptom == result.SymptomCorrupt {
		suspect.Symptom = symptom
	}
	return suspects
}

// noteMissedFloor keeps a pass from claiming a floor that only a busy node excused.
func noteMissedFloor(s *result.Step) {
	missed := slices.ContainsFunc(s.Samples, func(x result.Sample) bool {
		return x.BytesPerSecond < s.MinBandwidth || s.MaxLatency > 0 && x.Latency.P50 > s.MaxLatency
	})
	if missed && result.Passed(s.Result) {
		s.Unchecked = result.Union(s.Unchecked, []string{"its floor: the node's processors were too busy to reach it"})
	}
}
