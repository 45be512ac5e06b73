package upstream

import (
	"bytes"
	"errors"

	"github.com/tidwall/gjson"

	"mcpgate/internal/wire"
)

// A link takes the events of one connection. Once the server has moved on to
// another, they are ignored, so a dead child cannot speak after its restart.
type link struct{ server *Server }

func (l *link) do(event func(*Server)) {
	l.server.Loop.Do(func() {
		if l.server.link == l {
			event(l.server)
		}
	})
}

func (l *link) Received(line []byte) {
	m, err := wire.Parse(line)
	if bad, ok := errors.AsType[*wire.BadLine](err); ok {
		if !l.receivedBatch(bad) {
			l.Refused(bad)
		}
		return
	}
	l.do(func(s *Server) { s.receive(m) })
	l.server.Throttle()
}

func (l *link) receivedBatch(bad *wire.BadLine) bool {
	if !wire.IsBatch(bad.Line) || !bad.WellFormed || !gjson.GetBytes(bad.Line, "0.jsonrpc").Exists() {
		return false
	}
	for _, element := range gjson.ParseBytes(bad.Line).ForEach {
		l.Received([]byte(element.Raw))
	}
	return true
}

func (l *link) Refused(bad *wire.BadLine) {
	// A log line that happens to have an id must not fail a request.
	meant := bad.Line == nil || bytes.Contains(bad.Line, []byte(`"jsonrpc"`)) && bytes.HasPrefix(bytes.TrimSpace(bad.Line), []byte("{"))
	if !meant {
		l.server.Logf("stdout: %.4096s", bad.Line)
		return
	}
	l.server.Logf("refused a message: %s", bad.Reason)
	switch {
	case bad.ID == nil:
	case bad.HasMethod:
		l.do(func(s *Server) { s.Respond(bad.ID, wire.Error(bad.Code, "mcp-proxy: "+bad.Reason)) })
	default:
		l.Lost(bad.ID, &Failure{Kind: Protocol, Cause: "its reply was refused: " + bad.Reason, Next: "The call did run."})
	}
}

func (l *link) Lost(id []byte, why *Failure) {
	l.do(func(s *Server) {
		r := s.sent(id)
		switch {
		case r == nil:
		case !s.ready:
			s.crashed(why)
		case why.Unsent && !r.resent && !s.renewed:
			s.turnedAway(r, why)
		case why.Unsent && r.own:
			s.crashed(why)
		default:
			s.countFailure(why)
			s.fail(r, why)
			s.settle()
		}
	})
}

func (l *link) Closed(why *Failure) { l.do(func(s *Server) { s.crashed(why) }) }

func (s *Server) receive(m *wire.Message) {
	if m.Method == "" {
		if r := s.sent(m.ID()); r != nil {
			s.replied(r, m)
		} else if m.IsError && (m.ID() == nil || bytes.Equal(m.ID(), wire.Null)) {
			s.Observer.Message(m)
		}
		return
	}
	s.noteListChange(m)
	s.noteTask(m)
	if !s.deliverToListener(m) {
		s.Observer.Message(m)
	}
}
