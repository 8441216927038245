package suite

import (
	"strings"
	"time"

	"fabt/internal/text"
	"fabt/internal/work"
	"fabt/internal/work/catalog"
)

// The suites that need special handling elsewhere. A sweep's steps depend on its
// nodes and on its results, so package sweep makes them as it goes.
const (
	Classic = "classic"
	Sweep   = "sweep"
)

type builtin struct {
	name  string
	steps func() []Step
}

var builtins = []builtin{
	{Classic, classic}, {"sessions", sessions}, {"perf", perf}, {"conformance", conformance},
	{"faults", faults}, {"soak", soak}, {Sweep, func() []Step { return nil }},
}

// withModes makes the step group/SET, where SET lists modes or is "default".
func withModes(step Step, group, set string) Step {
	step.Name, step.Measure = group+"/"+set, work.Duration
	if set != "default" {
		for mode := range strings.SplitSeq(set, ",") {
			step.Modes = append(step.Modes, Mode(mode))
		}
	}
	if step.Streams() {
		step.Measure = ""
	}
	return step
}

func classic() []Step {
	sets := []string{"default", "cancel", "cacheless", "reregister", "cacheless,reregister", "wait"}
	var steps []Step
	for _, set := range sets {
		steps = append(steps, withModes(Step{Side: Get}, "get", set))
	}
	for _, set := range append(sets, "contiguous", "contiguous,reregister", "contiguous,reregister,cacheless") {
		steps = append(steps, withModes(Step{Side: Put}, "put", set))
	}
	return steps
}

func sessions() []Step {
	workload := Workload{Bytes: 760_000}
	var steps []Step
	for _, shape := range []Step{
		{Name: "sessions", Sessions: 16, Workload: workload},
		{Name: "threads", Sessions: 8, Workload: workload, Modes: []Mode{Pinned}},
		{Name: "clients", Sessions: 2, Processes: 4, Workload: workload},
	} {
		for _, set := range []string{"default", "wait", "reregister"} {
			steps = append(steps, withModes(shape, shape.Name, set))
		}
	}
	return steps
}

func perf() []Step {
	var steps []Step
	for _, series := range []struct {
		group   string
		measure work.Measure
		ops     []string
		sizes   []int64
	}{
		{"bandwidth", work.Bandwidth, []string{"write", "read"}, []int64{4 << 10, 64 << 10, 1 << 20, 4 << 20}},
		{"rate", work.MessageRate, []string{"write", "read"}, []int64{8, 64, 512}},
		{"latency", work.RoundTrip, []string{"write", "read"}, []int64{8, 4 << 10, 64 << 10}},
	} {
		for _, op := range series.ops {
			for _, size := range series.sizes {
				step := Step{
					Name: series.group + "/" + op + "/" + text.FormatSize(size), Measure: series.measure, Samples: 3,
					Workload: Workload{Op: op, Size: size, Duration: 100 * time.Millisecond, Latency: series.measure == work.RoundTrip},
				}
				if series.measure == work.MessageRate {
					step.Modes = []Mode{Contiguous} // or one operation would carry several messages
				}
				steps = append(steps, step)
			}
		}
	}
	return steps
}

func conformance() []Step {
	var steps []Step
	for _, c := range catalog.Cases() {
		steps = append(steps, Step{Name: c.Name, Case: c.Name, Reference: c.Reference, Clients: 1})
	}
	return steps
}

func faults() []Step {
	var steps []Step
	for _, op := range []string{"write", "read"} {
		for _, fault := range Faults {
			steps = append(steps, Step{
				Name: "faults/" + string(fault) + "/" + op, Fault: fault, Clients: 1,
				Workload: Workload{Op: op, Size: 64 << 10}, StallTimeout: 2 * time.Second,
			})
		}
	}
	return steps
}

func soak() []Step {
	return []Step{{Name: "soak/churn", Soak: true, Clients: 1, Workload: Workload{Duration: time.Minute}}}
}
