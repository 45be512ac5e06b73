package upstream

import (
	"github.com/mark3labs/mcp-go/mcp"

	"mcpgate/internal/wire"
)

// Only a hub has servers of another era than its host's.

// translate puts a request into the server's era, which a restart may change.
func (s *Server) translate(r *Request) *wire.Message {
	if s.fallback == nil || r.own {
		return r.Message
	}
	switch isModern := r.Message.Revision() != ""; {
	case isModern == s.Modern():
		return r.Message
	case isModern:
		r.needsType = true
		return r.Message.Unstamped()
	}
	return s.client.Stamp(r.Message)
}

// typed gives a legacy result the one field that a modern host cannot do without.
func typed(reply *wire.Message) *wire.Message {
	if reply.IsError {
		return reply
	}
	return reply.WithDefault("resultType", wire.Quote(string(mcp.ResultTypeComplete)))
}
