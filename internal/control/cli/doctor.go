package cli

import (
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"os"

	"github.com/urfave/cli/v2"

	"fabt/internal/control/machine"
	"fabt/internal/control/store"
	"fabt/internal/judge/doctor"
	"fabt/internal/result"
)

// doctorCommand is a run without steps: the nodes join and describe themselves.
func doctorCommand(c *cli.Context) error {
	r := withoutArgs(c)
	format := r.format("text", "json")
	s := &session{plan: &machine.Plan{RunID: "doctor", Settings: r.fabric()}, options: r.options(machine.Options{}), name: r.nodeName()}
	if len(s.plan.Settings.Libraries) > 1 {
		r.check("libfabric", errors.New("doctor examines one library at a time"))
	}
	if len(s.plan.Settings.Providers) > 1 {
		r.check("provider", errors.New("doctor examines one provider, or without this flag all"))
	}
	if r.err != nil {
		return r.err
	}
	// Launched agents must see the directory, as they would the one of a run.
	parent := r.path("dir")
	if parent == "" && s.options.Topology.Launcher != "" && s.options.Topology.Listen == "" {
		parent = "."
	} else if parent != "" {
		if err := os.MkdirAll(parent, 0o700); err != nil {
			return err
		}
	}
	path, err := os.MkdirTemp(parent, "fabtrun-doctor-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(path) }()
	if s.dir, err = store.Create(path); err != nil {
		return err
	}
	return s.coordinate(c.Context, silence{}, func(m *machine.Machine, served error) error {
		if served == nil && m.Phase.State == result.RunCancelled {
			served = midRunError{errors.New(m.Phase.Reason)}
		}
		if served != nil {
			return served
		}
		return examine(m.Surveys(), format)
	})
}

func examine(surveys []machine.Surveyed, format string) error {
	nodes := make([]doctor.Node, len(surveys))
	for i, s := range surveys {
		s.Survey.Problem = cmp.Or(s.Survey.Problem, cmp.Or(s.Survey.Devices...))
		nodes[i] = doctor.Node{Name: s.Name, Survey: s.Survey}
	}
	findings := doctor.Examine(nodes)
	// Differences between the nodes' secrets are found first, and masked after.
	var secrets result.Secrets
	for i := range findings.Groups {
		secrets.Add(findings.Groups[i].Env)
		findings.Groups[i].Env = result.MaskEnv(findings.Groups[i].Env)
	}
	for i := range findings.Findings {
		findings.Findings[i].Text = secrets.Mask(findings.Findings[i].Text)
	}
	err := buffered(os.Stdout, func(w io.Writer) error {
		if format == "json" {
			return json.NewEncoder(w).Encode(findings)
		}
		return findings.WriteText(w)
	})
	if err == nil && !findings.Healthy() {
		return errFailed
	}
	return err
}
