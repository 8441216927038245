package suite

import (
	"errors"
	"path/filepath"

	"go.yaml.in/yaml/v3"

	"fabt/internal/text"
	"fabt/internal/work"
	"fabt/internal/work/program"
)

func fuzz() []Step {
	return []Step{{Name: "fuzz/campaign", Clients: 1, Spec: work.Spec{Fuzz: true, Duration: work.FuzzDuration}}}
}

func (s *Step) checkFuzz() error {
	switch {
	case !s.Spec.Fuzz && s.Scenario == work.FuzzScenario:
		return errors.New("the scenario fuzz needs its own key: fuzz, program or statements")
	case s.Spec.Fuzz && (s.Clients > 1 || s.Processes > 1 || s.Reuse || s.Measure != ""):
		return errors.New("a campaign or a saved program has one client and processes of its own, and measures nothing")
	}
	return nil
}

// setProgram reads the file that a step names, from the suite file's folder. The step keeps its text, so other nodes need no copy.
func (r *fileReader) setProgram(step *Step, node *yaml.Node, scope map[string]value) error {
	if node == nil {
		return nil
	} else if step.Spec.Program != "" {
		return r.Errorf(node, "give program or statements, not both")
	}
	path, err := r.text(node, scope)
	if err != nil {
		return err
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(filepath.Dir(r.Name), path)
	}
	source, err := text.ReadFile(path, program.MaxBytes)
	if err != nil {
		return r.Errorf(node, "program: %v", err)
	}
	err = step.Spec.SetProgram(string(source))
	if err != nil {
		return r.Errorf(node, "program: %s: %v", path, err)
	}
	return r.expand(node, len(source))
}
