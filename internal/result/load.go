package result

import "fabt/internal/work"

// loadSample rates the flows of a load over their whole streams. They were stopped together,
// so the longest time that any receiver saw is a window that holds them all.
func loadSample(tasks []Task, s *Sample) {
	window, receivers := 0.0, map[string]string{}
	for i := range tasks {
		if t := &tasks[i]; t.Role.Program == work.Get && t.Role.Part == work.FlowPart {
			window, receivers[t.Role.Name] = max(window, t.Outcome.TransferSeconds), t.Role.Node
		}
	}
	for i := range tasks {
		role, own := &tasks[i].Role, &tasks[i].Outcome
		switch {
		case role.Program == work.Get:
		case role.Part == work.QuietPart:
			s.QuietLatency = own.Stats.Latency
		case role.Part == work.VictimPart:
			s.Latency = own.Stats.Latency
		case window > 0:
			rate := float64(own.Bytes) / window
			s.BytesPerSecond += rate
			if own.Stats.BytesPerSecond > 0 {
				s.OpsPerSecond += rate * own.Stats.OpsPerSecond / own.Stats.BytesPerSecond
			}
			s.Flows = append(s.Flows, Flow{
				From: role.Node, To: receivers[role.Peer], Role: role.Name, Device: role.Rail,
				BytesPerSecond: rate, Bytes: own.Bytes, Seconds: own.TransferSeconds,
			})
		}
	}
	s.TransferSeconds = window
	s.Put.BytesPerSecond, s.Put.OpsPerSecond, s.Put.Latency = s.BytesPerSecond, s.OpsPerSecond, s.Latency
	s.Get.BytesPerSecond, s.Get.OpsPerSecond = s.BytesPerSecond, s.OpsPerSecond
}

// share gives each flow its share of the total, and the sample Jain's index of their fairness.
func (s *Sample) share() {
	if s.BytesPerSecond <= 0 || len(s.Flows) == 0 {
		return
	}
	squares := 0.0
	for i := range s.Flows {
		flow := &s.Flows[i]
		flow.Share = flow.BytesPerSecond / s.BytesPerSecond
		squares += flow.Share * flow.Share
	}
	s.Fairness = min(1/(float64(len(s.Flows))*squares), 1)
}
