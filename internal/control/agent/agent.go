// Package agent owns one node's part in a run: it takes the coordinator's orders,
// and starts, signals, watches and reaps fabtget and fabtput. It judges nothing
// beyond how each process ended.
package agent

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"fabt/internal/control/protocol"
	"fabt/internal/control/rendezvous"
	"fabt/internal/control/suspend"
	"fabt/internal/result"
	"fabt/internal/work"
)

// Starter is the node as an agent sees it. Programs is the real one.
type Starter interface {
	Survey(ctx context.Context, request protocol.SurveyRequest) result.Survey
	// Run runs one process to its end, which ctx hastens. It calls update
	// as the process gets on.
	Run(ctx context.Context, params protocol.Params, controls Controls, update func(protocol.TaskStatus)) protocol.TaskResult
	// Close ends the processes that wait for another task.
	Close()
}

// Controls carry the orders for a process that has started. Each yields at most once.
type Controls struct {
	Release   <-chan struct{}
	Interrupt <-chan protocol.Interrupt
}

// Config describes an agent.
type Config struct {
	Hello   protocol.Hello
	Starter Starter
	// JoinTimeout bounds the wait for a coordinator that has a place for it.
	JoinTimeout time.Duration
	// Cancel yields a reason when the operator wants the run cancelled.
	Cancel <-chan string
	// Suspending yields true before the process is stopped, and false after.
	Suspending <-chan bool
	// Waiting, if set, is told why the coordinator has no place for the agent yet.
	Waiting func(reason string)
}

// ErrNotJoined marks the errors of an agent that never took part in a run.
var ErrNotJoined = errors.New("could not join a run")

// logBudget bounds the logs in one message, with room for their encoding.
const logBudget = rendezvous.MaxMessage / 2

type job struct {
	status                protocol.TaskStatus
	stop                  context.CancelFunc
	release               chan struct{}
	interrupt             chan protocol.Interrupt
	released, interrupted bool
	// streams means that the coordinator waits for its data to flow, to signal it.
	streams bool
	// dropped means that the coordinator has no more use for it.
	dropped bool
}

type jobUpdate struct {
	job    *job
	status protocol.TaskStatus
}

type agent struct {
	Config
	link    rendezvous.Link
	status  protocol.Status
	orders  protocol.Orders
	heard   time.Time
	pauses  int
	joined  bool
	former  map[string]bool
	jobs    map[*job]bool
	updates chan jobUpdate
	// surveys brings the answer for the present coordinator.
	surveys chan result.Survey
	// background ends the surveys, and probing counts those still running.
	background context.Context
	probing    []chan struct{}
}

// Serve works for a coordinator until it is dismissed, the coordinator is gone or
// ctx ends. No process that it started outlives it.
func Serve(ctx context.Context, link rendezvous.Link, config Config) (protocol.Final, error) {
	background, cancel := context.WithCancel(ctx)
	a := &agent{
		Config: config, link: link, heard: suspend.Now(), background: background,
		status: protocol.Status{Version: protocol.Version, Hello: config.Hello},
		former: map[string]bool{}, jobs: map[*job]bool{}, updates: make(chan jobUpdate),
	}
	final, err := a.loop(ctx)
	cancel()
	for a.obey(nil); len(a.jobs) > 0; {
		a.note(<-a.updates)
	}
	a.Starter.Close()
	for _, done := range a.probing {
		<-done
	}
	a.status.Gone = true
	a.send()
	_ = link.Close() // the coordinator does not depend on the farewell
	if err != nil && !a.joined {
		err = fmt.Errorf("%w: %w", ErrNotJoined, err)
	}
	return final, err
}

func (a *agent) loop(ctx context.Context) (protocol.Final, error) {
	joinBy := suspend.Now().Add(a.JoinTimeout)
	heartbeat := time.NewTimer(0)
	defer heartbeat.Stop()
	for {
		news := true
		select {
		case <-ctx.Done():
			return protocol.Final{}, context.Cause(ctx)
		case reason := <-a.Cancel:
			a.status.Cancel = reason
			if !a.joined {
				return protocol.Final{Exit: 1, Message: reason}, nil
			}
		case data, open := <-a.link.Messages():
			if !open {
				return protocol.Final{}, a.link.Err()
			}
			news = a.receive(data)
			if a.orders.Final != nil {
				return *a.orders.Final, nil
			}
		case a.status.Suspended = <-a.Suspending:
		case update := <-a.updates:
			news = a.note(update)
		case survey := <-a.surveys:
			a.status.Survey = &survey
		case <-heartbeat.C:
			if err := a.checkPatience(joinBy); err != nil {
				return protocol.Final{}, err
			}
		}
		if news {
			a.send()
			heartbeat.Reset(a.heartbeat())
		}
	}
}

func (a *agent) heartbeat() time.Duration {
	if a.orders.Patience == 0 {
		return 200 * time.Millisecond
	}
	return protocol.Heartbeat(a.orders.Patience)
}

