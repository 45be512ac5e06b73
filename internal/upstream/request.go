package upstream

import (
	"fmt"
	"strconv"
	"time"

	"mcpgate/internal/wire"
)

// A Request is queued, sent or finished. Unless it is cancelled, exactly one of
// OnReply and OnFail is called, once.
type Request struct {
	Message *wire.Message
	OnReply func(*wire.Message)
	OnFail  func(*Failure)
	// OnEvent gets the notifications of a subscriptions/listen request.
	OnEvent func(*wire.Message)

	id           int64 // minted when it is sent
	finished     bool
	own          bool // the proxy's, not the host's
	resent       bool
	acknowledged bool
	needsType    bool // a modern request that a legacy server got
}

// Send sends r, and starts the server first if need be.
func (s *Server) Send(r *Request) {
	s.committed, s.used = true, true
	if refusal := s.refusal(); refusal != nil {
		s.fail(r, refusal)
		return
	}
	if s.ready {
		s.transmit(r)
		return
	}
	s.queue = append(s.queue, r)
	s.Start()
}

// Notify passes on a notification. One for a stopped server is dropped: a
// fresh server has nothing that could be out of date.
func (s *Server) Notify(m *wire.Message) {
	switch {
	case m.Method == wire.Initialized && !s.ready:
		s.initialized = m
		s.Commit()
	case s.ready:
		s.transmit(&Request{Message: m})
	case s.wanted:
		s.queue = append(s.queue, &Request{Message: m})
	}
}

// Respond answers a request of the server's, whose id is id.
func (s *Server) Respond(id []byte, response *wire.Message) {
	if s.conn != nil {
		s.conn.Send(response, response.WithID(id))
	}
}

func (s *Server) transmit(r *Request) {
	m := r.Message
	if backlog := s.conn.Backlog(); backlog > s.MaxBacklog {
		s.fail(r, &Failure{Kind: Timeout, Cause: fmt.Sprintf("it has left %d bytes of requests unread", backlog),
			Next: "This request was not sent; try again when it has caught up."})
		return
	}
	if !m.IsRequest() {
		s.conn.Send(m, m.Frame())
		return
	}
	m = s.translate(r)
	s.lastID++
	r.id = s.lastID
	if r.OnEvent != nil {
		s.addListener(r)
	} else {
		s.pending[r.id] = r
	}
	s.conn.Send(m, m.WithID(strconv.AppendInt(nil, r.id, 10)))
}

// ask sends a request of the proxy's own on the present connection.
func (s *Server) ask(m *wire.Message, onReply func(*wire.Message), onFail func(*Failure)) *Request {
	r := &Request{Message: m, OnReply: onReply, OnFail: onFail, own: true}
	s.transmit(r)
	return r
}

// Cancel finishes r without an answer. If the server has r, it gets notice,
// which is a notifications/cancelled.
func (s *Server) Cancel(r *Request, notice *wire.Message) {
	if r.finished {
		return
	}
	s.finish(r)
	if r.id != 0 && s.conn != nil {
		notice = notice.With("requestId", strconv.AppendInt(nil, r.id, 10))
		s.conn.Send(notice, notice.Frame())
	}
	s.settle()
}

// TimedOut counts a call that the host's limit cut short.
func (s *Server) TimedOut(failure *Failure) { s.countFailure(failure) }

func (s *Server) finish(r *Request) {
	r.finished = true
	delete(s.pending, r.id)
	if r.OnEvent != nil {
		s.removeListener(r)
	}
	// A host's pings must not keep an unused server alive.
	if !r.own && r.Message.Method != wire.Ping {
		s.lastUsed = time.Now()
	}
}

func (s *Server) fail(r *Request, failure *Failure) {
	if r.finished {
		return
	}
	s.finish(r)
	if r.OnFail != nil {
		r.OnFail(failure)
	}
}

// sent finds the unfinished request that has the minted id.
func (s *Server) sent(id []byte) *Request {
	n, err := strconv.ParseInt(string(id), 10, 64)
	if err != nil || n == 0 {
		return nil
	}
	if r := s.pending[n]; r != nil {
		return r
	}
	return s.listener(n)
}

func (s *Server) replied(r *Request, reply *wire.Message) {
	s.finish(r)
	s.renewed = s.renewed && !s.ready
	if !r.own {
		s.breaker = breaker{}
		s.noteStanding(r.Message, reply)
	}
	if r.needsType {
		reply = typed(reply)
	}
	if r.OnReply != nil {
		r.OnReply(reply)
	}
	s.settle()
}
