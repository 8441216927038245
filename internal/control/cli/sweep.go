package cli

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"fabt/internal/control/machine"
	"fabt/internal/judge/sweep"
	"fabt/internal/text/topology"
	"fabt/internal/work/suite"
)

func (r *reader) sweep(settings *machine.Settings) {
	if r.String("suite") != suite.Sweep {
		for _, flag := range []string{"rounds", "topology", "max-taper"} {
			if r.given(flag) {
				r.check(flag, errors.New("it is for --suite sweep"))
			}
		}
		return
	}
	if settings.Repeat > 1 || len(settings.Libraries) > 1 || len(settings.Providers) > 1 || settings.AllProviders || r.given("step") {
		r.refuse("a sweep chooses its own steps, so it takes no --repeat, --step, second --libfabric or second provider")
	}
	cfg := &sweep.Config{
		Rules: sweep.Rules, Auto: r.String("rounds") == "auto", Topology: r.switches(), MaxTaper: r.taper(),
		MinBandwidth: float64(r.size("min-bandwidth")), MaxLatency: r.limit("max-latency", 0),
		Duration: r.limit("duration", 0), Bytes: r.size("bytes"), StallTimeout: settings.StallTimeout,
	}
	if !cfg.Auto {
		cfg.Rounds = r.count("rounds", 1, machine.MaxUnits)
	}
	settings.Sweep = cfg
}

func (r *reader) switches() []topology.Leaf {
	if !r.given("topology") {
		return nil
	}
	leaves, err := topology.Load(r.String("topology"))
	r.check("topology", err)
	return leaves
}

// taper takes "2" or "2:1".
func (r *reader) taper() float64 {
	if !r.given("max-taper") {
		return 0
	}
	taper, err := strconv.ParseFloat(strings.TrimSuffix(r.String("max-taper"), ":1"), 64)
	if valid := taper >= 1 && taper <= sweep.MaxNodes; err != nil || !valid {
		r.check("max-taper", fmt.Errorf("%q is not a ratio from 1 to %d; write it like 2, 1.5 or 4:1", r.String("max-taper"), sweep.MaxNodes))
	}
	return taper
}
