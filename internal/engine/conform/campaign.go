package conform

import (
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"fabt/internal/engine/conform/fuzz"
	"fabt/internal/engine/lifecycle"
	"fabt/internal/result"
	"fabt/internal/text"
)

const (
	// shrinkingGrace is how long the last failures may shrink after the campaign's time is up.
	shrinkingGrace = 20 * time.Second
	tellEvery      = 200 * time.Millisecond
	// mostUnjudged programs in a row may fail for a reason that is not the provider's.
	mostUnjudged = 10
	// mostLanes bounds the programs that run side by side, each in processes of its own.
	mostLanes = 8
)

// laneCount has one more than there are processors, since a lane that meets a hang only waits. An adapter may have few contexts to spare.
func laneCount(software bool, peerProcessors int) int {
	if !software {
		return 1
	}
	return min(runtime.GOMAXPROCS(0)+1, peerProcessors+1, mostLanes)
}

// search gives a campaign its clock and its lanes.
type search struct {
	*supervisor
	fuzz.Campaign
	began time.Duration
	// told is when the tally was last sent.
	told atomic.Int64
	// ended is what has ended the search early.
	ended atomic.Pointer[result.Outcome]
	// unjudged counts the programs that failed through no fault of the provider, and lastUnjudged says why.
	unjudged     atomic.Int64
	lastUnjudged atomic.Pointer[result.Outcome]
}

func (s *supervisor) campaign(address string, first *executor, peerProcessors int) result.Outcome {
	c := &search{supervisor: s, Campaign: fuzz.Campaign{Seed: s.Seed, Log: s.Log}}
	for _, name := range s.Avoid {
		c.Avoid = append(c.Avoid, fuzz.Avoided(name))
	}
	first.ran = c.tell
	c.Offer = first.survey()
	if !c.Offer.CanTransfer() {
		return failure(result.Setup, "no endpoint of %s opens on both sides", first.own.Outcome.Provider)
	}
	count := laneCount(first.own.Software, peerProcessors)
	lanes := []*executor{first}
	for len(lanes) < count {
		get, _, err := join(address, s.StallTimeout, s.silenceLimit())
		if err != nil {
			return lifecycle.Outcome(err)
		}
		defer get.Close() //nolint:errcheck // the verdict does not depend on it
		x := newExecutor(s.Config, first.put.workerConfig, get)
		x.own, x.ran = first.own, first.ran
		lanes = append(lanes, x)
	}
	fmt.Fprintf(s.Log, "fuzzing with --seed %d for %v, %s at a time\n", s.Seed, s.Duration, text.Plural(count, "program"))
	c.began, c.Overdue = lifecycle.Now(), func() bool { return c.elapsed() > s.Duration+shrinkingGrace || c.ended.Load() != nil }
	c.runLanes(lanes)
	return c.verdict()
}

func (c *search) elapsed() time.Duration { return lifecycle.Now() - c.began }

func (c *search) tell() {
	now, told := lifecycle.Now(), c.told.Load()
	if now-time.Duration(told) > tellEvery && c.told.CompareAndSwap(told, int64(now)) {
		summary := c.Summary()
		c.summary.Store(summary)
		c.Tell(summary.Tally)
	}
}

func (c *search) runLanes(lanes []*executor) {
	var others sync.WaitGroup
	for _, x := range lanes[1:] {
		others.Go(func() {
			runtime.LockOSThread()
			c.runLane(x)
		})
	}
	c.runLane(lanes[0])
	done := make(chan struct{})
	go func() {
		others.Wait()
		close(done)
	}()
	for {
		select {
		case <-done:
			return
		case <-time.After(c.StallTimeout):
			lanes[0].retire(nil) // fabtget waits for the verdict on this lane, and gives up on a silent one
		}
	}
}

func (c *search) runLane(x *executor) {
	for inARow, ran := 0, false; c.ended.Load() == nil && (!ran || c.elapsed() < c.Duration); ran = true {
		unable := c.Step(x.run)
		if unable == nil {
			inARow = 0
			continue
		}
		inARow++
		if inARow >= mostUnjudged || unable.Cause == result.PeerLost || unable.Cause == result.Cancelled {
			c.ended.CompareAndSwap(nil, unable)
		}
		c.unjudged.Add(1)
		c.lastUnjudged.Store(unable)
	}
}

func (c *search) verdict() result.Outcome {
	summary := c.Summary()
	c.summary.Store(summary)
	if c.ended.Load() != nil {
		return *c.ended.Load()
	} else if summary.Passed+summary.Failed == 0 {
		return failure(result.Unsupported, "none of %s ran to its end", text.Plural(int(summary.Programs), "program"))
	}
	var unchecked []string
	last := c.lastUnjudged.Load()
	if last != nil {
		unchecked = []string{text.Plural(int(c.unjudged.Load()), "program") + ": could not be judged, the last for " + result.Because(last.Cause, last.Detail)}
	}
	if summary.Unlisted > 0 {
		unchecked = append(unchecked, text.Plural(int(summary.Unlisted), "failure")+": not listed, since there is no room for more findings")
	}
	return result.Outcome{Result: result.OK, TransferSeconds: c.elapsed().Seconds(), Stats: result.Stats{Operations: summary.Calls, Unchecked: unchecked}}
}
