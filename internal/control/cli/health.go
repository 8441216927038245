package cli

import (
	"errors"

	"fabt/internal/control/machine"
	"fabt/internal/work/suite"
)

// health gives the health checks their floors, and every adapter unless some are named.
func (r *reader) health(settings *machine.Settings) {
	if settings.ChecksHealth() {
		suite.SetFloors(settings.Steps, r.size("min-bandwidth"), r.limit("max-latency", 0))
		settings.Ifaces.All = settings.Ifaces.All || len(r.list("iface")) == 0
		return
	}
	for _, flag := range []string{"min-bandwidth", "max-latency"} {
		if r.given(flag) && r.String("suite") != suite.Sweep {
			r.check(flag, errors.New("it is for --suite sweep or health"))
		}
	}
}

// retries reads the flag, which replaces the steps' own even when it is 0.
func (r *reader) retries(steps []suite.Step) int {
	if r.given("retries") {
		for i := range steps {
			steps[i].Retries = 0
		}
	}
	return r.count("retries", 0, 100)
}
