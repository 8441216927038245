package rig

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// PeerDir returns the folder that a variable names, or skips the test.
func PeerDir(t testing.TB, variable string) string {
	t.Helper()
	dir := os.Getenv(variable)
	if dir == "" {
		t.Skipf("%s is not set", variable)
	}
	return dir
}

// C makes a command for a program of the C fabtsuite, on the rig's provider and library.
func (r Rig) C(t testing.TB, program, flags string) *exec.Cmd {
	t.Helper()
	env := r.With("FI_PROVIDER="+r.Provider, "FI_TCP_IFACE=lo", "FI_NET_IFACE=lo").Env
	return Command(t, env, filepath.Join(PeerDir(t, "FABT_FABTSUITE_DIR"), program), strings.Fields(flags)...)
}

// CGet starts the C fabtget, and returns it with its address. It does not flush
// its output, and makes the address file in its working directory.
func (r Rig) CGet(t testing.TB, flags string) (*exec.Cmd, string) {
	t.Helper()
	cmd := r.C(t, "fabtget", flags+" -a address")
	cmd.Dir = t.TempDir()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	for deadline := time.Now().Add(20 * time.Second); time.Now().Before(deadline); time.Sleep(time.Millisecond) {
		if address, _ := os.ReadFile(filepath.Join(cmd.Dir, "address")); len(address) > 0 {
			return cmd, strings.TrimSpace(string(address))
		}
	}
	t.Fatal("the C fabtget published no address")
	return nil, ""
}
