package report

import (
	"bufio"
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"fabt/internal/result"
	"fabt/internal/text/hostlist"
	"fabt/internal/work"
)

// gaugeHelp names every metric, less its prefix.
var gaugeHelp = map[string]string{
	"run_passed":                        "1 if the run passed, else 0.",
	"run_start_timestamp_seconds":       "When the run began.",
	"run_duration_seconds":              "How long the run took.",
	"run_suspects":                      "How many parts of the fabric the run blames.",
	"run_unverified":                    "1 if nobody checked the payload of some step.",
	"suspect_info":                      "A part of the fabric that the run blames.",
	"step_passed":                       "1 if the step passed, and 0 if it failed or did not run.",
	"step_unverified":                   "1 for a step whose payload nobody checked.",
	"step_retries":                      "Attempts at the step that were followed by another.",
	"step_bandwidth_bytes_per_second":   "Payload of all the step's flows; the median of its samples.",
	"step_link_share_ratio":             "The share of the link's speed that the step used; the median of its samples.",
	"step_processor_limited":            "1 if the processor limited the step's bandwidth, and 0 if the link did.",
	"step_operations_per_second":        "The step's message rate; the median of its samples.",
	"step_duration_seconds":             "The timed program's elapsed time; the median of the step's samples.",
	"step_round_trip_seconds":           "A percentile of the step's round trips; the median of its samples.",
	"step_quiet_round_trip_seconds":     "The same before the step's load began.",
	"step_fairness_ratio":               "Jain's index of the step's flows; the median of its samples.",
	"adapter_info":                      "An adapter that the run tested.",
	"adapter_up":                        "1 if the adapter's link was up as the run began, else 0.",
	"adapter_link_bytes_per_second":     "The rate of the adapter's link.",
	"adapter_pcie_lanes":                "The width of the adapter's PCIe link.",
	"adapter_pcie_transfers_per_second": "The speed of the adapter's PCIe link.",
	"adapter_pcie_degraded":             "1 if the PCIe link is below what the adapter and its slot can do, else 0.",
	"adapter_events":                    "By how much a counter of the kernel's rose during the run's tests.",
}

// gauges holds each metric's values by their labels, since one series given twice spoils the whole file.
type gauges map[string]map[string]float64

