//go:build bench

package sweep

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"fabt/internal/control/agent"
	"fabt/internal/control/coordinator"
	"fabt/internal/control/protocol"
	"fabt/internal/control/rendezvous"
	"fabt/internal/result"
	"fabt/internal/text/version"
	"fabt/internal/work"
)

// The simulated cluster's faults: a node, and a link in one direction, at half speed.
const slowNode, slowSender, slowReceiver = "n0007", "n0003", "n0012"

// The stand-in's variables: the file for the coordinator's usage, and whether transfers take time.
const usageVariable, pacedVariable = "FABT_BENCH_USAGE", "FABT_BENCH_PACED"

// TestMain lets this program stand in for mpiexec. It then holds every agent of the
// launch: real agents with real connections, whose transfers are simulated.
func TestMain(m *testing.M) {
	if filepath.Base(os.Args[0]) != "mpiexec" {
		os.Exit(m.Run())
	}
	if err := holdAgents(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func argument(flag string) string {
	if i := slices.Index(os.Args, flag); i >= 0 && i+1 < len(os.Args) {
		return os.Args[i+1]
	}
	return ""
}

func holdAgents() error {
	address := argument("--connect")
	if !strings.HasPrefix(address, "127.0.0.1:") {
		return fmt.Errorf("this stand-in launches only on loopback, not to %q", address)
	}
	secret, err := coordinator.GivenSecret("")
	if err != nil {
		return err
	}
	names, calls := strings.Split(argument("-hosts"), ","), map[string]chan struct{}{}
	for _, name := range names {
		calls[name] = make(chan struct{}, 2)
	}
	var agents errgroup.Group
	for i, name := range names {
		agents.Go(func() error {
			_, err := agent.Serve(context.Background(), &watchedLink{rendezvous.DialTCP(address, secret), i == 0}, agent.Config{
				Hello:   protocol.Hello{Name: name, Fabt: version.Number(), Launch: argument("--launch")},
				Starter: simulated{name, os.Getenv(pacedVariable) == "true", calls}, JoinTimeout: time.Minute,
			})
			return err
		})
	}
	return agents.Wait()
}

// watchedLink notes the coordinator's usage when an agent is dismissed. The reports
// have been written by then, and the coordinator waits for the agent's last message.
type watchedLink struct {
	rendezvous.Link
	watches bool
}

func (l *watchedLink) Send(data []byte) {
	var status protocol.Status
	if l.watches && json.Unmarshal(data, &status) == nil && status.Gone {
		text, _ := json.Marshal(usageOf(os.Getppid()))
		_ = os.WriteFile(os.Getenv(usageVariable), text, 0o600) // the benchmark fails without it
	}
	l.Link.Send(data)
}

// simulated is a node whose transfers move nothing. Paced ones take the time that
// was asked for, and the others none.
type simulated struct {
	name  string
	paced bool
	// calls carries, to each node's fabtget, the news that data flows and then that it has ended.
	calls map[string]chan struct{}
}

// log is as long as the log of a real transfer.
var log = bytes.Repeat([]byte("simulated\n"), 25)

func (simulated) Close() {}

func (simulated) Survey(context.Context, protocol.SurveyRequest) result.Survey {
	return result.Survey{Probes: []result.Probe{{
		Version: version.Number(), Libfabric: "simulated", Offers: []result.Offer{{Provider: "simulated", Device: "simulated", Software: true}},
	}}}
}

// Run makes the updates that fabtget and fabtput would.
func (n simulated) Run(ctx context.Context, p protocol.Params, _ agent.Controls, update func(protocol.TaskStatus)) protocol.TaskResult {
	o := result.Outcome{
		Result: result.OK, Provider: "simulated", Device: "simulated", Libfabric: "simulated", Library: "/usr/lib64/simulated.so.1",
		Bytes: 5e9, TransferSeconds: 0.25, Released: true, Sessions: result.Sessions{Completed: 1},
		Stats: result.Stats{BytesPerSecond: 2e10, OpsPerSecond: 3e5, Registrations: 1, CPUSeconds: 0.26, PeakMemory: 3e7},
	}
	if p.Role.Program == work.Get {
		for _, status := range []protocol.TaskStatus{{Address: n.name}, {Address: n.name, Flowing: true}} {
			update(status)
			select {
			case <-n.calls[n.name]:
			case <-ctx.Done():
				return protocol.TaskResult{Stopped: true}
			}
		}
		return protocol.TaskResult{Outcome: o, Seconds: 0.3, Log: log}
	}
	n.calls[p.Address] <- struct{}{}
	update(protocol.TaskStatus{Flowing: true})
	if n.paced {
		time.Sleep(p.Role.Spec.Duration)
	}
	n.calls[p.Address] <- struct{}{}
	share := math.Exp(0.03 * rand.NormFloat64())
	if p.Role.Spec.Latency {
		o.Stats.Latency = result.Latency{RoundTrips: 30000, P50: 3e-6 / share, P99: 5e-6, P999: 9e-6}
	} else if n.name == slowNode || p.Address == slowNode || n.name == slowSender && p.Address == slowReceiver {
		share /= 2
	}
	o.Stats.BytesPerSecond *= share
	return protocol.TaskResult{Outcome: o, Seconds: 0.3, Log: log}
}
