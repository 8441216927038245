package suite

import (
	"errors"
	"time"

	"fabt/internal/work"
)

// Churn is how a service's clients change while it runs. In each kind, some join late.
type Churn string

// The kinds of churn.
const (
	Join Churn = "join"
	// Die kills a process of clients first. With Return, the late ones take their names.
	Die    Churn = "die"
	Return Churn = "return"
)

func service() []Step {
	const duration = 500 * time.Millisecond
	steps := []Step{
		{Name: "service/requests", Processes: 2, Spec: work.Spec{Sessions: 2, Duration: duration}},
		{Name: "service/write", Processes: 2, Spec: work.Spec{Sessions: 2, Duration: duration, Op: work.Write, Size: 256 << 10}},
		{Name: "service/read", Processes: 2, Spec: work.Spec{Sessions: 2, Duration: duration, Op: work.Read, Size: 256 << 10}},
		{
			Name: "service/crowd", Processes: 4, Clients: 1, Spec: work.Spec{Sessions: 64, Duration: duration, Size: 4 << 10, Depth: 1},
			// rxm fills 2,048 buffers for each endpoint, which at their usual size is 8 GiB in all.
			Env: map[string]string{"FI_OFI_RXM_BUFFER_SIZE": "2048"},
		},
	}
	for _, churn := range []Churn{Join, Die, Return} {
		steps = append(steps, Step{Name: "service/" + string(churn), Churn: churn, Clients: 1, Spec: work.Spec{Sessions: 2, Size: 16 << 10}})
	}
	for i := range steps {
		steps[i].Spec.Service = true
		steps[i].Measure = steps[i].usualMeasure()
	}
	return steps
}

// serviceMeasure counts requests, unless their bulk data outweighs them.
func (s *Step) serviceMeasure() work.Measure {
	const bulky = 64 << 10
	if s.Spec.Size >= bulky {
		return work.Bandwidth
	}
	return work.MessageRate
}

func (s *Step) checkService() error {
	switch {
	case !s.Spec.Service && (s.Churn != "" || s.Scenario == work.ServiceScenario):
		return errors.New("churn and the scenario service need service: true")
	case s.Spec.Service && s.Side != "":
		return errors.New("a service has no side")
	case s.Spec.Service && s.Measure != "" && !s.Measure.IsRate():
		return errors.New("a service is measured by its bandwidth or message-rate")
	case s.Churn != "" && max(s.Spec.Sessions, 1)*(max(s.Processes, 1)*max(s.Clients, 1)+1) > work.MaxSessions:
		return errors.New("with those that join late, the service has too many clients")
	}
	return nil
}
