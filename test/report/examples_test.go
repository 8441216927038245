//go:build slow

package report

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"fabt/test/lab"
)

func readExample[T any](t *testing.T, name string) (example T) {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(lab.Root(), "batch", name))
	if err == nil {
		err = yaml.Unmarshal(data, &example)
	}
	if err != nil {
		t.Fatal(err)
	}
	return example
}

// runJob runs a job's scripts on one step: without a baseline, to take one, and to compare with it.
// No CI service takes part, and the directory stands in for the repository.
func runJob(t *testing.T, variables map[string]string, scripts []string) *desk {
	t.Helper()
	d := newDesk(t)
	command := []string{"env", "PATH=" + bin() + ":" + os.Getenv("PATH"), "GITHUB_STEP_SUMMARY=summary"}
	for name, value := range variables {
		command = append(command, name+"="+value)
	}
	command = append(command, "FABTSUITE_IFACE=lo", "FABTSUITE_ONLY=rate/write/8B", "FABTSUITE_REPEAT=1")
	job := func(status int, newBaseline string) (stderr string) {
		_, stderr = d.run(status, append(command, "NEW_BASELINE="+newBaseline, "bash", "-e", "-c", strings.Join(scripts, "\n"))...)
		return stderr
	}
	baseline := variables["FABTSUITE_BASELINE"]
	d.want(job(2, ""), baseline, "no such file")
	job(0, "true")
	d.run(0, "install", "-D", "report/fabt.json", baseline)
	job(0, "")
	if d.document("report/fabt.json").Comparison == nil {
		t.Error("the job made no comparison")
	}
	return d
}

func TestGitHubExample(t *testing.T) {
	workflow := readExample[struct {
		Env  map[string]string
		Jobs map[string]struct{ Steps []struct{ Name, Run string } }
	}](t, "github-actions.yml")
	var scripts []string
	for _, step := range workflow.Jobs["fabt"].Steps {
		if step.Name == "Run the suite" {
			scripts = append(scripts, step.Run)
		}
	}
	d := runJob(t, workflow.Env, scripts)
	summary, _ := d.run(0, "cat", "summary")
	d.want(summary, "## PASS", "### Comparison")
	needs(t, "actionlint")
	d.run(0, "actionlint", filepath.Join(lab.Root(), "batch/github-actions.yml"))
}

func TestGitLabExample(t *testing.T) {
	job := readExample[map[string]struct {
		Variables map[string]string
		Script    []string
	}](t, "gitlab-ci.yml")["fabt"]
	runJob(t, job.Variables, job.Script)
}
