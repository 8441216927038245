package machine

import (
	"testing"

	"fabt/internal/control/protocol"
	"fabt/internal/result"
	"fabt/internal/work"
	"fabt/internal/work/suite"
)

func TestEachFindingOfACampaignIsAStep(t *testing.T) {
	const known, fresh = "fuzz/violation/olen/truncate", "fuzz/crash/post/atomic"
	w := newWorld(t, 7, 2, Settings{
		Suite: "sim", Steps: []suite.Step{{Name: "fuzz/campaign", Clients: 1, Samples: 2, Spec: work.Spec{Fuzz: true}}},
		Expect: []byte("format: 1\nfailures:\n  - {step: " + known + ", reason: r}\n  - {step: " + fresh + ", provider: shm, cause: crash, reason: r}\n"),
	})
	seeds := map[uint64]bool{}
	w.ending = func(node string, params *protocol.Params) (result.Outcome, int) {
		o, ticks := passing(node, params)
		if params.Role.Program == work.Get {
			return o, ticks
		} else if params.Role.Spec.Avoid != known {
			t.Errorf("fabtput avoids %q", params.Role.Spec.Avoid)
		}
		seeds[params.Role.Spec.Seed] = true
		o.Fuzz = &result.Fuzz{Campaign: result.Campaign{Tally: result.Tally{Programs: 10}}, Groups: []result.FuzzGroup{
			{Name: fresh, Cause: result.Crash, Frequency: result.Frequency{Count: 2}, Program: "reset\n"},
			{Name: known, Cause: result.Violation, Frequency: result.Frequency{Count: 1}},
		}}
		return o, ticks
	}
	doc := w.finish()
	if len(doc.Steps) != 3 || doc.Verdict != result.VerdictFail || !seeds[7] || !seeds[8] {
		t.Fatalf("seeds %v gave %q", seeds, summary(doc))
	}
	campaign, crash, excused := doc.Steps[0], doc.Steps[1], doc.Steps[2]
	if campaign.Result != result.OK || campaign.Fuzz.Programs != 20 || campaign.Fuzz.Findings != 2 {
		t.Errorf("the campaign is %s, with %+v", campaign.Result, campaign.Fuzz)
	}
	if crash.ID != 2 || crash.Name != fresh || crash.Result != result.Fail || crash.Group.Count != 4 || crash.Work.Program != "reset\n" {
		t.Errorf("the crash is %+v", crash)
	}
	if excused.ID != 3 || excused.Result != result.XFail {
		t.Errorf("the known finding is %+v", excused)
	}
}
