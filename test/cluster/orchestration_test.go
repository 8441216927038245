//go:build cluster

package cluster

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"fabt/test/lab"
)

// standIn takes the place of fabtget and fabtput, whose start varies by more than
// is to be measured. It moves nothing, and waits long enough for polling to slow down.
// fabtget waits before its address and both wait after it, which makes standInTime.
const (
	standIn = `#!/bin/sh
[ "$1" != --probe ] || exec "$0.real" "$@"
sleep 0.2
case $0 in *get) echo '{"address":"00"}' >&3; sleep 0.2 ;; esac
echo '{"flowing":true}
{"outcome":{"result":"ok","provider":"stand-in","bytes":1,"transfer_seconds":0.2}}' >&3
`
	standInTime = 400 * time.Millisecond
)

// BenchmarkOrchestration reports what fabtrun adds to a step between two hosts: the
// messages, the journal, the logs and the starting of both processes.
func BenchmarkOrchestration(b *testing.B) {
	const steps = 20
	l := lab.Up(b, lab.Options{Nodes: 2})
	l.Env = append(l.Env, "FABTSUITE_SECRET="+secret)
	l.Must("head", "mv", l.Bin+"/fabtget", l.Bin+"/fabtget.real")
	l.Install(l.WriteFile("fabtget", standIn), l.WriteFile("fabtput", standIn))

	perStep := func(serves, joins string) time.Duration {
		client := l.Start("n2", strings.Fields("fabtrun client "+joins)...)
		server := l.Start("n1", strings.Fields(fmt.Sprint(
			"fabtrun server --dir run --only put/default --bytes 1 ", serves, " --repeat ", steps+1))...)
		begun := func(n int) time.Time {
			l.Await(fmt.Sprint("step ", n), patience, func() bool { return strings.Count(server.Stderr(), "phase put") >= n })
			return time.Now()
		}
		first := begun(1)
		took := begun(steps + 1).Sub(first)
		for _, p := range []*lab.Process{server, client} {
			if r := p.Wait(patience); r.Status != 0 {
				b.Fatal(r)
			}
		}
		return took/steps - standInTime
	}

	var dir, tcp, rounds time.Duration
	for b.Loop() {
		dir += perStep("", "--dir run")
		tcp += perStep(listen, connect)
		rounds++
	}
	b.ReportMetric(0, "ns/op")
	report := func(name string, added, target time.Duration) {
		b.ReportMetric(added.Seconds()*1000, name+"-ms/step")
		b.Logf("%s adds %v a step; the target is under %v", name, added, target)
		if added >= target {
			b.Fail()
		}
	}
	report("dir", dir/rounds, 100*time.Millisecond)
	report("tcp", tcp/rounds, 20*time.Millisecond)
}
