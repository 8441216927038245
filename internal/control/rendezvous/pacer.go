package rendezvous

import "time"

// pacer spaces polls: closely after news, when an answer is likely, and ever wider
// as things stay quiet.
type pacer struct {
	widest time.Duration
	news   time.Time
	last   map[string]arrival
}

type arrival struct {
	at   time.Time
	size int
}

func newPacer(widest time.Duration) *pacer {
	return &pacer{widest: widest, news: time.Now(), last: map[string]arrival{}}
}

// note records a message. One that follows a lull, and is as long as the one before,
// is taken for a heartbeat and not for news.
func (p *pacer) note(stream string, data []byte) {
	before, now := p.last[stream], time.Now()
	if len(data) != before.size || now.Sub(before.at) < 500*time.Millisecond {
		p.news = now
	}
	p.last[stream] = arrival{now, len(data)}
}

// wait pauses after a poll that began at the given time, unless woken or done.
// A slow poll lengthens the pause, which spares a loaded file server.
func (p *pacer) wait(began time.Time, wake signal, done <-chan struct{}) {
	pause := min(max(time.Since(p.news)/4, time.Millisecond), p.widest)
	pause = max(pause, min(time.Since(began), 5*p.widest))
	select {
	case <-time.After(pause):
	case <-wake:
	case <-done:
	}
}
