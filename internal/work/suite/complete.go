package suite

import (
	"cmp"
	"errors"
	"fmt"

	"fabt/internal/work"
	"fabt/internal/work/catalog"
)

// usualMeasure is the figure that a step is judged by unless it names another.
func (s *Step) usualMeasure() work.Measure {
	switch spec := &s.Spec; {
	case s.streams() || spec.Case != "" || spec.Soak || spec.Fuzz:
		return ""
	case spec.Service:
		return s.serviceMeasure()
	case spec.Latency || s.Scenario.HasVictim():
		return work.RoundTrip
	case spec.Size > 0 || spec.Duration > 0 || s.Scenario.IsLoad():
		return work.Bandwidth
	}
	return work.Duration
}

// complete fills in what follows from the keys, and refuses those that contradict
// each other.
func (s *Step) complete() error {
	s.Spec.Fuzz = s.Spec.Fuzz || s.Spec.Program != ""
	s.Measure = cmp.Or(s.Measure, s.usualMeasure())
	spec, scenarios := &s.Spec, 0
	for _, is := range []bool{spec.Modes.Has(work.Cancel), s.Fault != "", spec.Case != "", spec.Soak, spec.Service, spec.Fuzz} {
		if is {
			scenarios++
		}
	}
	if spec.Case != "" && s.Reference == "" {
		c, _ := catalog.Find(spec.Case)
		s.Reference, s.Standing = c.Reference, c.Standing()
	}
	if spec.Case != "" || spec.Soak || spec.Fuzz {
		s.Clients = cmp.Or(s.Clients, 1)
	}
	switch {
	case scenarios > 1 || s.Scenario != "" && s.Scenario != s.ScenarioName():
		return errors.New("a step can be only one of: the mode cancel, a fault, a case, a soak, a service, another scenario")
	case scenarios == 0 && (s.Scenario == work.CancelScenario || s.Scenario == work.FaultScenario || s.Scenario == work.CaseScenario || s.Scenario == work.SoakScenario):
		return fmt.Errorf("the scenario %s needs its own key: modes: cancel, fault, case or soak", s.Scenario)
	case s.streams() && (spec.Bytes > 0 || spec.Duration > 0):
		return errors.New("a cancel, fault or churn step streams until it is signalled, so it takes no bytes or duration")
	case s.Side == work.Get && spec.Modes.Has(work.Contiguous):
		return errors.New("the mode contiguous is fabtput's; use side: put, or both")
	case (spec.Case != "" || spec.Soak) && (s.Clients > 1 || s.Processes > 1):
		return errors.New("a case or soak has one client")
	case s.Auto != "" && !s.takesSessions():
		return errors.New("sessions: auto needs a size, and a bandwidth or message-rate to measure")
	case s.Reuse && scenarios > 0 && spec.Case == "":
		return errors.New("a cancel, fault, soak or service needs processes of its own, so it takes no reuse")
	case s.Parallel && spec.Case == "":
		return errors.New("only a case can be parallel: other steps are timed, and need their nodes to themselves")
	case spec.Soak && spec.Duration == 0:
		return errors.New("a soak needs a duration")
	case max(spec.Sessions, 1)*max(s.Processes, 1)*max(s.Clients, 1) > work.MaxSessions:
		return fmt.Errorf("sessions times processes times clients must be at most %d", work.MaxSessions)
	case s.Measure == work.Duration && spec.Duration > 0:
		return errors.New("a step of set duration always takes that long, so measure its bandwidth or message-rate")
	case s.Measure == work.RoundTrip && !spec.Latency && !s.Scenario.HasVictim():
		return errors.New("measure: latency needs latency: true")
	}
	return cmp.Or(s.checkService(), s.checkFuzz(), s.completeLoad(), s.checkFloors(), spec.Check())
}
