package upstream

import "time"

// Hold keeps the server running until Release: it is in the task's context, or
// it waits for the host's answer to a request of its own.
func (s *Server) Hold() { s.holds++ }

// Release undoes one Hold.
func (s *Server) Release() {
	s.holds--
	s.lastUsed = time.Now()
	s.settle()
}

// IdleSince returns when the server was last of use. ok is false if stopping
// it now would lose a request, a task or a subscription.
func (s *Server) IdleSince() (since time.Time, ok bool) {
	return s.lastUsed, s.conn != nil && !s.Busy() && !s.hasStandingWork()
}

// StopUnlessUsed gives up on a server that was started only for its lists.
func (s *Server) StopUnlessUsed() {
	if !s.used {
		s.Stop()
	}
}

// settle stops an idle server, now or when its time is up.
func (s *Server) settle() {
	if s.holds > 0 && s.used || s.idle != nil {
		return
	}
	since, ok := s.IdleSince()
	left := s.IdleTimeout - time.Since(since)
	switch {
	case !ok:
	case s.ready && !s.used, s.IdleTimeout > 0 && left <= 0:
		s.Stop()
	case s.IdleTimeout > 0 && s.used:
		s.idle = s.Loop.After(left, func() {
			s.idle = nil
			s.settle()
		})
	}
}
