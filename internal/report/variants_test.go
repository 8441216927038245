package report

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"fabt/internal/judge"
	"fabt/internal/result"
	"fabt/internal/work"
)

func caseStep(name string, r result.Result) result.Step {
	return result.Step{Name: name, Result: r, Scenario: work.CaseScenario}
}

// providerRun has six providers. The later ones are slower, and skip or fail more.
func providerRun() *result.Document {
	var steps []result.Step
	for p, provider := range []string{"tcp", "shm", "sockets", "tcp;ofi_rxm", "udp;ofi_rxd", "verbs;ofi_rxm"} {
		own := []result.Step{timedStep("put/wait", 0.5), timedStep("put/contiguous,reregister,cacheless", 0.25*float64(p+1))}
		if p == 1 || p == 4 {
			own[0] = result.Step{Name: "put/wait", Result: result.Skip, Detail: "no wait descriptor"}
		}
		own = append(own, perfRun(uint64(p), 3, map[bool]float64{true: 0.5, false: 2}[p == 1]).Steps[:2]...)
		for i := range 130 {
			own = append(own, caseStep(fmt.Sprint("cancel/", i), result.OK))
			if last := &own[len(own)-1]; i < p/2 {
				last.Result = result.Fail
			} else if i < 5*p {
				last.Result, last.Detail = result.Skip, "no FI_TAGGED"
			}
		}
		for _, s := range append(own, caseStep("address/self", result.OK)) {
			s.AskedProvider = provider
			steps = append(steps, s)
		}
	}
	doc := document("classic,conformance", steps...)
	doc.Unusable = []result.Refusal{{Provider: "udp", Reason: "no FI_RMA"}, {Provider: "sm2", Reason: "no FI_RMA"}}
	return doc
}

// libraryRun has three libraries, and a case for each way in which a result may change.
func libraryRun() *result.Document {
	doc := document("conformance")
	for i, version := range []string{"2.1", "2.4", "2.6"} {
		doc.Variants = append(doc.Variants, work.Variant{Library: "/opt/" + version})
		for j, history := range [][]result.Result{
			{"ok", "ok", "fail"}, {"fail", "ok", "ok"}, {"ok", "xfail", "ok"}, {"ok", "not-run", "fail"}, {"skip", "fail", "xfail"}, {"ok", "xpass", "ok"},
		} {
			s := caseStep(fmt.Sprint("endpoint/", j), history[i])
			s.Library, s.Libfabric = "/opt/"+version, version
			doc.Steps = append(doc.Steps, s)
		}
	}
	slices.Reverse(doc.Steps) // the order is that of the variants
	return doc
}

// sharedRun has an unverified step with two flows.
func sharedRun() *result.Document {
	s := timedStep("bw/a", 1, 1, 1)
	s.Work = &work.Spec{Unverified: true}
	for i, total := range []float64{30e6, 24e6, 12e6} {
		s.Samples[i].BytesPerSecond = total
		s.Samples[i].Flows = []result.Flow{{From: "n2", To: "n1", BytesPerSecond: total * 0.75}, {From: "n3", To: "n1", BytesPerSecond: total / 4}}
	}
	return document("mine", s)
}

func TestSixProvidersFitOneScreen(t *testing.T) {
	text := render(t, "text", providerRun(), Options{Columns: 100})
	t.Log("\n" + text)
	_, screen, _ := strings.Cut(text, "\nVariants:\n")
	if strings.Count(screen, "\n") > 24 || regexp.MustCompile(`.{101}`).MatchString(screen) || strings.Contains(text, "parameter set") {
		t.Error("the grid does not fit, or does not stand alone")
	}
	wantAll(t, squeezed(screen), "step tcp shm sockets tcp;rxm udp;rxd verbs;rxm\n",
		"put/wait (ms) *500 skip *500 *500 skip *500\n", "cacheless (ms) *250 500 750 1000 1250 1500\n",
		"cancel/* (130) 130 ok 125 ok 1 fail 1 fail 2 fail 2 fail\n", "address/self ok ok ok ok ok ok\n",
		"shm: 129 ok, 6 skip; best in 2 rows\n", "udp;rxd: 114 ok, 2 fail, 19 skip\n")
	wantAll(t, squeezed(text), "put/wait [shm, udp;rxd]:\nno wait descriptor", "udp, sm2: no FI_RMA")
	if !strings.HasSuffix(text, "\n810 tests, 733 succeeded, 6 failed, 71 skipped\n") {
		t.Error("the count line is not last")
	}
	for _, format := range []string{"markdown", "html"} {
		wantAll(t, render(t, format, providerRun(), Options{}), "120 ok, 1 fail, 9 skip", "*250", "Results of each variant")
	}
}

