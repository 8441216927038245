package rig

import (
	"bufio"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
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

// CGet starts the C fabtget, and returns it with its address.
func (r Rig) CGet(t testing.TB, flags string) (*exec.Cmd, string) {
	t.Helper()
	cmd := r.C(t, "fabtget", flags)
	out, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	address, err := bufio.NewReader(out).ReadString('\n')
	if err != nil {
		t.Fatal("the C fabtget printed no address: ", err)
	}
	return cmd, strings.TrimSpace(address)
}
