package fuzz

import (
	"flag"
	"io"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"fabt/internal/engine/conform/host"
	"fabt/internal/engine/conform/runner"
	"fabt/internal/result"
	"fabt/internal/text"
	"fabt/internal/work/program"
	"fabt/internal/work/program/csource"
)

// make test-fuzz-double raises the programs and the seeds.
var (
	programs = flag.Int("programs", 100, "how many programs the correct double must pass")
	first    = flag.Int64("after", 0, "the number after which they start")
	seeds    = flag.Int("seeds", 0, "from how many seeds each planted fault must be found among all features, and not only among its own")
)

// onDouble gives a program a double of its own. With no patience, a wait ends after its least rounds.
func onDouble(statements []program.Statement, seed uint64, fault string) Trial {
	_, statements = program.Environment(statements)
	d := newDouble(seed, fault)
	return Play(statements, runner.Config{Put: d.serve, Get: d.serve, Third: d.serve, Leave: func() {
		for _, s := range statements {
			open, opens := s.(program.Open)
			if opens && open.Side == program.Third && d.ports[int(open.EP)] != nil {
				d.close(d.ports[int(open.EP)])
			}
		}
	}})
}

func campaignOn(seed uint64, fault string) (*Campaign, Run) {
	return &Campaign{Offer: doubleOffer, Seed: seed, Log: io.Discard, Overdue: func() bool { return false }},
		func(statements []program.Statement, _ Care) Trial { return onDouble(statements, seed, fault) }
}

func TestACorrectProviderIsNeverAccused(t *testing.T) {
	var next, passed atomic.Int64
	var all sync.WaitGroup
	for range runtime.GOMAXPROCS(0) {
		all.Go(func() {
			for n := next.Add(1); n <= int64(*programs) && !t.Failed(); n = next.Add(1) {
				if passes(t, uint64(*first+n)) {
					passed.Add(1)
				}
			}
		})
	}
	all.Wait()
	t.Logf("%d of %d programs ran to their end", passed.Load(), *programs)
	if passed.Load() < int64(*programs)*3/4 {
		t.Error("that is too few")
	}
}

// passes shrinks a program that fails on the correct double.
func passes(t *testing.T, n uint64) bool {
	run := func(p *Plan) Trial { return onDouble(Build(p, doubleOffer).Statements, n, "") }
	plan := Draw(doubleOffer, 1, n)
	trial := run(&plan)
	if trial.Result == result.Fail {
		small := Shrink(plan, func(p *Plan) bool { return run(p).Cause == trial.Cause })
		trial = run(&small)
		t.Errorf("program %d: %s: %s\n%s", n, trial.Cause, trial.Detail, trial.Log)
	}
	return trial.Result == result.OK
}

func TestEachFeatureIsDrawn(t *testing.T) {
	offer := &Offer{Features: named, Limits: map[Features]host.Limits{}}
	for _, setting := range []Features{0, OtherProtocol, LowLimits} {
		offer.Limits[setting] = host.Limits{MaxMessage: 1 << 30, InjectSize: 64, RecvDepth: 1024, SendSegments: 4, RecvSegments: 4, RemoteSegments: 4}
	}
	missing := named
	for n := uint64(0); missing != 0 && n < 3000; n++ {
		plan := Draw(offer, 1, n)
		missing &^= Build(&plan, offer).Features
	}
	if missing != 0 {
		t.Errorf("no program used %v", missing)
	}
}

// planted gives each fault of the double its signature.
var planted = map[string]string{
	"olen is 0":                          "fuzz/violation/olen/truncate",
	"the tag is the receive's":           "fuzz/violation/tag/tagged+wildcard",
	"the third segment is skipped":       "fuzz/corrupt/bytes/vector",
	"a long unexpected message is lost":  "fuzz/hang/completion/medium+unexpected",
	"a discarded send completes twice":   "fuzz/violation/entry/tagged+unexpected+peek+discard",
	"a buffer is never released":         "fuzz/violation/release/multi-recv",
	"a closed key works":                 "fuzz/violation/access/rma+refused",
	"a write's data is lost":             "fuzz/hang/target/write+data",
	"a fetch crashes":                    "fuzz/crash/post/atomic",
	"insert before enable crashes":       "fuzz/crash/insert/*early-insert",
	"closing cancels aloud":              "fuzz/violation/silence/*close*beside",
	"a refused call counts":              "fuzz/violation/count/*counters",
	"automatic progress is manual":       "fuzz/hang/*withhold+auto",
	"a cancelled receive stays posted":   "fuzz/*cancel",
	"a directed receive takes anybody's": "fuzz/*directed*",
	"the newest receive matches":         "fuzz/*",
}