// checkPatience gives up on a coordinator. The one in its own process cannot go
// away, though the two may be suspended together.
func (a *agent) checkPatience(joinBy time.Time) error {
	why := ""
	if err := a.link.Err(); err != nil {
		why = ": " + err.Error()
	}
	patience := a.orders.Patience
	if a.orders.Suspended {
		patience = protocol.SuspendedPatience
	}
	// The nodes of a job are not stopped and continued at one instant.
	if pauses := suspend.Pauses(); pauses != a.pauses {
		a.pauses, a.heard = pauses, suspend.Now()
	}
	switch {
	case a.Hello.Serves:
	case a.joined && suspend.Now().Sub(a.heard) > patience:
		return fmt.Errorf("the coordinator is gone: nothing was heard from it for %v%s", patience, why)
	case !a.joined && suspend.Now().After(joinBy) && a.orders.Standby != "":
		return fmt.Errorf("the server had no place for this client within %v: %s", a.JoinTimeout, a.orders.Standby)
	case !a.joined && suspend.Now().After(joinBy):
		return fmt.Errorf("no server answered within %v%s", a.JoinTimeout, why)
	}
	return nil
}

// receive acts on orders, and reports whether the coordinator needs an answer.
func (a *agent) receive(data []byte) bool {
	orders, err := protocol.Decode[protocol.Orders](data)
	if err != nil || a.former[orders.Coordinator] {
		return false
	}
	if orders.Coordinator != a.orders.Coordinator {
		a.former[a.orders.Coordinator] = true
		a.status.Survey, a.surveys, a.joined = nil, nil, false
		a.obey(nil)
	} else if orders.Seq <= a.orders.Seq {
		return false
	}
	if orders.Version != protocol.Version {
		orders.Survey, orders.Tasks = nil, nil // the coordinator will name the mismatch
	}
	fresh := orders.Coordinator != a.orders.Coordinator
	if orders.Standby != "" && orders.Standby != a.orders.Standby && a.Waiting != nil {
		a.Waiting(orders.Standby)
	}
	a.orders, a.heard = orders, suspend.Now()
	a.joined = a.joined || orders.Standby == ""
	a.status.Coordinator, a.status.Seen = orders.Coordinator, orders.Seq
	if orders.Survey == nil {
		a.status.Survey = nil
	} else if a.surveys == nil {
		a.survey(*orders.Survey)
	}
	a.obey(orders.Tasks)
	return fresh
}

func (a *agent) survey(request protocol.SurveyRequest) {
	surveys, done := make(chan result.Survey, 1), make(chan struct{})
	a.surveys, a.probing = surveys, append(a.probing, done)
	go func() {
		defer close(done)
		surveys <- a.Starter.Survey(a.background, request)
	}()
}

// obey brings the processes into line with the tasks.
func (a *agent) obey(tasks []protocol.Task) {
	held := map[string]*job{}
	for j := range a.jobs {
		if !j.dropped && slices.ContainsFunc(tasks, func(t protocol.Task) bool { return t.ID == j.status.ID }) {
			held[j.status.ID] = j
			continue
		}
		j.stop()
		j.dropped = true
		if j.status.Result != nil {
			delete(a.jobs, j)
		}
	}
	for _, task := range tasks {
		j := held[task.ID]
		if j == nil {
			j = a.start(task)
		}
		if task.Release && !j.released {
			j.released = true
			close(j.release)
		}
		if task.Interrupt != nil && !j.interrupted {
			j.interrupted = true
			j.interrupt <- *task.Interrupt
		}
		if task.Stop {
			j.stop()
		}
	}
}

func (a *agent) start(task protocol.Task) *job {
	ctx, stop := context.WithCancel(context.Background())
	j := &job{status: protocol.TaskStatus{ID: task.ID}, stop: stop, release: make(chan struct{}), interrupt: make(chan protocol.Interrupt, 1)}
	a.jobs[j], j.streams = true, task.Params.Role.Spec.Modes.Has(work.Cancel)
	go func() {
		var latest protocol.TaskStatus
		pauses := suspend.Pauses()
		result := a.Starter.Run(ctx, task.Params, Controls{j.release, j.interrupt}, func(status protocol.TaskStatus) {
			latest = status
			a.updates <- jobUpdate{j, status}
		})
		result.Paused = suspend.Pauses() != pauses
		latest.Result = &result
		a.updates <- jobUpdate{j, latest}
	}()
	return j
}

// note takes in a process's progress, and reports whether that cannot wait for
// the next heartbeat.
func (a *agent) note(update jobUpdate) bool {
	j, now := update.job, update.status
	before := j.status
	now.ID = before.ID
	j.status = now
	if now.Result != nil {
		now.Result.Log = shorten(now.Result.Log, logBudget/len(a.jobs))
		if j.dropped {
			delete(a.jobs, j)
		}
		return true
	}
	// The local agent's messages cost nothing, and keep the live rate fresh.
	return a.Hello.Serves || now.Address != before.Address || now.Ready != before.Ready || now.Interrupted != before.Interrupted ||
		j.streams && now.Flowing != before.Flowing
}

func (a *agent) send() {
	a.status.Seq++
	a.status.Tasks = a.status.Tasks[:0]
	for j := range a.jobs {
		if !j.dropped {
			a.status.Tasks = append(a.status.Tasks, j.status)
		}
	}
	// Only a number that is not finite could fail here, and those came from JSON.
	if data, err := protocol.Encode(&a.status); err == nil {
		a.link.Send(data)
	}
}
