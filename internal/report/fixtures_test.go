package report

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"fabt/internal/judge"
	"fabt/internal/result"
	"fabt/internal/text"
	"fabt/internal/work"
)

// The documents here are synthetic: no figure in them was measured.

func document(suite string, steps ...result.Step) *result.Document {
	for i := range steps {
		s := &steps[i]
		s.ID, s.Nodes, s.Provider, s.Device, s.Libfabric = i+1, []string{"n1", "n2"}, "tcp", "eth0", "2.6"
	}
	env := map[string]string{"FI_LOG_LEVEL": "warn"}
	return &result.Document{
		Format: result.Format, Suite: suite, State: result.RunFinished, Steps: steps, RunID: "4711", Dir: "/runs/4711",
		Fabt: "0.1.0", Seed: 42, CancelAfter: 0.5, Started: time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC), Seconds: 21.5,
		Nodes: []result.Node{{Name: "n1", Kernel: "6.1.0", Env: env}, {Name: "n2", Kernel: "6.1.0", Env: env}},
	}
}

func timedStep(name string, seconds ...float64) result.Step {
	s := result.Step{Name: name, Result: result.OK, Measure: work.Duration}
	for _, x := range seconds {
		s.Samples = append(s.Samples, result.Sample{
			Seconds: x, TransferSeconds: x * 0.9, Bytes: 7600000,
			Get: result.Stats{Registrations: 1, CPUSeconds: x, PeakMemory: 31e6},
			Put: result.Stats{Operations: 70000, LocalSegments: 280000, RemoteSegments: 266000, Registrations: 1, CPUSeconds: x, PeakMemory: 29e6},
		})
	}
	return s
}

func failedStep(name string) result.Step {
	return result.Step{
		Name: name, Result: result.Fail, Cause: result.Corrupt, Measure: work.Duration,
		Detail: "session 0, offset 4096: expected 5a, got 00",
		Failure: &result.Failure{
			Node: "n1", Program: "fabtget", Log: "logs/7-get.log", Repeat: "fabtrun --provider tcp --only " + name,
			LogTail: "fabtget: listening on tcp, eth0\nfabtget: corrupt: session 0, offset 4096: expected 5a, got 00\n",
		},
	}
}

// mixedRun has a step with each result.
func mixedRun() *result.Document {
	retried, surprise, known := timedStep("put/cacheless", 0.29), timedStep("put/wait", 1.5), failedStep("put/contiguous")
	retried.Result = result.Flaky
	retried.Earlier = []result.EarlierAttempt{{Nodes: []string{"n1", "n2"}, Result: result.Fail, Cause: result.Hang, Detail: "no progress for 10 s"}}
	retried.Samples[0].Put.Notes = []string{"scatter was not exercised: rma_iov_limit is 1"}
	surprise.Result, surprise.Expected = result.XPass, "wake-ups are lost before 2.6"
	known.Result, known.Expected = result.XFail, "short writes are dropped"
	cancel := timedStep("get/cancel", 0.61)
	cancel.Measure = ""
	doc := document("classic",
		timedStep("get/default", 6.19), cancel, timedStep("get/cacheless,reregister", 6.5, 6.04, 5.9),
		result.Step{Name: "get/wait", Result: result.Skip, Cause: result.Unsupported, Detail: "the provider has no wait descriptor"},
		timedStep("put/default", 1), retried, failedStep("put/reregister"), surprise, known,
		result.Step{Name: "put/contiguous,reregister", Result: result.NotRun})
	doc.Upgrade() // gives each step the modes in its name
	return doc
}

// perfRun has n samples a step. Its writes take slowdown times as long as usual.
func perfRun(seed uint64, n int, slowdown float64) *result.Document {
	random := rand.New(rand.NewPCG(seed, 1))
	var steps []result.Step
	for _, kind := range []struct {
		group   string
		measure work.Measure
		sizes   []int64
	}{
		{"bandwidth", work.Bandwidth, []int64{4 << 10, 64 << 10, 1 << 20, 4 << 20}},
		{"rate", work.MessageRate, []int64{8, 512}},
		{"latency", work.RoundTrip, []int64{8, 4 << 10, 64 << 10}},
	} {
		for _, op := range []string{"write", "read"} {
			for _, size := range kind.sizes {
				s := result.Step{Name: kind.group + "/" + op + "/" + text.FormatSize(size), Result: result.OK, Measure: kind.measure, Op: op, Size: size}
				for range n {
					each := (4e-6 + float64(size)/3e9) * math.Exp(random.NormFloat64()*0.05) * map[string]float64{"write": slowdown, "read": 1.6}[op]
					x := result.Sample{Seconds: 0.3, TransferSeconds: 0.2, Bytes: int64(0.2/each) * size, BytesPerSecond: float64(size) / each, OpsPerSecond: 1 / each}
					if kind.measure == work.RoundTrip {
						x.Latency = result.Latency{RoundTrips: 1000, P50: 3 * each, P99: 5 * each, P999: 11 * each}
					}
					s.Samples = append(s.Samples, x)
				}
				steps = append(steps, s)
			}
		}
	}
	return document("perf", steps...)
}

// render judges the document first, as fabtrun does.
func render(t *testing.T, format string, doc *result.Document, opts Options) string {
	t.Helper()
	judge.Verdict(doc)
	return written(t, format, doc, opts)
}

func written(t *testing.T, format string, doc *result.Document, opts Options) string {
	t.Helper()
	var out strings.Builder
	if err := Write(&out, format, doc, opts); err != nil {
		t.Fatal(err)
	}
	return out.String()
}
