package fabtrun

import (
	"bufio"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	// The tests run this code in other processes, which the test cache cannot see.
	_ "fabt/internal/control/cli"
	_ "fabt/internal/engine/cli"
	"fabt/internal/result"
	"fabt/test/transfer/rig"
)

// bin holds the three programs, and planted those that can go wrong on purpose.
var bin, planted string

// quick keeps every run on loopback, and loads only the provider that it needs.
var quick = []string{"FABTSUITE_IFACE=lo", "FABTSUITE_PROVIDER=tcp", "GORACE=atexit_sleep_ms=0"}

func TestMain(m *testing.M) {
	var plainErr, plantedErr error
	bin, plainErr = rig.BuildAll("all")
	planted, plantedErr = rig.BuildAll("all-faults", "-tags=faults")
	// The tests mostly wait, for libraries to load and for timeouts.
	if err := errors.Join(plainErr, plantedErr, flag.Set("test.parallel", "4")); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(m.Run())
}

func TestScripts(t *testing.T) {
	t.Parallel()
	batch, err := filepath.Abs("../../batch")
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir: "testdata/script",
		Setup: func(env *testscript.Env) error {
			env.Vars = append(env.Vars, quick...)
			env.Setenv("PATH", bin+":"+os.Getenv("PATH"))
			env.Setenv("LD_LIBRARY_PATH", os.Getenv("LD_LIBRARY_PATH"))
			env.Setenv("BIN", bin)
			env.Setenv("PLANTED", planted)
			env.Setenv("BATCH", batch)
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			// exits STATUS COMMAND...
			"exits": func(ts *testscript.TestScript, _ bool, args []string) {
				status := 0
				if err := ts.Exec(args[1], args[2:]...); err != nil {
					_, _ = fmt.Sscanf(err.Error(), "exit status %d", &status)
				}
				if strconv.Itoa(status) != args[0] {
					ts.Fatalf("the exit status is %d, want %s", status, args[0])
				}
			},
		},
	})
}

// process is a running fabtrun.
type process struct {
	*exec.Cmd
	t      *testing.T
	stdout strings.Builder
	stderr *bufio.Scanner
	said   []string
}

func start(t *testing.T, args ...string) *process {
	t.Helper()
	p := &process{t: t, Cmd: rig.Command(t, quick, filepath.Join(bin, "fabtrun"), args...)}
	p.Stdout = &p.stdout
	stderr, err := p.StderrPipe()
	if err == nil {
		err = p.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	p.stderr = bufio.NewScanner(stderr)
	return p
}

// await reads stderr up to a line with the text.
func (p *process) await(text string) {
	p.t.Helper()
	for p.stderr.Scan() {
		if p.said = append(p.said, p.stderr.Text()); strings.Contains(p.stderr.Text(), text) {
			return
		}
	}
	p.t.Fatalf("%q never said %q, but %q", p.Args, text, p.said)
}

func (p *process) signal(sig syscall.Signal) {
	p.t.Helper()
	if err := p.Process.Signal(sig); err != nil {
		p.t.Fatal(err)
	}
}

// exits waits for the end, and returns stdout. A killed process exits -1.
func (p *process) exits(status int) string {
	p.t.Helper()
	for p.stderr.Scan() {
		p.said = append(p.said, p.stderr.Text())
	}
	if _ = p.Wait(); p.ProcessState.ExitCode() != status {
		p.t.Fatalf("%q: %v, want %d\n%s\n%s", p.Args, p.ProcessState, status, strings.Join(p.said, "\n"), p.stdout.String())
	}
	return p.stdout.String()
}

func decode[T result.Document | result.Status](t *testing.T, text string) *T {
	t.Helper()
	var value T
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		t.Fatalf("%v: %s", err, text)
	}
	return &value
}

func statusOf(t *testing.T, dir string) *result.Status {
	t.Helper()
	return decode[result.Status](t, start(t, "status", dir, "--format", "json").exits(0))
}

// results spells a document's state and steps, such as "finished ok fail/crash".
func results(doc *result.Document) string {
	words := []string{string(doc.State)}
	for _, step := range doc.Steps {
		words = append(words, strings.TrimSuffix(string(step.Result)+"/"+string(step.Cause), "/"))
	}
	return strings.Join(words, " ")
}

func (p *process) reports(status int, want string) *result.Document {
	p.t.Helper()
	doc := decode[result.Document](p.t, p.exits(status))
	if got := results(doc); got != want {
		p.t.Fatalf("%q gives %q, want %q\n%s", p.Args, got, want, p.stdout.String())
	}
	return doc
}

// eventually is for what sends no event, such as the end of another's child.
func eventually(t *testing.T, what string, done func() bool) {
	t.Helper()
	for end := time.Now().Add(time.Minute); !done(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(end) {
			t.Fatalf("waited a minute for %s", what)
		}
	}
}

// transferring waits until fabtrun has a fabtget and a fabtput, and returns their ids.
func (p *process) transferring() (get, put int) {
	p.t.Helper()
	eventually(p.t, "a transfer", func() bool {
		lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", p.Process.Pid))
		found := map[string]int{}
		for _, list := range lists {
			children, _ := os.ReadFile(list)
			for child := range strings.FieldsSeq(string(children)) {
				name, _ := os.ReadFile("/proc/" + child + "/comm")
				found[strings.TrimSpace(string(name))], _ = strconv.Atoi(child)
			}
		}
		get, put = found["fabtget"], found["fabtput"]
		return get != 0 && put != 0
	})
	return get, put
}

func gone(pid int) bool {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	return (err != nil || strings.Contains(string(stat), ") Z ")) && len(rig.SharedMemory(pid)) == 0
}

func writeSuite(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "suite.yaml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}
