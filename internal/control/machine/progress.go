package machine

import (
	"time"

	"fabt/internal/result"
)

// Progress is what a progress bar shows.
type Progress struct {
	Done, Total int
	// Step is the name of a running step, and Rate the bytes a second of all.
	Step string
	Rate float64
	// Tally is that of a running campaign.
	Tally result.Tally
	// Left is an estimate from the pace so far, or zero.
	Left time.Duration
}

// Progress counts repetitions, or a sweep's tests.
func (m *Machine) Progress() Progress {
	var p Progress
	p.Done, p.Total = m.count()
	p.Left = m.timeLeft(p.Done, p.Total, ToMillis(m.wall(m.now)))
	for _, x := range m.active {
		p.Step = x.step.Name
		for _, t := range x.tasks {
			if t.status.Tally.Runs > 0 {
				p.Tally, p.Left = t.status.Tally, max(x.step.Work().Duration-m.now.Sub(x.began), 0)
			}
			if t.peer == nil {
				p.Rate += t.status.Rate
			}
		}
	}
	return p
}

// age is how long coordinators have served the run.
func (s *State) age(now Millis) time.Duration {
	return time.Duration(s.elapsed+max(now-s.latest, 0)) * time.Millisecond
}

func (s *State) timeLeft(done, total int, now Millis) time.Duration {
	if done == 0 {
		return 0
	}
	return s.age(now) / time.Duration(done) * time.Duration(total-done)
}

func (s *State) count() (done, total int) {
	if s.sweeping != nil {
		return s.sweeping.Progress()
	}
	for _, st := range s.steps {
		for i := range st.units {
			total++
			if st.units[i].done {
				done++
			}
		}
	}
	return done, total
}
