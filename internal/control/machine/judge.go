package machine

import (
	"bytes"
	"cmp"
	"fmt"
	"math/rand/v2"
	"path"
	"regexp"
	"slices"

	"fabt/internal/result"
	"fabt/internal/work/suite"
)

// conclude records an execution whose tasks have all ended, and frees its nodes.
// Their next orders or heartbeat acknowledge it, which spares a message.
func (m *Machine) conclude(x *execution) {
	u := x.attempt.unit
	end, culprit := x.judge()
	if m.Terms.RandomFail && end.Result != result.Fail && m.tossesHeads(x) {
		end.Result, end.Cause, end.Detail = result.Fail, result.Injected, "FABTSUITE_RANDOM_FAIL picked this step to fail"
		end.Sample = nil
	}
	if end.Result == result.Fail {
		end.Failure = &result.Failure{Node: culprit.node.name, Program: culprit.program()}
		if log := culprit.log(); len(log) > 0 {
			end.Failure.Log, end.Failure.LogTail = m.logPath(x, culprit), tail(log)
		}
		end.Interrupted = m.ending != "" && (end.Cause == result.Cancelled || end.Detail == m.endingOutcome().Detail)
		end.Retry = x.attempt.Without == "" && m.retries(u, end)
	}
	if m.sweeping != nil && end.Sample != nil {
		end.Sample.Get, end.Sample.Put = result.Stats{}, result.Stats{}
	}
	for _, t := range x.tasks {
		if log := t.log(); len(log) > 0 && (m.sweeping == nil || end.Result != result.OK) {
			m.out.Logs = append(m.out.Logs, Log{m.logPath(x, t), log})
		}
	}
	m.record(Record{End: end})
	for _, n := range x.nodes {
		n.holds = nil
	}
	if end.Retry {
		m.backOff(u)
	}
	m.weigh(x)
	m.stirred = true
}

// tossesHeads depends only on the run's seed and the attempt.
func (m *Machine) tossesHeads(x *execution) bool {
	return rand.New(rand.NewPCG(m.Plan.Seed, uint64(x.attempt.Attempt)<<24)).IntN(2) == 0
}

// judge decides the attempt, and names the process that a failure is pinned on.
func (x *execution) judge() (*End, *task) {
	timed := x.tasks[1]
	if x.step.Side == suite.Get {
		timed = x.server()
	}
	end := &End{Attempt: x.attempt.Attempt, Result: result.OK}
	for _, t := range append([]*task{timed}, x.tasks...) {
		if t.ended() && end.Provider == "" {
			own := &t.status.Result.Outcome
			end.Provider, end.Device, end.Libfabric = own.Provider, own.Device, own.Libfabric
		}
	}
	finding, culprit := x.firstCause()
	if finding == nil {
		finding, culprit = x.audit(), timed
	}
	if finding == nil {
		end.Sample = x.sample()
		return end, timed
	}
	end.Result, end.Cause, end.Detail = finding.Result, finding.Cause, finding.Detail
	if t := x.straggler(); t != nil && culprit == x.server() && waitedInVain(end.Cause) {
		culprit = t
		end.Detail += fmt.Sprintf("; %s moved nothing, while other clients did", t)
	}
	return end, culprit
}

func waitedInVain(cause result.Cause) bool {
	return cause == result.Timeout || cause == result.Hang || cause == result.PeerLost
}

// straggler finds a client that never got going although another node's did. The
// server has then shown that it works, and must not be blamed for waiting.
func (x *execution) straggler() *task {
	clients := x.tasks[1:]
	moved := func(t *task) bool { return t.status.Flowing || t.ended() && t.status.Result.Outcome.Bytes > 0 }
	for _, t := range clients {
		if t.due && !moved(t) && slices.ContainsFunc(clients, func(o *task) bool { return o.node != t.node && moved(o) }) {
			return t
		}
	}
	return nil
}

// firstCause finds the first thing that went wrong. Messages from different nodes
// may overtake each other, so what a failure is counts for more than when it came.
func (x *execution) firstCause() (*result.Outcome, *task) {
	finding, culprit := x.verdict, x.server()
	if i := slices.IndexFunc(x.tasks, func(t *task) bool { return t.Stop }); i >= 0 {
		culprit = x.tasks[i]
	}
	for _, t := range x.ended {
		complaint := x.complaint(t)
		if complaint == nil || t.status.Result.Stopped {
			continue
		}
		// Once the coordinator has stopped a step, only corruption is news.
		if x.verdict != nil && complaint.Cause != result.Corrupt {
			continue
		}
		if finding == nil || weight(complaint) > weight(finding) {
			finding, culprit = complaint, t
		}
	}
	return finding, culprit
}

func weight(o *result.Outcome) int {
	switch {
	case o.Cause == result.Corrupt:
		return 3
	case o.Cause == result.PeerLost:
		return 0
	case o.Result == result.Skip:
		return 1
	}
	return 2
}

