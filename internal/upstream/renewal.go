package upstream

import (
	"slices"
	"time"

	"mcpgate/internal/loop"
)

// verdictPatience is how long other requests get to be turned away too, and so be saved.
const verdictPatience = time.Second

// renewal replaces a remote session that has expired.
type renewal struct {
	renewTimer *loop.Timer
	renewed    bool // and the new session has answered nothing yet
}

// turnedAway queues r for the next session. The proxy's own requests are made anew there.
func (s *Server) turnedAway(r *Request, why *Failure) {
	delete(s.pending, r.id)
	if r.id, r.resent = 0, true; !r.own {
		s.queue = append(s.queue, r)
	}
	if len(s.pending) == 0 {
		s.renew(why)
	} else if s.renewTimer == nil {
		s.renewTimer = s.Loop.After(verdictPatience, func() { s.renew(why) })
	}
}

func (s *Server) renew(why *Failure) {
	queue, waiters, used := s.queue, s.waiters, s.used
	s.queue, s.waiters = nil, nil
	s.disconnect()
	s.failAll(why)
	s.Observer.Stopped()
	s.queue, s.waiters = slices.Concat(queue, s.queue), slices.Concat(waiters, s.waiters)
	s.wanted, s.used, s.renewed = true, s.used || used, true
	s.advance()
}
