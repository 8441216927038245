package lifecycle

import "time"

// Starvation measures how much of a locked thread's time goes in waiting for a processor.
type Starvation struct{ queued, elapsed time.Duration }

// During runs work on the calling thread, and counts that time.
func (s *Starvation) During(work func()) {
	began, queued := time.Now(), ThreadDelay()
	work()
	s.queued, s.elapsed = s.queued+ThreadDelay()-queued, s.elapsed+time.Since(began)
}

// Share is from 0 to 1, and 0 where the kernel does not tell.
func (s *Starvation) Share() float64 {
	if s.queued <= 0 {
		return 0
	}
	return min(float64(s.queued)/float64(s.elapsed), 1)
}
