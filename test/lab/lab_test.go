//go:build cluster

package lab

import (
	"testing"
	"time"
)

// reaches reports whether a connection to a host's sshd opens within a second.
func (l *Lab) reaches(from, to, adapter string) bool {
	return l.Run(from, "timeout", "1", "bash", "-c", "exec 3<>/dev/tcp/"+Address(to, adapter)+"/22").Status == 0
}

func TestFaultsTouchOnlyWhatTheyName(t *testing.T) {
	l := Up(t, Options{Nodes: 3, Adapters: 2, SSH: true})

	l.Drop("n1", "n2", "eth1")
	if l.reaches("n1", "n2", "eth1") || !l.reaches("n1", "n2", "eth0") || !l.reaches("n3", "n2", "eth1") {
		t.Error("Drop did not cut exactly one link")
	}
	l.Mend("n2")
	if !l.reaches("n1", "n2", "eth1") {
		t.Error("Mend did not restore the link")
	}

	// A megabyte at 8 Mbit/s takes a second, less the first burst.
	for name, shape := range map[string]func(){
		"n1": func() { l.Shape("n1", "eth0", 1000); l.Shape("n1", "eth0", 8) },
		"n3": func() { l.ShapeLink("n3", "n2", "eth0", 8) },
	} {
		shape()
		began := time.Now()
		l.Must(name, "sh", "-c", "head -c 1000000 /dev/zero | ssh n2 wc -c")
		if took := time.Since(began); took < 800*time.Millisecond {
			t.Errorf("%s sent a megabyte in %v", name, took)
		}
	}

	l.Kill("n3")
	if l.reaches("n2", "n3", "eth0") {
		t.Error("a killed host answers")
	}
}