func TestAWideGridGoesOnBelow(t *testing.T) {
	doc := document("classic")
	for i := range 30 {
		s := timedStep("get/default", float64(i+1))
		s.AskedProvider = fmt.Sprint("provider", i)
		doc.Steps = append(doc.Steps, s)
	}
	_, screen, _ := strings.Cut(render(t, "text", doc, Options{}), "\nVariants:\n")
	figures := regexp.MustCompile(`\d\.\d`).FindAllString(screen, -1)
	if len(figures) != 30 || regexp.MustCompile(`.{101}`).MatchString(screen) {
		t.Errorf("%d figures in:\n%s", len(figures), screen)
	}
}

func TestTheLibraryAtWhichAResultChanged(t *testing.T) {
	doc := libraryRun()
	text := render(t, "text", doc, Options{})
	t.Log("\n" + text)
	wantAll(t, squeezed(text), "step 2.1 2.4 2.6\n", "endpoint/0 ok ok fail\n", "libfabric 2.4: /opt/2.4\n",
		"change\n---\nendpoint/4 fail from 2.4\nendpoint/3 broke by 2.6\nendpoint/2 broke in 2.4, fixed in 2.6\n"+
			"endpoint/1 fixed in 2.4\nendpoint/0 broke in 2.6\n\n")
	for i := range doc.Steps {
		doc.Steps[i].Libfabric = "2.6"
	}
	for _, format := range []string{"text", "markdown", "html"} {
		wantAll(t, render(t, format, doc, Options{}), "broke in lib3", "libfabric lib3")
	}
}

func TestEveryFormatTellsVariantsApart(t *testing.T) {
	doc := providerRun()
	names := map[string]bool{}
	for _, test := range readJUnit(t, render(t, "junit", doc, Options{})).Tests {
		names[test.Name] = true
	}
	if len(names) != len(doc.Steps) {
		t.Errorf("JUnit has %d names for %d steps", len(names), len(doc.Steps))
	}
	wantAll(t, render(t, "bench", doc, Options{}), "BenchmarkFabt/put/wait/provider=tcp;ofi_rxm 1 ")
	wantAll(t, render(t, "html", doc, Options{History: history(2)}), "</svg>verbs;ofi_rxm</li>", "<figcaption>put/wait [provider sockets]<")
	var status strings.Builder
	if err := WriteStatus(&status, &result.Status{Steps: []result.StepStatus{{Name: "a/b", Under: result.Under{AskedProvider: "shm"}}}}); err != nil {
		t.Fatal(err)
	}
	wantAll(t, status.String(), "a/b provider shm")
}

func TestUnverifiedStepsAndFlowsShow(t *testing.T) {
	for _, format := range []string{"text", "markdown", "html", "junit", "bench"} {
		text := strings.ReplaceAll(render(t, format, sharedRun(), Options{}), "&gt;", ">")
		wantAll(t, text, "payload was not verified", "24.0 MB/s in all: n3->n1 6.00, n2->n1 18.0")
		if text := render(t, format, mixedRun(), Options{}); strings.Contains(text, "verif") {
			t.Errorf("%s marks a verified step:\n%s", format, text)
		}
	}
	wantAll(t, squeezed(render(t, "text", sharedRun(), Options{})), "a 1.00 - ok (unverified)\n")
	wantAll(t, render(t, "bench", sharedRun(), Options{}), " ns/op 24 MB/s\n")
	wantAll(t, render(t, "json", sharedRun(), Options{}), `"verify": false`)
	doc := providerRun()
	doc.Steps[0].Work = &work.Spec{Unverified: true}
	wantAll(t, render(t, "text", doc, Options{}), "put/wait (ms, unverified)")
}

