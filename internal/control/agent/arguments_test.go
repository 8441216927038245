package agent

import (
	"os"
	"strings"
	"testing"

	"fabt/internal/control/protocol"
	"fabt/internal/result"
	"fabt/internal/work"
)

// The table stands in for cxi and opx, which cannot run without their hardware.
func TestVariablesThatProvidersNeed(t *testing.T) {
	const monitor, key = "FI_MR_CACHE_MONITOR", "FI_OPX_UUID"
	for _, c := range []struct {
		name, inherited string
		modes           work.Modes
		jobKey, want    string
	}{
		{name: monitor, inherited: "userfaultfd", modes: work.Cacheless, want: "disabled"},
		{name: monitor, inherited: "userfaultfd", want: "userfaultfd"},
		{name: monitor, modes: work.Cacheless},
		{name: key, jobKey: "12ab", want: "12ab"},
		{name: key, inherited: "34cd", jobKey: "12ab", want: "34cd"},
		{name: key},
	} {
		t.Setenv(c.name, c.inherited)
		if c.inherited == "" {
			_ = os.Unsetenv(c.name) // the name is valid
		}
		env, err := new(Programs).variables(&protocol.Params{Role: work.Role{Spec: work.Spec{Modes: c.modes}}, JobKey: c.jobKey})
		got := work.FabricVariables(command(t.Context(), "fabtget", nil, env).Environ())[c.name]
		if got != c.want || err != nil {
			t.Errorf("%+v: got %q, %v", c, got, err)
		}
	}
}

// The outcomes are doubles of efa's and opx's.
func TestModesThatChangeNothingAreNoted(t *testing.T) {
	for _, c := range []struct {
		provider, libfabric string
		modes               work.Modes
		want                string
	}{
		{"efa", "2.4", work.Cacheless, "cacheless was not exercised"},
		{"opx", "2.4", work.Cacheless, "cacheless was not exercised"},
		{"cxi", "2.6", work.Cacheless | work.Wait, ""},
		{"efa", "2.10", work.Wait, "wait may not have slept"},
		{"efa", "1.22", work.Wait, ""},
	} {
		ended := protocol.TaskResult{Env: map[string]string{}, Outcome: result.Outcome{Provider: c.provider, Libfabric: c.libfabric}}
		noteChanges(&ended, &protocol.Params{Role: work.Role{Spec: work.Spec{Modes: c.modes}}})
		if got, _, _ := strings.Cut(strings.Join(ended.Outcome.Stats.Notes, ""), ":"); got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}
