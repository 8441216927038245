package suite

import (
	"time"

	"fabt/internal/work"
	"fabt/internal/work/catalog"
)

// The suites that need special handling elsewhere. A sweep's steps depend on its
// nodes and on its results, so package sweep makes them as it goes.
const (
	Classic = "classic"
	Perf    = "perf"
	Sweep   = "sweep"
)

type builtin struct {
	name  string
	steps func() []Step
	// question is what the suite answers, short enough for one line of the help.
	question string
}

var builtins = []builtin{
	{Classic, classic, "Does RDMA work here, in each of fabtsuite's modes?"},
	{"sessions", sessions, "Does it work with many sessions, threads and processes?"},
	{Perf, perf, "What are the bandwidth, message rate and latency?"},
	{"conformance", conformance, "Does the provider do what libfabric's manual says?"},
	{"faults", faults, "Does a transfer end cleanly when its peer dies or freezes?"},
	{"soak", soak, "Does anything leak or break as sessions come and go?"},
	{"service", service, "Can one endpoint serve many clients that join, die and return?"},
	{"load", load, "What does the fabric carry with all nodes busy, and how fairly?"},
	{"health", health, "Is every adapter of this node fit for jobs?"},
	{"fuzz", fuzz, "Do random legal programs break the provider?"},
	{Sweep, func() []Step { return nil }, "Which adapter, node, link, uplink or switch is bad?"},
}

var ops = []work.Op{work.Write, work.Read}

// withModes makes the step group/SET, where SET lists modes or is "default".
func withModes(step Step, group, set string) Step {
	modes, _ := work.ParseModes(set)
	step.Name, step.Spec.Modes = group+"/"+set, step.Spec.Modes|modes
	step.Measure = step.usualMeasure()
	return step
}

// registeringLimit bounds the classic steps that register 253,333 times, which on hardware may take a millisecond each.
const registeringLimit = time.Minute

func classic() []Step {
	sets := []string{"default", "cancel", "cacheless", "reregister", "cacheless,reregister", "wait"}
	var steps []Step
	for _, set := range sets {
		steps = append(steps, withModes(Step{Side: work.Get}, "get", set))
	}
	for _, set := range append(sets, "contiguous", "contiguous,reregister", "contiguous,reregister,cacheless") {
		steps = append(steps, withModes(Step{Side: work.Put}, "put", set))
	}
	for i := range steps {
		if spec := &steps[i].Spec; spec.Modes.Has(work.Reregister) {
			spec.CutAfter = registeringLimit
		}
	}
	return steps
}

func sessions() []Step {
	const bytes = 760_000
	var steps []Step
	for _, shape := range []Step{
		{Name: "sessions", Spec: work.Spec{Sessions: 16, Bytes: bytes}},
		{Name: "threads", Spec: work.Spec{Sessions: 8, Bytes: bytes, Modes: work.Pinned}},
		{Name: "clients", Spec: work.Spec{Sessions: 2, Bytes: bytes}, Processes: 4},
	} {
		for _, set := range []string{"default", "wait", "reregister"} {
			steps = append(steps, withModes(shape, shape.Name, set))
		}
	}
	return steps
}

const perfDuration = 100 * time.Millisecond

func perf() []Step {
	var steps []Step
	for _, series := range []struct {
		group   string
		measure work.Measure
		modes   work.Modes
		sizes   []int64
	}{
		{"bandwidth", work.Bandwidth, work.Contiguous, []int64{4 << 10, 64 << 10, 1 << 20, 4 << 20}},
		{"rate", work.MessageRate, work.Contiguous, []int64{8, 64, 512}},
		{"latency", work.RoundTrip, 0, []int64{8, 4 << 10, 64 << 10}},
		// Pieces larger than a packet take paths that the classic workload never reaches.
		{"gather", work.Bandwidth, 0, []int64{64 << 10, 4 << 20}},
	} {
		for _, op := range ops {
			for _, size := range series.sizes {
				steps = append(steps, perfStep(series.group, series.measure, series.modes, op, size))
			}
		}
	}
	return steps
}

func conformance() []Step {
	var steps []Step
	for _, c := range catalog.Cases() {
		steps = append(steps, Step{
			Name: c.Name, Spec: work.Spec{Case: c.Name}, Reference: c.Reference, Standing: c.Standing(), Clients: 1,
			Parallel: true, Reuse: !c.Isolated(),
		})
	}
	return steps
}

const faultStall = 2 * time.Second

func faults() []Step {
	var steps []Step
	for _, op := range ops {
		for _, fault := range Faults {
			steps = append(steps, Step{
				Name: "faults/" + string(fault) + "/" + string(op), Fault: fault, Clients: 1,
				Spec: work.Spec{Op: op, Size: 64 << 10, Modes: work.Contiguous}, StallTimeout: faultStall,
			})
		}
	}
	return steps
}

func soak() []Step {
	return []Step{{Name: "soak/churn", Clients: 1, Spec: work.Spec{Soak: true, Duration: time.Minute}}}
}
