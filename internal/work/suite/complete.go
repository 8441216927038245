package suite

import (
	"cmp"
	"errors"
	"fmt"

	"fabt/internal/work"
)

// usualMeasure is the figure that a step is judged by unless it names another.
func (s *Step) usualMeasure() work.Measure {
	switch {
	case s.Streams() || s.Case != "" || s.Soak:
		return ""
	case s.Workload.Latency:
		return work.RoundTrip
	case s.Workload.Size > 0 || s.Workload.Duration > 0:
		return work.Bandwidth
	}
	return work.Duration
}

// complete fills in what follows from the keys, and refuses those that contradict
// each other.
func (s *Step) complete() error {
	s.Measure = cmp.Or(s.Measure, s.usualMeasure())
	workload, kinds := &s.Workload, 0
	for _, is := range []bool{s.Has(Cancel), s.Fault != "", s.Case != "", s.Soak} {
		if is {
			kinds++
		}
	}
	if s.Case != "" || s.Soak {
		s.Clients = cmp.Or(s.Clients, 1)
	}
	switch {
	case kinds > 1:
		return errors.New("a step can be only one of: the mode cancel, a fault, a case, a soak")
	case workload.Bytes > 0 && workload.Duration > 0:
		return errors.New("give bytes or duration, not both")
	case s.Streams() && (workload.Bytes > 0 || workload.Duration > 0):
		return errors.New("a cancel or fault step streams until it is signalled, so it takes no bytes or duration")
	case s.Side == Get && s.Has(Contiguous):
		return errors.New("the mode contiguous is fabtput's; use side: put, or both")
	case (s.Case != "" || s.Soak) && (s.Clients > 1 || s.Processes > 1 || s.Sessions > 1):
		return errors.New("a case or soak has one client, with sessions of its own choosing")
	case s.Case != "" && (*workload != Workload{} || len(s.Modes) > 0):
		return errors.New("a case takes no modes or workload")
	case s.Soak && (workload.Duration == 0 || *workload != Workload{Duration: workload.Duration}):
		return errors.New("a soak needs a duration, and chooses the rest of its workload itself")
	case workload.Latency && workload.Depth > 1:
		return errors.New("latency times one operation at a time, so it takes no depth above 1")
	case max(s.Sessions, 1)*max(s.Processes, 1)*max(s.Clients, 1) > work.MaxSessions:
		return fmt.Errorf("sessions times processes times clients must be at most %d", work.MaxSessions)
	case s.Measure == work.Duration && workload.Duration > 0:
		return errors.New("a step of set duration always takes that long, so measure its bandwidth or message-rate")
	case s.Measure == work.RoundTrip && !workload.Latency:
		return errors.New("measure: latency needs latency: true")
	}
	return nil
}
