package scenario

import (
	"cmp"
	"time"

	"fabt/internal/result"
	"fabt/internal/work"
)

const (
	trialDuration = 100 * time.Millisecond
	mostTrials    = 12
	mostSessions  = 64
	// mostBuffers bounds the windows of all of one server's sessions together.
	mostBuffers = 1 << 30
	// gain is the least rise in bandwidth that is taken for more than noise.
	gain = 1.05
)

// moves are the ways to ask for more: sessions for a processor that is the limit, and depth for a long link.
var moves = []func(*result.Trial){
	func(t *result.Trial) { t.Sessions *= 2 },
	func(t *result.Trial) { t.Depth = min(4*t.Depth, work.MaxDepth) },
}

// Search finds the sessions and depth that fill a link. It runs short trials,
// repeats a move for as long as that helps, and ends when none does.
type Search struct {
	spec work.Spec
	// Trials lists those that have ended.
	Trials []result.Trial
	// next is the trial to run, or after the last the best.
	best, next result.Trial
	// move is the one that made next, and futile counts those in a row that did not help.
	move, futile int
	done         bool
}

// NewSearch starts from a step's own sessions and depth.
func NewSearch(spec work.Spec) *Search {
	s := &Search{spec: spec}
	spec.Bytes = 0
	spec = spec.WithDefaults()
	s.next = result.Trial{Sessions: spec.Sessions, Depth: spec.Depth}
	return s
}

// Done reports whether the trials are over.
func (s *Search) Done() bool { return s.done }

// Spec is the next trial's work, and after the last the step's own. That is measured
// afresh, since the best of several trials is partly luck.
func (s *Search) Spec() work.Spec {
	spec := s.spec
	spec.Sessions, spec.Depth = s.next.Sessions, s.next.Depth
	if !s.done {
		spec.Bytes, spec.Duration = 0, min(cmp.Or(spec.Duration, trialDuration), trialDuration)
	}
	return spec
}

// Observe takes the sample of a trial whose busiest server had that many clients. An empty one stands for a refusal.
func (s *Search) Observe(sample *result.Sample, clients int) {
	tried := s.next
	tried.BytesPerSecond, tried.Limit = sample.BytesPerSecond, sample.Limit
	s.Trials = append(s.Trials, tried)
	// As much with processors to spare shows that the link was the limit after all.
	relieved := s.best.Limit == result.ProcessorLimit && tried.Limit == result.LinkLimit && tried.BytesPerSecond*gain >= s.best.BytesPerSecond
	if relieved || tried.BytesPerSecond >= s.best.BytesPerSecond*gain {
		s.best, s.futile = tried, 0
	} else {
		s.giveUpMove()
	}
	full := s.best == tried && sample.LinkShare >= result.FullLink
	for !full && s.futile < len(moves) && len(s.Trials) < mostTrials {
		s.next = s.best
		moves[s.move](&s.next)
		if s.next != s.best && s.fits(clients) {
			return
		}
		s.giveUpMove()
	}
	s.next, s.done = s.best, true
}

func (s *Search) giveUpMove() { s.move, s.futile = (s.move+1)%len(moves), s.futile+1 }

func (s *Search) fits(clients int) bool {
	streams := int64(s.next.Sessions * clients)
	if s.spec.Bidirectional {
		streams *= 2
	}
	return s.next.Sessions <= mostSessions && s.next.Sessions*clients <= work.MaxSessions &&
		streams*int64(s.next.Depth)*s.spec.Size <= mostBuffers
}
