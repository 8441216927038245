package work

import (
	"cmp"
	"errors"
	"fmt"
	"time"
)

// ServiceScenario has clients call on one server, whose endpoint they all share.
const ServiceScenario Scenario = "service"

// The bounds of a service.
const (
	MaxServiceDepth   = 64
	MaxServiceThreads = 64
)

const (
	serviceDepth    = 4
	serviceThreads  = 4
	serviceDuration = time.Second
)

func (s Spec) checkService() error {
	taken := Spec{
		Service: true, Threads: s.Threads, Returning: s.Returning, Op: s.Op, Size: s.Size, Bytes: s.Bytes, Duration: s.Duration,
		Depth: s.Depth, Sessions: s.Sessions, Modes: s.Modes & (Cancel | Cacheless | Pinned), Seed: s.Seed,
	}
	switch {
	case !s.Service && (s.Threads > 0 || s.Returning):
		return errors.New("only a service takes threads or returning")
	case !s.Service:
	case s != taken:
		return errors.New("a service takes an op, size, depth and bytes or duration, and the modes cacheless and pinned, but no other workload")
	case s.Op != "" && s.Op != Write && s.Op != Read:
		return errors.New("a service moves its bulk data by write or read")
	case s.Op != "" && s.Size == 0:
		return errors.New("a service's op needs a size: without one, its requests have no bulk data")
	case s.Depth > MaxServiceDepth:
		return fmt.Errorf("a service's depth is at most %d", MaxServiceDepth)
	}
	return nil
}

// serviceDefaults leaves Op empty, which means writes and reads in turn.
func (s Spec) serviceDefaults() Spec {
	s.Depth, s.Threads = cmp.Or(s.Depth, serviceDepth), cmp.Or(s.Threads, serviceThreads)
	switch {
	case s.Bytes > 0 || s.Duration > 0:
	case s.Modes.Has(Cancel):
		s.Duration = CancelLimit
	default:
		s.Duration = serviceDuration
	}
	return s
}
