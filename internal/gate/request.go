package gate

import (
	"fmt"
	"slices"
	"time"

	"github.com/mark3labs/mcp-go/mcp"

	"mcpgate/internal/loop"
	"mcpgate/internal/upstream"
	"mcpgate/internal/wire"
)

// A request is the host's, or a script's. It gets one reply unless it is cancelled.
type request struct {
	*wire.Message

	gate       *Gate
	key        string
	done       bool
	dispatched bool // to a server's tool
	// context is the one in force when the request came. A clear swaps the gate's
	// for a new one, so a call that was still waiting cannot undo the clear.
	context *taskContext

	deliver func(*wire.Message)        // takes the reply instead of the host
	stop    func(notice *wire.Message) // cancels whatever is working on it
	timer   *loop.Timer
	hold    *hold
	record  callRecord
}

func (g *Gate) accept(m *wire.Message) *request {
	r := &request{Message: m, gate: g, key: wire.Key(m.ID()), context: g.context}
	g.requests[r.key] = r
	if m.Method != wire.Listen {
		g.owed++
	}
	return r
}

// reply passes on a server's response.
func (r *request) reply(response *wire.Message) {
	r.timer.Stop()
	r.stop = nil
	switch {
	case r.done:
	case r.hold != nil:
		r.hold.reply = response
	case r.deliver != nil:
		r.finish(response)
		r.deliver(response)
	default:
		r.gate.out.Send(response.WithID(r.ID()))
		r.finish(response)
	}
}

// answer replies with a response of the gate's own.
func (r *request) answer(response *wire.Message) {
	if r.gate.modern && !response.IsError {
		response = response.WithDefault("resultType", wire.Quote(string(mcp.ResultTypeComplete)))
		response = response.WithDefault("ttlMs", []byte("0"))
		response = response.WithDefault("cacheScope", wire.Quote(string(mcp.CacheScopePrivate)))
	}
	r.reply(response)
}

// say answers a tool call with a text that may happen to be JSON.
func (r *request) say(text string) {
	if r.gate.host.parsesText && validJSON(text) {
		text = "Result: " + text
	}
	r.answer(wire.ToolText(text))
}

// refuse fails a tool call in a way that the model can read and act on.
func (r *request) refuse(format string, args ...any) {
	r.record.conclude("refused")
	r.answer(wire.ToolError(fmt.Sprintf(format, args...)))
}

// failWith reports that no server could answer.
func (r *request) failWith(text string) {
	r.record.conclude("failed")
	if r.Method == wire.CallTool {
		r.answer(wire.ToolError(text))
	} else {
		r.answer(wire.Error(mcp.INTERNAL_ERROR, text))
	}
}

func (r *request) fail(m *member, failure *upstream.Failure) {
	r.record.Server = m.Name
	r.record.conclude(string(failure.Kind))
	r.failWith(failure.Describe(m.Name))
}

// abort fails the request and tells whoever is working on it to stop.
func (r *request) abort(text string) {
	stop := r.stop
	r.failWith(text)
	if stop != nil {
		stop(wire.Cancellation(text))
	}
}

func (r *request) cancel(notice *wire.Message) {
	if r.done {
		return
	}
	r.record.conclude("cancelled")
	r.finish(nil)
	if r.stop != nil {
		r.stop(notice)
	}
}

func (r *request) finish(response *wire.Message) {
	g := r.gate
	r.done = true
	r.timer.Stop()
	g.logCall(r, response)
	if r.deliver != nil {
		return
	}
	if g.requests[r.key] == r {
		delete(g.requests, r.key)
	}
	if r.Method == wire.Listen {
		g.listens = slices.DeleteFunc(g.listens, func(other *request) bool { return other == r })
	} else {
		g.owed--
	}
	g.checkDrained()
}

// limit applies a call timeout, which also covers the wait for m to start.
func (r *request) limit(m *member, timeout time.Duration) {
	if timeout > 0 && r.timer == nil {
		r.timer = r.gate.loop.After(timeout, func() { m.server.TimedOut(r.timeOut(m, timeout, "Ask for less at once, or raise --call-timeout.")) })
	}
}

func (r *request) timeOut(m *member, limit time.Duration, advice string) *upstream.Failure {
	failure := &upstream.Failure{Kind: upstream.Timeout, Cause: fmt.Sprintf("it did not answer within %v", limit),
		Next: "The call was cancelled, but may have taken effect. " + advice}
	r.record.conclude(string(failure.Kind))
	r.abort(failure.Describe(m.Name))
	return failure
}

// after wraps a step that waits for m, so that it is skipped if the request was
// cancelled or the server failed meanwhile.
func (r *request) after(m *member, step func()) func(*upstream.Failure) {
	if r.Method == wire.CallTool {
		r.limit(m, m.CallTimeout)
	}
	return func(failure *upstream.Failure) {
		switch {
		case r.done || r.hold != nil && r.hold.reply != nil:
		case failure != nil:
			r.fail(m, failure)
		default:
			step()
		}
	}
}

// forward sends message to m on the request's behalf.
func (r *request) forward(m *member, message *wire.Message, onReply func(*wire.Message)) {
	m.server.Send(r.upstream(m, message, onReply))
}

func (r *request) upstream(m *member, message *wire.Message, onReply func(*wire.Message)) *upstream.Request {
	sent := &upstream.Request{Message: message, OnReply: onReply, OnFail: func(failure *upstream.Failure) { r.fail(m, failure) }}
	r.stop = func(notice *wire.Message) { m.server.Cancel(sent, notice) }
	return sent
}
