package transfer

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"

	"fabt/internal/result"
)

// No machine here has efa, so these tests use the doubles of internal/fabric/faults_efa.go.

func TestADoubleOfEFAReportsOnItsEventQueue(t *testing.T) {
	t.Parallel()
	_, put := faulty.With("FABT_PLANT=event-error").Pair(t, "-w", "-w")
	put.MustFail(t, result.Violation, "the double's own words")
}

func TestDoublesThatLackACapabilityRunTheRest(t *testing.T) {
	type double struct {
		runs  []string
		lacks []string
	}
	each(t, map[string]double{
		"efa-direct":  {[]string{"classic", "reregister", "latency", "both ways"}, []string{"gather", "scatter", "send", "tagged"}},
		"no-read":     {[]string{"classic"}, []string{"read"}},
		"no-rma":      {[]string{"send"}, []string{"read", "write"}},
		"only-tagged": {[]string{"deep tagged"}, []string{"read", "send", "write"}},
	}, func(t *testing.T, plant string, d double) {
		r := faulty.With("FABT_PLANT=" + plant)
		for _, name := range d.runs {
			get, _ := modes[name].run(t, r)
			if noted := strings.Contains(get.Stderr, "no fi_cancel"); noted != (plant == "efa-direct") {
				t.Errorf("%s: got %s", name, get.Stderr)
			}
		}
		var probe result.Probe
		if err := json.Unmarshal([]byte(r.Start(t, "fabtget", "--probe").Wait().Stdout), &probe); err != nil || len(probe.Offers) == 0 {
			t.Fatalf("%v, %+v", err, probe)
		}
		if lacks := slices.Sorted(maps.Keys(probe.Offers[0].Lacks)); !slices.Equal(lacks, d.lacks) {
			t.Errorf("the probe says that it lacks %v", lacks)
		}
		_, address := r.Get(t, "-w")
		if put := r.Put(t, "--op "+d.lacks[len(d.lacks)-1], address).Wait().MustFail(t, result.Unsupported, "lacks FI_"); put.Result != result.Skip {
			t.Errorf("got %+v", put.Outcome)
		}
	})
}