func TestWhatRanHasWhatOnlyAStepSaw(t *testing.T) {
	doc := mixedRun()
	doc.Steps[0].Env, doc.Steps[0].Loaded = map[string]string{"FI_LOG_LEVEL": "warn | debug"}, "/old/libfabric.so.1"
	doc.Steps[2].Env = map[string]string{"FI_MR_CACHE_MAX_COUNT": "0"}
	text := squeezed(render(t, "text", doc, Options{}))
	wantAll(t, text, "FI_LOG_LEVEL: warn; debug (in get/default)\n", "library: /old/libfabric.so.1 (in get/default)\n")
	if strings.Contains(text, "FI_MR_CACHE") {
		t.Errorf("a mode's own variable is listed:\n%s", text)
	}
}

func TestAResumedRunNamesEachStepsEnvironment(t *testing.T) {
	doc := mixedRun()
	doc.Steps[0].Loaded, doc.Steps[0].Libfabric = "/lib/libfabric.so.1", "2.4"
	doc.Steps[2].Env = map[string]string{"FI_LOG_LEVEL": "info", "FI_MR_CACHE_MAX_COUNT": "0"}
	wantAll(t, squeezed(render(t, "text", doc, Options{})),
		"FI_LOG_LEVEL: warn; not set (in get/default), info (in get/cacheless,reregister)\n", "libfabric: 2.4 (in get/default), 2.6 (in get/cancel,")
}

func TestFabtsOwnSettingsAreNotTheUsers(t *testing.T) {
	doc := document("classic", timedStep("get/default", 1), timedStep("get/wait", 1))
	doc.Steps[0].Changed = map[string]string{"M_MMAP_THRESHOLD": "64"}
	doc.Steps[1].Changed = map[string]string{"M_MMAP_THRESHOLD": "64", "FI_RX_SIZE": "128"}
	doc.Steps[1].Env = map[string]string{"FI_RX_SIZE": "128"}
	for _, format := range readable {
		text := render(t, format, doc, Options{})
		wantAll(t, text, "set by fabt", "M_MMAP_THRESHOLD=64; FI_RX_SIZE=128 (in get/wait)")
		if strings.Count(text, "FI_RX_SIZE") != 1 {
			t.Errorf("%s lists the setting twice:\n%s", format, text)
		}
	}
}

func TestAGridOfServicesHasTheirCostsAndNoFlows(t *testing.T) {
	doc := document("service")
	for i, provider := range []string{"tcp", "shm"} {
		x := result.Sample{OpsPerSecond: 1000, BytesPerSecond: 2, Flows: make([]result.Flow, 2), Latency: result.Latency{P99: float64(i+1) * 1e-4}}
		crowded := x
		crowded.Get.Service.MemoryPerClient = 45_000
		for _, s := range []result.Step{{Name: "service/few", Samples: []result.Sample{x}}, {Name: "service/crowd", Samples: []result.Sample{crowded}}} {
			s.AskedProvider, s.Scenario, s.Measure, s.Result = provider, work.ServiceScenario, work.MessageRate, result.OK
			doc.Steps = append(doc.Steps, s)
		}
	}
	doc.Steps[3].Result = result.Fail
	text := squeezed(render(t, "text", doc, Options{}))
	wantAll(t, text, "service/few (p99, us) 100 200\nservice/crowd (p99, us) 100 -\nservice/crowd (kB/client) 45.0 -\n\n")
	if strings.Contains(text, "Flows") {
		t.Errorf("the flows bury the grid:\n%s", text)
	}
	wantAll(t, render(t, "markdown", doc, Options{}), "<summary>Flows</summary>")
}

func TestTwoLibrariesAreNamedInShort(t *testing.T) {
	doc := document("conformance")
	for _, version := range []string{"2.4", "2.6"} {
		doc.Libraries = append(doc.Libraries, "/opt/"+version)
		for _, s := range []result.Step{failedCase("av/old-bug", "lost"), caseStep("av/lacking", result.Skip)} {
			s.Library, s.Libfabric = "/opt/"+version, version
			doc.Steps = append(doc.Steps, s)
		}
	}
	judge.Run(doc, judge.Criteria{})
	wantAll(t, render(t, "text", doc, Options{}), "  still failing: av/old-bug", "av/lacking [2.4, 2.6]:", "libfabric 2.4: /opt/2.4")
	var alone strings.Builder
	if err := WriteComparison(&alone, "text", doc, Options{}); err != nil {
		t.Fatal(err)
	}
	wantAll(t, squeezed(alone.String()), "av/old-bug: still failing: ", "a case as C: fabtrun reproduce")
}
