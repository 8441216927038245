package machine

import (
	"cmp"

	"fabt/internal/result"
)

// Status shows where a run stands, on the coordinator's clock, which reads now.
func (s *State) Status(coordinator result.Liveness, now Millis) *result.Status {
	now = max(now, s.latest)
	status := &result.Status{
		Format: result.Format, RunID: s.Plan.RunID, Suite: s.Plan.Settings.Suite,
		State: s.Phase.State, Reason: s.Phase.Reason, Coordinator: coordinator,
		Seconds: s.age(now).Seconds(), Nodes: s.describeNodes(),
	}
	status.Done, status.Total = s.count()
	if coordinator == result.Alive {
		status.SecondsLeft = s.timeLeft(status.Done, status.Total, now).Seconds()
	}
	if coordinator == result.Alive && s.Phase.Deadline != 0 {
		from := now
		if s.Phase.State == result.RunPaused {
			from = s.latest
		}
		status.TimeoutIn = max(s.Phase.Deadline-from, 0).seconds()
	}
	steps := s.allSteps()
	status.Steps = make([]result.StepStatus, len(steps))
	for i, st := range steps {
		status.Steps[i] = s.stepStatus(st, now)
	}
	return status
}

func (s *State) stepStatus(st *step, now Millis) result.StepStatus {
	status := result.StepStatus{ID: st.id, Name: st.Name, State: result.StepQueued, Under: s.under(st)}
	var latest *attempt
	for i := range st.units {
		u := &st.units[i]
		if a := cmp.Or(u.running, u.last()); a != nil && (latest == nil || a.Attempt > latest.Attempt) {
			latest = a
		}
	}
	switch verdict, telling := st.verdict(); {
	case latest != nil && latest.end == nil:
		status.State = result.StepRunning
	case st.done() && verdict == result.Fail:
		status.State, status.Result, status.Cause, status.Detail = result.StepFailed, verdict, telling.end.Cause, telling.end.Detail
	case st.done():
		status.State, status.Result = result.StepFinished, verdict
	default:
		if s.Phase.State == result.RunFinished {
			status.Result, status.Detail = result.NotRun, s.whyNotRun(st)
		}
		return status
	}
	status.Nodes, status.Started = latest.Nodes, latest.started.Time()
	status.Seconds = (cmp.Or(latest.ended, now) - latest.started).seconds()
	return status
}

// Listing numbers the steps that the settings give, as --step counts them.
func Listing(settings *Settings) []result.Step {
	var s State
	s.applyPlan(&Plan{Settings: *settings}, 0)
	return s.describe("", s.steps).Steps
}