// complaint is what is wrong with the way a task ended, or nil.
func (x *execution) complaint(t *task) *result.Outcome {
	own := &t.status.Result.Outcome
	struck := slices.ContainsFunc(x.tasks, func(t *task) bool { return t.victim && t.Interrupt != nil })
	switch {
	case own.Cause == result.NodeLost || own.Cause == result.Corrupt:
		return own
	case t.victim && t.status.Interrupted:
		return nil
	case struck && !t.victim && (t == x.server() || x.step.Fault.HitsServer()):
		return x.survivorComplaint(t)
	case own.Result == result.Skip || own.Result == result.Fail:
		return own
	case own.Result != result.OK:
		return failure(result.Violation, "%s reported the unknown result %q", t, own.Result)
	case x.step.Streams() && !t.status.Interrupted:
		return failure(result.Cancelled, "%s ended before it was signalled", t)
	case x.step.Case == "" && own.Bytes == 0:
		return failure(result.Violation, "%s reported success, but no bytes had moved", t)
	}
	return nil
}

// survivorComplaint holds the victim's counterpart to noticing the loss, losing
// nothing else, and releasing everything.
func (x *execution) survivorComplaint(t *task) *result.Outcome {
	own, lost := &t.status.Result.Outcome, cmp.Or(x.step.Sessions, 1)
	switch {
	case own.Result == result.OK:
		return failure(result.Violation, "%s reported success although its peer was lost", t)
	case own.Cause != result.PeerLost:
		return own
	case !own.Released:
		return failure(result.Leak, "%s noticed the loss of its peer but did not release everything: %s", t, own.Detail)
	case own.Sessions.Failed != lost:
		return failure(result.PeerLost, "%s lost %d sessions where the fault took %d: %s", t, own.Sessions.Failed, lost, own.Detail)
	}
	return nil
}

// audit checks the processes' accounts against each other and against the step.
func (x *execution) audit() *result.Outcome {
	var sent int64
	server := &x.server().status.Result.Outcome
	for _, t := range x.tasks[1:] {
		if !t.ended() || t.status.Result.Stopped && !t.victim {
			return failure(result.Setup, "%s did not run to its end", t)
		}
		own := &t.status.Result.Outcome
		if sent += own.Bytes; x.step.Fault == "" && own.Provider != server.Provider {
			return failure(result.Setup, "%s used %s, but %s used %s", x.server(), server.Provider, t, own.Provider)
		}
	}
	asked := x.step.Workload.Bytes * int64(x.server().Params.Total)
	switch {
	case x.step.Streams() || x.step.Case != "" || x.step.Soak:
	case sent != server.Bytes:
		return failure(result.Corrupt, "the clients sent %d bytes, but fabtget received %d", sent, server.Bytes)
	case sent < asked:
		return failure(result.Corrupt, "%d bytes moved where %d were asked for", sent, asked)
	}
	return nil
}

func (x *execution) sample() *result.Sample {
	server := x.server().status.Result
	sample := &result.Sample{Bytes: server.Outcome.Bytes, Get: server.Outcome.Stats}
	for _, t := range x.tasks {
		own := t.status.Result
		if t != x.server() {
			addStats(&sample.Put, &own.Outcome.Stats)
		}
		if (t == x.server()) == (x.step.Side == suite.Get) {
			sample.Seconds = max(sample.Seconds, own.Seconds)
			sample.TransferSeconds = max(sample.TransferSeconds, own.Outcome.TransferSeconds)
		}
	}
	sample.BytesPerSecond, sample.OpsPerSecond, sample.Latency = sample.Put.BytesPerSecond, sample.Put.OpsPerSecond, sample.Put.Latency
	return sample
}

// addStats adds up what several clients did. Their latency is the slowest one's.
func addStats(sum, more *result.Stats) {
	sum.BytesPerSecond += more.BytesPerSecond
	sum.OpsPerSecond += more.OpsPerSecond
	sum.Operations += more.Operations
	sum.LocalSegments += more.LocalSegments
	sum.RemoteSegments += more.RemoteSegments
	sum.Registrations += more.Registrations
	sum.CPUSeconds += more.CPUSeconds
	sum.PeakMemory = max(sum.PeakMemory, more.PeakMemory)
	if more.Latency.P50 > sum.Latency.P50 {
		sum.Latency = more.Latency
	}
	for _, note := range more.Notes {
		if !slices.Contains(sum.Notes, note) {
			sum.Notes = append(sum.Notes, note)
		}
	}
}

func (t *task) log() []byte {
	if !t.ended() {
		return nil
	}
	return t.status.Result.Log
}

var unsafeInName = regexp.MustCompile(`[^\w.-]+`)

func (m *Machine) logPath(x *execution, t *task) string {
	name := fmt.Sprintf("%s%s-%s-%.64s.log", LogPrefix(x.step.id), t.ID, t.program(), unsafeInName.ReplaceAllString(t.node.name, "_"))
	return path.Join(m.Terms.LogDir, name)
}

// tail keeps the end of a log, from the start of a line.
func tail(log []byte) string {
	const most = 4096
	if len(log) > most {
		log = log[len(log)-most:]
		if _, rest, _ := bytes.Cut(log, []byte("\n")); len(rest) > 0 {
			log = rest
		}
	}
	return string(bytes.ToValidUTF8(log, []byte("\uFFFD")))
}

// LogPrefix starts the name of each of a step's logs.
func LogPrefix(step int) string { return fmt.Sprintf("step%02d-", step) }
