package upstream

import (
	"fmt"
	"time"
)

// breaker makes calls fail fast after a run of failures.
type breaker struct {
	failures    int
	lastFailure *Failure
	pausedUntil time.Time
}

func (s *Server) countFailure(failure *Failure) {
	s.lastFailure = failure
	switch {
	case failure.RetryAfter > 0:
		s.pausedUntil = time.Now().Add(failure.RetryAfter)
	case failure.Kind != Auth: // a login fixes that at any moment
		if s.failures++; s.FailureThreshold > 0 && s.failures >= s.FailureThreshold {
			s.pausedUntil = time.Now().Add(s.Cooldown)
		}
	}
}

// refusal says why the server must be left alone just now, or is nil.
func (s *Server) refusal() *Failure {
	if s.ended {
		return &Failure{Kind: Exited, Cause: "the proxy is shutting down", Next: "Reconnect the server in the host."}
	}
	if s.lastFailure == nil {
		return nil
	}
	left := time.Until(s.pausedUntil)
	if left <= 0 {
		return nil
	}
	last := s.lastFailure
	cause := fmt.Sprintf("it failed %d times in a row, last because %s", s.failures, last.Cause)
	if last.RetryAfter > 0 {
		cause = last.Cause
	}
	next := fmt.Sprintf("Calls fail fast during this cooldown; try again in %v.", (left + time.Second - 1).Truncate(time.Second))
	return &Failure{Kind: Paused, Cause: cause, Next: next, Stderr: last.Stderr}
}
