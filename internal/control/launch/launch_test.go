package launch

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

// standIns imitate how each tool hands over arguments, input and environment, and run
// the agent here. test/cluster runs the real ones.
var standIns = map[string]string{
	"ssh": `while [ "$1" != -- ]; do shift; done
		[ "$2" != locked ] || { echo "locked: Permission denied (publickey)." >&2; exit 255; }
		exec env -i /bin/sh -c "$3"`,
	"pbs_tmrsh": `grep -qx "$1" "$PBS_NODEFILE" || exit 255; shift; exec env -i "$@" </dev/null >/dev/null 2>&1`,
	"srun":      `while [ "$1" != /bin/sh ]; do shift; done; for n in n1 n2; do SLURMD_NODENAME=$n "$@"; done`,
}

// site leaves the test with only the given tools and variables, and returns the tools' folder.
func site(t *testing.T, tools map[string]string, env ...string) string {
	for _, entry := range os.Environ() {
		name, _, _ := strings.Cut(entry, "=")
		t.Setenv(name, "")
	}
	dir := t.TempDir()
	for name, body := range tools {
		if err := os.WriteFile(filepath.Join(dir, name), []byte("#!/bin/sh\nPATH=/usr/bin:/bin\n"+body+"\n"), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	for _, entry := range append(env, "PATH="+dir) {
		name, value, _ := strings.Cut(entry, "=")
		t.Setenv(name, value)
	}
	return dir
}

func start(t *testing.T, name, hosts string, spec Spec) *Job {
	t.Helper()
	l, err := New(name, strings.Fields(hosts), nil)
	if err != nil {
		t.Fatal(err)
	}
	job, err := l.Start(spec)
	if err != nil {
		t.Fatal(err)
	}
	return job
}

// reasons waits for a job's end and returns its exits by host.
func reasons(job *Job) map[string]string {
	job.Stop(time.Minute)
	all := map[string]string{}
	for len(job.Exits()) > 0 {
		exit := <-job.Exits()
		all[exit.Host] = exit.Reason
	}
	return all
}

func TestAgentsGetTheirArgumentsSettingsAndSecret(t *testing.T) {
	const awkward = "it's a $(test) \\\\ of \"text\"!"
	for name, want := range map[string]string{
		"ssh":   "--name n2 --secret-file -|stdin=hush|variable=",
		"pbs":   "--name n2 --secret-file /run/secret|stdin=|variable=",
		"slurm": "|stdin=|variable=hush",
	} {
		t.Run(name, func(t *testing.T) {
			dir := site(t, standIns, "FI_TCP_IFACE="+awkward, "FABTSUITE_SECRET=old",
				"PBS_NODEFILE="+writeFile(t, "n2.site\n"))
			agent := `read -r line; printf %s "$0|$FI_TCP_IFACE|$*|stdin=$line|variable=$FABTSUITE_SECRET" >seen`
			exits := reasons(start(t, name, "n2", Spec{
				Program: "/bin/sh", Args: []string{"-c", agent, awkward}, Dir: dir, Secret: []byte("hush"), SecretFile: "/run/secret",
			}))
			got, _ := os.ReadFile(filepath.Join(dir, "seen"))
			want = awkward + "|" + awkward + "|" + want
			if string(got) != want {
				t.Errorf("the agent saw\n%s\nwant\n%s\nexits: %v", got, want, exits)
			}
		})
	}
}

func TestFailuresAreNamedWithTheirHost(t *testing.T) {
	site(t, standIns, "PBS_NODEFILE="+writeFile(t, "n1\nn2\n"))
	for _, name := range []string{"ssh", "pbs", "slurm"} {
		got := reasons(start(t, name, "n1 n2", Spec{Program: "/missing/fabtrun"}))
		for _, host := range []string{"n1", "n2"} {
			if !strings.Contains(got[host], "/missing/fabtrun") || !strings.Contains(got[host], "not found") {
				t.Errorf("%s on %s: %q", name, host, got[host])
			}
		}
	}
	var log bytes.Buffer
	got := reasons(start(t, "ssh", "locked", Spec{Program: "/bin/true", Log: &log}))["locked"]
	if got != "ssh ended with exit status 255: locked: Permission denied (publickey)." || !strings.HasPrefix(log.String(), "locked: ") {
		t.Errorf("got %q, and the log %q", got, &log)
	}
	got = reasons(start(t, "pbs", "n1", Spec{Program: "/bin/false"}))["n1"]
	if got != "pbs_tmrsh ended with exit status 1; see the job's output file" {
		t.Errorf("got %q", got)
	}
	got = reasons(start(t, "slurm", "n1 n2", Spec{Program: "/bin/sh", Args: []string{"-c", "kill -9 $$"}}))["n2"]
	if got != "its agent ended with signal: killed" {
		t.Errorf("got %q", got)
	}
}

func TestStopEndsALaunchThatLingers(t *testing.T) {
	site(t, map[string]string{"ssh": "exec sleep 600"})
	job := start(t, "ssh", "n1", Spec{Program: "/bin/true"})
	job.Stop(0)
	if got := (<-job.Exits()).Reason; got != "ssh ended with signal: terminated" {
		t.Errorf("got %q", got)
	}
}

func TestTheRightToolAndOptionsAreChosen(t *testing.T) {
	nodefile := "PBS_NODEFILE=" + writeFile(t, "a\na\nb\n")
	const cray = "echo Parallel Application Launch Service"
	for _, c := range []struct {
		name, env string
		tools     map[string]string
		want      string
	}{
		{"auto", "SLURM_JOB_NODELIST=n[1-2]", standIns, "srun --job-name=fabtrun --nodes=2 --ntasks=2 --ntasks-per-node=1 --nodelist=n[1-2]"},
		{"auto", nodefile, map[string]string{"pbs_tmrsh": "", "mpiexec": "echo HYDRA"}, "pbs_tmrsh a SITE /usr/bin/env"},
		{"pbs", nodefile, map[string]string{"pbs_tmrsh": "", "mpiexec": cray}, "mpiexec -n 2 --ppn 1 --hosts a,b --cpu-bind none"},
		{"pbs", nodefile, map[string]string{"mpiexec": "echo HYDRA"}, "-hosts a,b -ppn 1 -wdir / -n 2 SITE /bin/sh"},
		{"mpiexec", nodefile, map[string]string{"mpiexec": "echo Open MPI"}, "-x FABTSUITE_SECRET SITE /bin/sh"},
		{"ssh", nodefile, standIns, "ssh SITE -T"},
	} {
		t.Run(c.name, func(t *testing.T) {
			site(t, c.tools, c.env)
			l, err := New(c.name, nil, []string{"SITE"})
			if err != nil {
				t.Fatal(err)
			}
			commands, err := l.plan(l, Spec{Program: "/fabtrun", Secret: []byte("hush"), SecretFile: "/secret"}, nil)
			if err != nil {
				t.Fatal(err)
			}
			line := l.tool + " " + strings.Join(commands[0].args, " ")
			if !strings.Contains(line, c.want) || strings.Contains(line, "hush") || len(l.Hosts()) != 2 || !slices.Contains(Names[1:], l.Name()) {
				t.Errorf("%s on %v runs\n%s\nwant %q in it, and no secret", l.Name(), l.Hosts(), line, c.want)
			}
		})
	}
}

func TestTheJobsShapeDoesNotReachSrun(t *testing.T) {
	env := []string{"SLURM_JOB_ID=7", "SLURM_MEM_PER_CPU=1", "SLURM_MEM_PER_NODE=2", "SLURM_THREADS_PER_CORE=1", "SLURM_GPUS=8", "SRUN_ERROR=log"}
	commands, err := planSrun(&Launcher{hosts: []string{"n1"}}, Spec{}, env)
	if err != nil || !slices.Equal(commands[0].env, env[:1]) {
		t.Errorf("got %v, %v", commands, err)
	}
}

func TestTmrshCannotPassStandardInputOn(t *testing.T) {
	site(t, nil, "PBS_NODEFILE="+writeFile(t, "n1\n"))
	_, err := planTmrsh(&Launcher{hosts: []string{"n1"}}, Spec{Secret: []byte("hush"), SecretFile: "-"}, nil)
	if err == nil || !strings.Contains(err.Error(), "must be in a file") {
		t.Errorf("got %v", err)
	}
}

func TestNewSaysWhatIsMissing(t *testing.T) {
	site(t, nil)
	for _, c := range []struct{ name, hosts, want string }{
		{"lsf", "a", "unknown launcher"},
		{"auto", "", "--hosts"},
		{"slurm", "a", "srun"},
		{"pbs", "a", "neither pbs_tmrsh nor mpiexec"},
		{"ssh", "-v", "not a host name"},
	} {
		if _, err := New(c.name, strings.Fields(c.hosts), nil); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%v gave %v", c, err)
		}
	}
}

func TestSlurmsNameIsNotTrustedUnderMpiexec(t *testing.T) {
	for env, want := range map[string]bool{
		"SLURM_PROCID=2": true, "MPI_LOCALRANKID=0": false, "OMPI_COMM_WORLD_RANK=3": false, "PALS_RANKID=4": false,
	} {
		site(t, nil, env, "SLURMD_NODENAME=slurms-name")
		if got := NodeName(); (got == "slurms-name") != want {
			t.Errorf("with %s the name is %s", env, got)
		}
	}
}

func writeFile(t *testing.T, text string) string {
	path := filepath.Join(t.TempDir(), "hosts")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}
