package result

import (
	"testing"

	"fabt/internal/work"
)

func TestWhatLimitedASample(t *testing.T) {
	for _, c := range []struct {
		client                 string
		rate, back, busy, link float64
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
	} {
		o := Outcome{Bytes: 1, LinkBitsPerSecond: c.link, Stats: Stats{BytesPerSecond: c.rate + c.back, Busy: c.busy}}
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