var labelEscaper = strings.NewReplacer(`\`, `\\`, `"`, `\"`)

func (g gauges) set(name string, value float64, labels []item, more ...item) {
	var pairs []string
	for _, label := range withText(slices.Concat(labels, more)) {
		pairs = append(pairs, fmt.Sprintf(`%s="%s"`, label.Term, labelEscaper.Replace(plain(label.Text))))
	}
	if g[name] == nil {
		g[name] = map[string]float64{}
	}
	g[name][strings.Join(pairs, ",")] = value
}

// setKnown leaves out a figure that was not measured.
func (g gauges) setKnown(name string, value float64, labels []item, more ...item) {
	if value > 0 {
		g.set(name, value, labels, more...)
	}
}

func oneIf(condition bool) float64 {
	if condition {
		return 1
	}
	return 0
}

// writePrometheus writes the text format that node_exporter's textfile collector reads. Every
// series has the suite among its labels, so that the files of several suites can lie in one folder.
func writePrometheus(w *bufio.Writer, v *view) error {
	doc, g, run := v.doc, gauges{}, []item{{"suite", v.doc.Suite}}
	passed, _ := v.verdict()
	g.set("run_passed", oneIf(passed), run)
	g.set("run_suspects", float64(len(doc.Suspects)), run)
	g.setKnown("run_unverified", oneIf(len(v.unverified) > 0), run)
	g.setKnown("run_start_timestamp_seconds", float64(doc.Started.Unix()), run)
	g.setKnown("run_duration_seconds", doc.Seconds, run)
	for _, s := range doc.Suspects {
		g.set("suspect_info", 1, run, item{"kind", s.Kind}, item{"nodes", hostlist.Compress(s.Nodes)}, item{"device", s.Device}, item{"symptom", s.Symptom})
	}
	for i := range doc.Steps {
		if s := &doc.Steps[i]; doc.Sweep == nil && s.Result != result.Skip {
			g.addStep(s, slices.Concat(run, []item{
				{"step", s.Name}, {"provider", cmp.Or(s.AskedProvider, s.Provider)}, {"device", cmp.Or(s.Iface, s.Device)}, {"libfabric", s.Library},
			}))
		}
	}
	for _, node := range doc.Nodes {
		for i := range node.Adapters {
			if a := &node.Adapters[i]; a.Rail != "" {
				g.addAdapter(a, slices.Concat(run, []item{{"node", node.Name}, {"adapter", a.Name}}))
			}
		}
	}
	writeComments(w, v)
	for _, name := range slices.Sorted(maps.Keys(g)) {
		fmt.Fprintf(w, "# HELP fabt_%s %s\n# TYPE fabt_%[1]s gauge\n", name, gaugeHelp[name])
		for _, labels := range slices.Sorted(maps.Keys(g[name])) {
			fmt.Fprintf(w, "fabt_%s{%s} %s\n", name, labels, strconv.FormatFloat(g[name][labels], 'g', -1, 64))
		}
	}
	return nil
}

func (g gauges) addStep(s *result.Step, labels []item) {
	g.set("step_passed", oneIf(result.Passed(s.Result)), labels)
	g.set("step_retries", float64(len(s.Earlier)), labels)
	if unverified(s) {
		g.set("step_unverified", 1, labels)
	}
	if !result.Passed(s.Result) || s.Measure == "" {
		return
	}
	figure := func(name string, read func(*result.Sample) float64, more ...item) {
		g.setKnown(name, result.Summarize(s.Values(read)).Median, labels, more...)
	}
	figure("step_fairness_ratio", fairness)
	if s.Measure.IsRate() || s.Scenario.IsLoad() {
		figure("step_bandwidth_bytes_per_second", result.Figure(work.Bandwidth))
		figure("step_operations_per_second", operationRate(s))
		if middle := s.Middle(); middle != nil && middle.Limit != "" {
			g.set("step_processor_limited", oneIf(middle.Limit == result.ProcessorLimit), labels)
		}
		figure("step_link_share_ratio", func(x *result.Sample) float64 { return x.LinkShare })
	}
	if s.Measure == work.Duration {
		figure("step_duration_seconds", result.Figure(work.Duration))
	}
	p50, p99 := item{"percentile", "50"}, item{"percentile", "99"}
	figure("step_round_trip_seconds", func(x *result.Sample) float64 { return x.Latency.P50 }, p50)
	figure("step_round_trip_seconds", func(x *result.Sample) float64 { return x.Latency.P99 }, p99)
	figure("step_quiet_round_trip_seconds", func(x *result.Sample) float64 { return x.QuietLatency.P50 }, p50)
	figure("step_quiet_round_trip_seconds", func(x *result.Sample) float64 { return x.QuietLatency.P99 }, p99)
}

func (g gauges) addAdapter(a *result.Adapter, labels []item) {
	g.set("adapter_info", 1, labels, item{"driver", a.Driver}, item{"model", a.Model}, item{"firmware", a.Firmware},
		item{"address", a.Address}, item{"numa_node", numaOf(a)})
	if a.State != "" {
		g.set("adapter_up", oneIf(!a.Down()), labels)
	}
	g.setKnown("adapter_link_bytes_per_second", a.BitsPerSecond/8, labels)
	if a.PCIe.Speed > 0 {
		g.set("adapter_pcie_lanes", float64(a.PCIe.Width), labels)
		g.set("adapter_pcie_transfers_per_second", a.PCIe.Speed*1e9, labels)
		g.set("adapter_pcie_degraded", oneIf(a.PCIe.Degraded()), labels)
	}
	for meaning, moved := range map[string]map[string]int64{"loss": a.Counters.Loss, "error": a.Counters.Errors, "congestion": a.Counters.Congestion} {
		for name, rise := range moved {
			g.set("adapter_events", float64(rise), labels, item{"event", name}, item{"meaning", meaning})
		}
	}
}
