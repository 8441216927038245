// Package lab owns test clusters on one machine: hosts head, n1, n2 and so on, each
// in its own namespaces, with real Slurm and sshd, and the faults that tests give them.
// It needs root and the packages that `make lab-packages` installs. No traffic leaves the lab.
package lab

import (
	"bytes"
	"cmp"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

//go:embed cluster.sh
var script []byte

// Options describes a lab.
type Options struct {
	Nodes int
	// Adapters is how many each node has: eth0, eth1 and so on. The default is one.
	Adapters int
	// Cache is the seconds for which a host believes what it last saw of the shared
	// directory, as on NFS. Zero makes the directory coherent.
	Cache int
	Slurm bool
	SSH   bool
	// Topology is the text of Slurm's topology.conf, if it is to have one.
	Topology string
	// PBS is the prefix of an OpenPBS to run. It adds the ordinary user "user", who owns Shared.
	PBS string
}

// Lab is a running cluster. Its methods fail the test when they fail.
type Lab struct {
	// Shared is the shared directory as the hosts see it, and where commands start.
	Shared string
	// Export is the same directory as the test sees it.
	Export string
	// Bin is first on every host's PATH, and holds a copy of the built programs.
	Bin string
	// Env is added to every command's environment. It starts with the test's LD_LIBRARY_PATH.
	Env []string

	t       testing.TB
	dir     string
	started []*Process
	shaped  map[string]bool
}

// Up starts a lab, which ends with the test, even if that is killed.
func Up(t testing.TB, o Options) *Lab {
	t.Helper()
	if os.Geteuid() != 0 {
		t.Fatal("the lab needs root")
	}
	dir := t.TempDir()
	l := &Lab{
		Shared: filepath.Join(dir, "shared"), Export: filepath.Join(dir, "export"), Bin: filepath.Join(dir, "bin"),
		t: t, dir: dir, shaped: map[string]bool{},
	}
	if path := os.Getenv("LD_LIBRARY_PATH"); path != "" {
		l.Env = []string{"LD_LIBRARY_PATH=" + path}
	}
	l.check(os.WriteFile(l.script(), script, 0o600))
	l.check(os.Mkdir(l.Bin, 0o755))
	l.guard()

	flag := map[bool]string{true: "1", false: "0"}
	up := exec.Command("bash", l.script(), "up", dir)
	up.Env = []string{
		"PATH=/usr/sbin:/usr/bin:/sbin:/bin", fmt.Sprint("NODES=", o.Nodes), fmt.Sprint("ADAPTERS=", cmp.Or(o.Adapters, 1)),
		"SLURM=" + flag[o.Slurm], "SSHD=" + flag[o.SSH],
	}
	if o.Cache > 0 {
		up.Env = append(up.Env, fmt.Sprint("CACHE=", o.Cache))
	}
	if o.Topology != "" {
		l.check(os.WriteFile(filepath.Join(dir, "topology.conf"), []byte(o.Topology), 0o600))
		up.Env = append(up.Env, "EXTRA_CONF=TopologyPlugin=topology/tree")
	}
	if o.PBS != "" {
		up.Env = append(up.Env, "PBS="+o.PBS)
		l.check(errors.Join(os.Chmod(filepath.Dir(dir), 0o755), os.Chmod(dir, 0o755)))
	}
	if out, err := up.CombinedOutput(); err != nil {
		pbs, _ := os.ReadFile(filepath.Join(dir, "log", "pbs.log"))
		t.Fatalf("the lab did not come up: %v\n%s%s", err, out, pbs)
	}
	programs, _ := filepath.Glob(filepath.Join(cmp.Or(os.Getenv("FABT_BIN"), filepath.Join(Root(), "bin")), "fabt*"))
	l.Install(programs...)
	return l
}

// For returns the same lab for a subtest, which its methods then fail.
func (l *Lab) For(t testing.TB) *Lab {
	sub := *l
	sub.t, sub.started = t, nil
	t.Cleanup(sub.wakeCommands)
	return &sub
}

// Root returns the top of the repository, to a test in a folder of test/.
func Root() string {
	root, _ := filepath.Abs("../..") // go test has just entered the folder
	return root
}

// Install copies programs into Bin.
func (l *Lab) Install(programs ...string) {
	l.t.Helper()
	for _, program := range programs {
		l.Must("head", "cp", program, l.Bin)
	}
}

// guard takes the lab down when its input closes, which the end of this process also does.
func (l *Lab) guard() {
	var out bytes.Buffer
	cmd := exec.Command("bash", "-c", `read -r; exec bash "$0" down "$1"`, l.script(), l.dir)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Stderr = &out
	input, err := cmd.StdinPipe()
	l.check(err)
	l.check(cmd.Start())
	l.t.Cleanup(func() {
		l.wakeCommands() // a host cannot end while a stopped parent holds one of its processes
		_ = input.Close()
		if err := cmd.Wait(); err != nil {
			l.t.Errorf("the lab did not go down: %v\n%s", err, &out)
		}
	})
}

func (l *Lab) script() string { return filepath.Join(l.dir, "cluster.sh") }

func (l *Lab) check(err error) {
	l.t.Helper()
	if err != nil {
		l.t.Fatal(err)
	}
}

// Await polls until holds is true, for at most limit.
func (l *Lab) Await(what string, limit time.Duration, holds func() bool) {
	l.t.Helper()
	for deadline := time.Now().Add(limit); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			l.t.Fatalf("waited %v in vain for %s", limit, what)
		}
	}
}

// WriteFile writes an executable file of the shared directory, and returns its path on the hosts.
func (l *Lab) WriteFile(name, text string) string {
	l.t.Helper()
	l.Must("head", "sh", "-c", `printf %s "$1" >"$0" && chmod 700 "$0"`, name, text)
	return filepath.Join(l.Shared, name)
}

// ReadFile returns a file of the shared directory, or "" if there is none.
func (l *Lab) ReadFile(name string) string {
	text, _ := os.ReadFile(filepath.Join(l.Export, name))
	return string(text)
}

// Address returns the IP address of a host's adapter, such as "eth0".
func Address(host, adapter string) string {
	return fmt.Sprintf("10.77.%s.%d", strings.TrimPrefix(adapter, "eth"), number(host))
}

func number(host string) int {
	if n, err := strconv.Atoi(strings.TrimPrefix(host, "n")); err == nil {
		return n
	}
	return 254 // head
}