// narrow has smaller offers, among which the rare faults are found soon.
var narrow = map[string]Features{
	"a closed key works":                 Write | Read | Refused,
	"closing cancels aloud":              Msg | Tagged | Close | Beside,
	"a refused call counts":              Write | Flood | Counters,
	"a buffer is never released":         Msg | MultiRecv,
	"a directed receive takes anybody's": Msg | Directed | Peers,
}

func narrowed(f Features) *Offer { return &Offer{Features: f, Limits: doubleOffer.Limits} }

func TestEachPlantedFaultIsFoundAndShrunk(t *testing.T) {
	for fault, signature := range planted {
		t.Run(fault, func(t *testing.T) {
			t.Parallel()
			for seed := range uint64(max(*seeds, 1)) {
				c, run := campaignOn(seed, fault)
				if *seeds == 0 && narrow[fault] != 0 {
					c.Offer = narrowed(narrow[fault])
				}
				for len(c.groups) == 0 && c.Programs < 20_000 {
					unable := c.Step(run)
					if unable != nil {
						t.Fatal(unable.Detail)
					}
				}
				if len(c.groups) == 0 {
					t.Fatalf("seed %d: not found", seed)
				}
				checkFinding(t, c.groups[0].FuzzGroup, signature, seed, fault)
			}
		})
	}
}

func checkFinding(t *testing.T, g result.FuzzGroup, signature string, seed uint64, fault string) {
	t.Helper()
	saved, err := program.Parse(g.Program)
	if err != nil {
		t.Fatal(err)
	}
	t.Logf("seed %d: program %d is %s, with %d calls", seed, g.First, g.Name, program.Calls(saved))
	if !text.Glob(signature, g.Name) || program.Calls(saved) > 15 || g.Repeated != g.Runs {
		t.Errorf("want %s in at most 15 calls, failing each time:\n%s", signature, g.Program)
	}
	broken, mended := onDouble(saved, seed, fault), onDouble(saved, seed, "")
	if broken.Cause != g.Cause || mended.Result == result.Fail {
		t.Errorf("the saved program gives %q with the fault and %q without:\n%s", broken.Detail, mended.Detail, g.Program)
	}
	if !strings.Contains(csource.Print(saved, csource.Report{}), "story") {
		t.Error("it has no C form")
	}
}

func TestASeedDrawsTheSamePrograms(t *testing.T) {
	texts := map[string]bool{}
	for n := range uint64(50) {
		one, second := Draw(doubleOffer, 7, n), Draw(doubleOffer, 7, n)
		built := Build(&one, doubleOffer)
		if !reflect.DeepEqual(built, Build(&second, doubleOffer)) {
			t.Fatalf("program %d differs", n)
		}
		source := program.Text(built.Statements)
		read, err := program.Parse(source)
		if err != nil || program.Text(read) != source {
			t.Fatalf("program %d does not read back: %v\n%s", n, err, source)
		}
		texts[source] = true
	}
	if len(texts) < 48 {
		t.Errorf("only %d of 50 programs differ", len(texts))
	}
}

// Whatever the shrinker leaves of a plan must be as legal as the plan.
func TestEachStepOfShrinkingIsLegal(t *testing.T) {
	for n := range uint64(min(*programs/50, 300)) {
		steps := n
		Shrink(Draw(doubleOffer, 2, n), func(p *Plan) bool {
			trial := onDouble(Build(p, doubleOffer).Statements, steps, "")
			if trial.Result == result.Fail {
				t.Fatalf("plan %d: %s: %s\n%s", n, trial.Cause, trial.Detail, trial.Log)
			}
			steps++
			return steps%4 == 0 && steps < n+60
		})
	}
}

func TestProgramsKeepToTheOffer(t *testing.T) {
	offer := &Offer{Features: Always | Tagged, Limits: map[Features]host.Limits{0: {MaxMessage: 500, SendSegments: 1, RecvSegments: 2, RecvDepth: 2}}}
	for n := range uint64(200) {
		plan := Draw(offer, 3, n)
		for _, statement := range Build(&plan, offer).Statements {
			switch s := statement.(type) {
			case program.Open:
				if s.Caps != program.Tagged || s.Auto || s.Counted || s.Wait != program.NoWait {
					t.Fatal(program.Line(s))
				}
			case program.Post:
				size, sends := program.Length(s.Local), !s.Call.Kind().IsRecv()
				if !s.Call.Kind().IsTagged() || s.HasData() || len(s.Local) > 2 || sends && (size > 500 || len(s.Local) > 1 || s.Call.Form().Injects() && size > 0) {
					t.Fatal(program.Line(s))
				}
			}
		}
	}
}

func TestACancelThatSendsAMessageAstrayIsATruncation(t *testing.T) {
	for size, want := range map[int]bool{8: true, 30_000: false} {
		plan := Plan{Actions: []Action{{To: 1, Size: 20_011}, {Verb: Prepost, To: 1, Size: size}, {Verb: Revoke}}}
		got := Build(&plan, doubleOffer).Features
		if !got.Has(Cancel) || got.Has(Truncate) != want {
			t.Errorf("with a second receive of %d bytes, the features are %v", size, got)
		}
	}
}

