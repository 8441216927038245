package doctor

import (
	"strings"
	"testing"

	"fabt/internal/result"
)

func TestADomainThatDoesNotOpenIsOneProblem(t *testing.T) {
	refusal := result.Refusal{Provider: "cxi", Device: "cxi0", Reason: "fi_domain: Function not implemented (38)", Failed: true}
	refused := func(s *result.Survey) { s.Probes[0].Refusals = []result.Refusal{refusal} }
	best := func(s *result.Survey) { s.Probes[0].Problem = refusal.Failure() }
	for _, n := range []Node{node("another is offered", refused), node("none is", refused, best, noOffer)} {
		problems := Examine([]Node{n}).with(Problem)
		if len(problems) != 1 || !strings.Contains(problems[0].Text, "cxi on cxi0 is offered, but does not open: fi_domain") {
			t.Errorf("%s: got %+v", n.Name, problems)
		}
	}
}
