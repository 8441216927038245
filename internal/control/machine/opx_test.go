package machine

import (
	"regexp"
	"strings"
	"testing"

	"fabt/internal/control/protocol"
	"fabt/internal/result"
)

// The nodes are doubles that offer opx, which cannot run without its hardware.
func TestARunOnOpx(t *testing.T) {
	settings := steps("a", "b")
	settings.Providers = []string{"opx"}
	w := newWorld(t, 1, 2, settings)
	w.survey = func(string) result.Survey { return offering("opx") }
	keys := map[string]bool{}
	w.ending = func(node string, params *protocol.Params) (result.Outcome, int) {
		keys[params.JobKey] = true
		return passing(node, params)
	}
	w.finish()
	for key := range keys {
		if !regexp.MustCompile(`^[0-9a-f]{32}$`).MatchString(key) {
			t.Errorf("opx would ignore the key %q", key)
		}
	}
	if len(keys) != 1 {
		t.Errorf("the processes have the keys %v", keys)
	}
	v := vetting{single: true}
	v.warnOfShortcut(&Provider{Name: "opx", Rails: []string{"hfi1_0"}}, result.Offer{Provider: "opx", Device: "hfi1_0"})
	expectText(t, strings.Join(v.warnings, "\n"), "opx uses shared memory")
}
