package sweep

import (
	"testing"
	"time"
)

func TestBlame(t *testing.T) {
	two := []string{"a", "b"}
	latency := func(t Test, _ int) bool { return t.Latency }
	once := func(t Test, _ int) bool { return t.Try == 0 }
	late := func(_ Test, round int) bool { return round >= 7 }
	all := func(e effect) fault { return where(e, func(Test) bool { return true }) }
	for name, c := range map[string]struct {
		cluster
		want []string
	}{
		"healthy":             {cluster{nodes: 8}, nil},
		"healthy, very noisy": {cluster{nodes: 8, hiccups: 0.35}, nil},
		"healthy pair":        {cluster{nodes: 2}, nil},
		"one node":            {cluster{nodes: 1}, nil},
		"slow node":           {cluster{nodes: 8, faults: []fault{badNode(2, 0.5)}}, []string{"node n2 slow"}},
		"slow sender":         {cluster{nodes: 9, faults: []fault{badSender(2, 0.5)}}, []string{"node n2 slow"}},
		"slow node of three":  {cluster{nodes: 3, faults: []fault{badNode(1, 0.5)}}, []string{"node n1 slow"}},
		"slow link of three":  {cluster{nodes: 3, faults: []fault{badOneWay(1, 0, 0.5)}}, []string{"link n1>n0 slow"}},
		"laggard":             {cluster{nodes: 8, faults: []fault{badNode(2, 0.2).only(latency)}}, []string{"node n2 slow"}},
		"lagging link":        {cluster{nodes: 8, faults: []fault{badLink(2, 4, 0.2).only(latency)}}, []string{"link n2,n4 slow"}},
		"a node at 88%":       {cluster{nodes: 8, noise: 0.01, faults: []fault{badNode(2, 0.88)}}, []string{"node n2 slow"}},
		"five nodes of eight": {cluster{nodes: 8, faults: []fault{where(0.5, func(t Test) bool { return !t.Latency && max(t.Client, t.Server) > 2 })}},
			[]string{"node n3 slow", "node n4 slow", "node n5 slow", "node n6 slow", "node n7 slow"}},
		"lossy node":         {cluster{nodes: 8, misses: 0.3, faults: []fault{badNode(2, loses)}}, []string{"node n2 lossy"}},
		"lossy link":         {cluster{nodes: 8, faults: []fault{badLink(2, 5, loses).only(latency)}}, []string{"link n2,n5 lossy"}},
		"fails, then passes": {cluster{nodes: 8, faults: []fault{badSender(2, dead).only(once)}}, []string{"node n2 lossy"}},
		"every round trip slows after the rounds": {cluster{nodes: 8, faults: []fault{
			badOneWay(0, 1, 0.5).only(once), where(0.05, func(t Test) bool { return t.Latency && (t.Try > 0 || t.Client+t.Server == 1) })}}, nil},
		"dead node":        {cluster{nodes: 8, faults: []fault{badNode(7, dead)}}, []string{"node n7 down"}},
		"corrupting node":  {cluster{nodes: 8, faults: []fault{badSender(0, corrupts)}}, []string{"node n0 corrupt"}},
		"slow one way":     {cluster{nodes: 8, faults: []fault{badOneWay(5, 2, 0.5)}}, []string{"link n5>n2 slow"}},
		"dead link":        {cluster{nodes: 8, faults: []fault{badLink(1, 6, dead)}}, []string{"link n1,n6 down"}},
		"corrupting link":  {cluster{nodes: 8, faults: []fault{badOneWay(1, 6, corrupts)}}, []string{"link n1>n6 corrupt"}},
		"corruption, once": {cluster{nodes: 8, faults: []fault{badOneWay(1, 6, corrupts).only(once)}}, []string{"link n1>n6 corrupt?"}},
		"failure, once":    {cluster{nodes: 8, faults: []fault{badLink(1, 6, dead).only(once)}}, nil},
		"slow only under load": {cluster{nodes: 8, faults: []fault{
			badNode(3, 0.5).only(func(t Test, _ int) bool { return t.Purpose == first || t.Purpose == again })}}, nil},
		"dies in the last round":  {cluster{nodes: 8, faults: []fault{badNode(3, dead).only(late)}}, []string{"node n3 down"}},
		"slows in the last round": {cluster{nodes: 8, faults: []fault{badNode(3, 0.5).only(late)}}, []string{"node n3 slow"}},
		"node and link": {cluster{nodes: 8, faults: []fault{badNode(2, 0.5), badLink(4, 5, dead)}},
			[]string{"node n2 slow", "link n4,n5 down"}},
		"two links at one node": {cluster{nodes: 8, faults: []fault{badOneWay(2, 3, 0.5), badOneWay(2, 6, 0.5)}},
			[]string{"link n2>n3 slow", "link n2>n6 slow"}},
		"three nodes of eight": {cluster{nodes: 8, faults: []fault{badNode(0, 0.5), badNode(1, 0.4), badNode(5, dead)}},
			[]string{"node n0 slow", "node n1 slow", "node n5 down"}},
		"corrupts with a few partners": {cluster{nodes: 24, faults: []fault{
			badSender(1, corrupts).only(func(t Test, _ int) bool { return t.Server%5 == 0 && t.Try == 0 })}}, []string{"node n1 corrupt"}},
		"slow, and corrupt once": {cluster{nodes: 8, faults: []fault{badNode(2, 0.5), badOneWay(2, 4, corrupts).only(once)}},
			[]string{"node n2 corrupt"}},
		"one device of two": {cluster{nodes: 8, rails: two, faults: []fault{badNode(4, 0.5).onRail(1)}}, []string{"device n4 b slow"}},
		"both devices":      {cluster{nodes: 8, rails: two, faults: []fault{badNode(4, 0.5)}}, []string{"node n4 slow"}},
		"link on one device": {cluster{nodes: 8, rails: two, faults: []fault{badLink(0, 4, dead).onRail(0)}},
			[]string{"link n0,n4 a down"}},
		"a slower network":   {cluster{nodes: 8, rails: two, faults: []fault{all(0.1).onRail(1)}}, nil},
		"two nodes, dead":    {cluster{nodes: 2, faults: []fault{badNode(0, dead)}}, []string{"link n0,n1 down?"}},
		"two nodes, one way": {cluster{nodes: 2, faults: []fault{badSender(0, 0.5)}}, []string{"link n0,n1 slow?"}},
		"all dead":           {cluster{nodes: 4, faults: []fault{all(dead)}}, []string{"link n0,n1,n2,n3 down?"}},
		"below the floor":    {cluster{nodes: 4, cfg: Config{MinBandwidth: 2e10}}, []string{"link n0,n1,n2,n3 slow?"}},
		"above the ceiling":  {cluster{nodes: 4, cfg: Config{MaxLatency: time.Microsecond}}, []string{"link n0,n1,n2,n3 slow?"}},
		"a low floor hides nothing": {cluster{nodes: 8, cfg: Config{MinBandwidth: 1e6}, faults: []fault{badNode(2, 0.5)}},
			[]string{"node n2 slow"}},
		"one round": {cluster{nodes: 9, cfg: Config{Rounds: 1}, faults: []fault{badNode(2, 0.5), badNode(3, dead)}},
			[]string{"node n2 slow", "node n3 down"}},
	} {
		t.Run(name, func(t *testing.T) {
			if c.nodes >= 8 {
				c.hiccups = max(c.hiccups, 0.03)
			}
			for seed := range uint64(seeds) {
				c.sweep(t, seed).expect(t, seed, c.want...)
			}
		})
	}
}

const seeds = 10
