package result

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"fabt/internal/work"
)

// Digest is what a report needs of an attempt's tasks.
type Digest struct {
	Provider  string            `json:"provider,omitempty"`
	Device    string            `json:"device,omitempty"`
	Libfabric string            `json:"libfabric,omitempty"`
	Library   string            `json:"library,omitempty"`
	Env       map[string]string `json:"env,omitempty"`
	Changed   map[string]string `json:"changed,omitempty"`
	// Counters lists the adapters on which any moved.
	Counters []AdapterCounters `json:"counters,omitempty"`
	// Unchecked and Sample are set for a pass.
	Unchecked []string `json:"unchecked,omitempty"`
	Sample    *Sample  `json:"sample,omitempty"`
	// Fuzz is set for a campaign, even one that was cut short.
	Fuzz *Fuzz `json:"fuzz,omitempty"`
}

// Digest derives what ran and how fast.
func (a *Attempt) Digest() Digest {
	if a.Compact != nil {
		return *a.Compact
	}
	d := Digest{Counters: countersOf(a.Tasks)}
	timed := false
	for i := range a.Tasks {
		t := &a.Tasks[i]
		if o := &t.Outcome; o.Provider != "" && !timed && (d.Provider == "" || t.Role.Timed) {
			timed = t.Role.Timed
			d.Provider, d.Device, d.Libfabric, d.Library = o.Provider, o.Device, o.Libfabric, o.Library
		}
		d.Env, d.Changed = MergeEnv(d.Env, t.Env), MergeEnv(d.Changed, t.Outcome.Changed)
		d.Fuzz = cmp.Or(d.Fuzz, t.Outcome.Fuzz)
	}
	if len(a.Findings) == 0 {
		d.Sample = sampleOf(a.Tasks)
		d.Sample.judgeLimit(a.Tasks)
		at := slices.IndexFunc(a.Tasks, func(t Task) bool { return t.Role.Program == work.Put && !t.Role.Spec.Latency })
		if at >= 0 && a.Trials != nil {
			spec := a.Tasks[at].Role.Spec.WithDefaults()
			d.Sample.Sessions, d.Sample.Depth, d.Sample.Trials = spec.Sessions, spec.Depth, a.Trials
		}
		d.Unchecked = Union(slices.Clone(d.Sample.Get.Unchecked), d.Sample.Put.Unchecked)
	}
	return d
}

// valueSeparator joins the values of a variable on which processes differed.
const valueSeparator = " | "

// MergeEnv adds more variables to env, and returns it. One that both have keeps both values.
func MergeEnv(env, more map[string]string) map[string]string {
	if env == nil {
		return maps.Clone(more)
	}
	for name, value := range more {
		var values []string
		if had, set := env[name]; set {
			values = strings.Split(had, valueSeparator)
		}
		for value := range strings.SplitSeq(value, valueSeparator) {
			if !slices.Contains(values, value) {
				values = append(values, value)
			}
		}
		env[name] = strings.Join(values, valueSeparator)
	}
	return env
}

func sampleOf(tasks []Task) *Sample {
	s := &Sample{}
	for i := range tasks {
		t := &tasks[i]
		if t.Role.Program == work.Get {
			s.Bytes += t.Outcome.Bytes
			s.Get.add(&t.Outcome.Stats)
		} else {
			s.Put.add(&t.Outcome.Stats)
		}
		if t.Role.Timed {
			s.Seconds, s.TransferSeconds = max(s.Seconds, t.Seconds), max(s.TransferSeconds, t.Outcome.TransferSeconds)
		}
	}
	defer s.share()
	if len(tasks) > 0 && tasks[0].Role.Part != "" {
		loadSample(tasks, s)
		return s
	}
	// Each sender times its own stretch, so their rates cannot be added up.
	// The receiver has seen them all over one window.
	if flows := flowsOf(tasks); len(flows) > 1 {
		opsPerByte := s.Put.OpsPerSecond / cmp.Or(s.Put.BytesPerSecond, 1)
		total := 0.0
		for _, flow := range flows {
			total += flow.BytesPerSecond
		}
		s.Put.Directions = s.Get.Directions
		s.Flows, s.Put.BytesPerSecond, s.Put.OpsPerSecond = flows, total, total*opsPerByte
	}
	if s.Get.Service.Clients > 0 {
		s.takeServiceRates()
	}
	s.BytesPerSecond, s.OpsPerSecond, s.Latency = s.Put.BytesPerSecond, s.Put.OpsPerSecond, s.Put.Latency
	return s
}

// flowsOf finds each sender in its receiver's account, by the seed of its payload.
// Several receivers have no clock in common, so the longest of their windows serves.
func flowsOf(tasks []Task) []Flow {
	receivers, window := map[string]*Task{}, 0.0
	for i := range tasks {
		if t := &tasks[i]; t.Role.Program == work.Get {
			receivers[t.Role.Name], window = t, max(window, t.Outcome.TransferSeconds)
		}
	}
	var flows []Flow
	for i := range tasks {
		role := &tasks[i].Role
		receiver := receivers[role.Peer]
		if receiver == nil {
			continue
		}
		seen := &receiver.Outcome
		var share Share
		if at := slices.IndexFunc(seen.Shares, func(s Share) bool { return s.Seed == role.Spec.Seed }); at >= 0 {
			share = seen.Shares[at]
		} else if len(seen.Shares) == 0 && seen.Bytes > 0 { // it had one sender, or cannot tell them apart
			share.Bytes = tasks[i].Outcome.Bytes
			share.BytesPerSecond = seen.Stats.BytesPerSecond * float64(share.Bytes) / float64(seen.Bytes)
		}
		if window > 0 {
			share.BytesPerSecond *= seen.TransferSeconds / window
		}
		flows = append(flows, Flow{
			From: role.Node, To: receiver.Role.Node, Role: role.Name,
			BytesPerSecond: share.BytesPerSecond, Bytes: share.Bytes, Seconds: tasks[i].Outcome.TransferSeconds,
		})
	}
	return flows
}

// add adds up what several processes did. Their latency is the slowest one's.
func (s *Stats) add(more *Stats) {
	s.BytesPerSecond += more.BytesPerSecond
	s.OpsPerSecond += more.OpsPerSecond
	s.Directions.Forward += more.Directions.Forward
	s.Directions.Reverse += more.Directions.Reverse
	s.Operations += more.Operations
	s.LocalSegments += more.LocalSegments
	s.RemoteSegments += more.RemoteSegments
	s.Registrations += more.Registrations
	s.Service.add(&more.Service)
	s.CPUSeconds += more.CPUSeconds
	s.PeakMemory, s.Busy = max(s.PeakMemory, more.PeakMemory), max(s.Busy, more.Busy)
	s.Starved, s.Background = max(s.Starved, more.Starved), s.Background || more.Background
	if s.Placement.CPUs == "" {
		s.Placement = more.Placement
	}
	if more.Latency.P50 > s.Latency.P50 {
		s.Latency = more.Latency
	}
	s.Notes, s.Unchecked = Union(s.Notes, more.Notes), Union(s.Unchecked, more.Unchecked)
}

// Union appends to list what it lacks of more.
func Union(list, more []string) []string {
	for _, item := range more {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}