func TestAKnownFindingIsSteeredRound(t *testing.T) {
	const fault = "a long unexpected message is lost"
	for _, pattern := range []string{planted[fault], "fuzz/hang/*/*medium*unexpected*"} {
		c, run := campaignOn(1, fault)
		c.Avoid = []Features{Avoided(pattern)}
		for range 60 {
			c.Step(run)
		}
		if c.Failed > 0 || c.Avoided == 0 {
			t.Errorf("%s: %d failed, and %d were avoided", pattern, c.Failed, c.Avoided)
		}
	}
	for _, pattern := range []string{"fuzz/*", "fuzz/crash/close/unrepeated", "cancel/msg/once/msg", "fuzz/hang/completion/plain"} {
		if Avoided(pattern) != 0 {
			t.Errorf("%s avoids %v", pattern, Avoided(pattern))
		}
	}
}

// Each failure is shrunk by a campaign of its own, which knows of no other.
func TestASignatureIsStableAcrossSeeds(t *testing.T) {
	const fault = "the tag is the receive's"
	for seed := range uint64(5) {
		c, run := campaignOn(seed+10, fault)
		for c.Failed == 0 && c.Programs < 1000 {
			c.Step(run)
		}
		if len(c.groups) != 1 || c.groups[0].Name != planted[fault] {
			t.Errorf("seed %d gave %.300v", c.Seed, c.Summary().Groups)
		}
	}
}

// The steps overlap, so some shrink the same fault at once.
func TestOneFaultIsOneGroup(t *testing.T) {
	c, run := campaignOn(4, "a fetch crashes")
	c.Offer = narrowed(Atomic | Write)
	var lanes sync.WaitGroup
	for range 4 {
		lanes.Go(func() {
			for c.Summary().Failed < 3 && c.Summary().Programs < 1000 {
				c.Step(run)
			}
		})
	}
	lanes.Wait()
	if len(c.groups) != 1 || c.Failed < 3 || int64(c.groups[0].Count) != c.Failed {
		t.Errorf("%d failures gave %.300v", c.Failed, c.Summary().Groups)
	}
}

func TestALostPeerMakesNoFinding(t *testing.T) {
	c, faulty := campaignOn(4, "a fetch crashes")
	c.Offer = narrowed(Atomic | Write)
	run := func(statements []program.Statement, care Care) Trial {
		if c.Failed > 0 {
			return Trial{Outcome: result.Outcome{Result: result.Fail, Cause: result.PeerLost}}
		}
		return faulty(statements, care)
	}
	var unable *result.Outcome
	for c.Failed == 0 && c.Programs < 1000 {
		unable = c.Step(run)
	}
	if unable == nil || unable.Cause != result.PeerLost || len(c.groups) > 0 || c.Unconfirmed > 0 {
		t.Errorf("the step gave %v, with %d groups and %d unconfirmed", unable, len(c.groups), c.Unconfirmed)
	}
}

func TestAProgramThatShrinksAstrayIsKeptWhole(t *testing.T) {
	c, faulty := campaignOn(4, "a fetch crashes")
	c.Offer = narrowed(Atomic | Write)
	var last Trial
	run := func(statements []program.Statement, care Care) Trial {
		if care != Rough { // spoiled processes fail whatever they run
			last = faulty(statements, care)
		}
		return last
	}
	for c.Failed == 0 && c.Programs < 1000 {
		c.Step(run)
	}
	if len(c.groups) != 1 || !strings.HasSuffix(c.groups[0].Name, "/unshrunk") {
		t.Errorf("got %.300v", c.Summary().Groups)
	}
}

func TestAHangMustOutlastFullPatience(t *testing.T) {
	c, _ := campaignOn(1, "")
	run := func(statements []program.Statement, care Care) Trial {
		if care == Patient {
			return onDouble(statements, 1, "")
		}
		return onDouble(statements, 1, "a write's data is lost")
	}
	for c.Unconfirmed == 0 && c.Programs < 200 {
		c.Step(run)
	}
	if len(c.groups) > 0 || c.Unconfirmed == 0 {
		t.Errorf("%d groups, and %d unconfirmed", len(c.groups), c.Unconfirmed)
	}
}

func TestEachFeatureHasAName(t *testing.T) {
	for _, f := range named.each() {
		if Avoided("fuzz/hang/completion/"+f.String()) != f.withImplied() {
			t.Errorf("%v does not read back", f)
		}
	}
	if len(featureNames) != len(named.each()) || slices.ContainsFunc(program.Rules, func(r program.Rule) bool { return Avoided("fuzz/x/"+string(r)+"/plain") == 0 }) {
		t.Error("the names are not those of the features and rules")
	}
}
