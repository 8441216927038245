package result

import (
	"testing"

	"fabt/internal/work"
)

func TestWhatLimitedASample(t *testing.T) {
	for _, c := range []struct {
		client                 string
		rate, back, busy, link float64
		starved                float64
		background, noDevice   bool
		limit                  Bound
		share                  float64
	}{
		{client: "b", rate: 5e9, busy: 0.9, link: 200e9, limit: ProcessorLimit, share: 0.2},
		{client: "b", rate: 12.5e9, busy: 0.2, link: 200e9, limit: LinkLimit, share: 0.5},
		{client: "b", rate: 24e9, busy: 0.9, link: 200e9, limit: LinkLimit, share: 0.96},
		{client: "b", rate: 10e9, back: 5e9, busy: 0.9, link: 200e9, limit: ProcessorLimit, share: 0.4},
		{client: "b", rate: 30e9, busy: 0.9, link: 200e9, limit: ProcessorLimit},
		{client: "a", rate: 24e9, busy: 0.2, link: 200e9, limit: ProcessorLimit},
		{client: "a", rate: 1e7, busy: 0.02, limit: LinkLimit},
		{client: "b", rate: 1e7},
		// Workers that wait for Soft-RoCE's kernel threads, for shared memory or for a starved peer say nothing of a link.
		{client: "a", rate: 21e6, busy: 0.05, background: true, limit: ProcessorLimit},
		{client: "b", rate: 21e6, busy: 0.05, background: true},
		{client: "b", rate: 12e6, busy: 0.05, background: true, link: 100e6, limit: LinkLimit, share: 0.96},
		{client: "a", rate: 1e7, busy: 0.02, noDevice: true, limit: ProcessorLimit},
		{client: "b", rate: 1e8, busy: 0.2, starved: 0.7},
		{client: "b", rate: 1e8, busy: 0.2, starved: 1},
		{client: "b", rate: 1e7, busy: 0.03, starved: 0.7, limit: LinkLimit},
	} {
		o := Outcome{Bytes: 1, LinkBitsPerSecond: c.link, Stats: Stats{BytesPerSecond: c.rate + c.back, Busy: c.busy, Starved: c.starved, Background: c.background}}
		if !c.noDevice {
			o.Device = "eth0"
		}
		if c.back > 0 {
			o.Stats.Directions = Directions{Forward: c.rate, Reverse: c.back}
		}
		attempt := Attempt{Tasks: []Task{
			{Role: work.Role{Name: "server", Node: "a", Program: work.Get}, Outcome: o},
			{Role: work.Role{Node: c.client, Program: work.Put, Peer: "server"}, Outcome: o},
		}}
		if s := attempt.Digest().Sample; s.Limit != c.limit || s.LinkShare != c.share {
			t.Errorf("%+v: limited by %q, at a share of %v", c, s.Limit, s.LinkShare)
		}
	}
}
