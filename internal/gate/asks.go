package gate

import (
	"strconv"

	"mcpgate/internal/wire"
)

// asks are the servers' requests to the host: sampling, elicitation, roots.
// They get new ids, since two servers, or two runs of one, may pick the same.
type asks struct {
	asked  map[string]*ask
	lastID int64
}

type ask struct {
	from *member
	id   []byte // the server's own

	ownToken   []byte // for progress, or nil
	shownToken string // as the host has it
}

// toHost passes on a server's request or notification.
func (g *Gate) toHost(from *member, m *wire.Message) {
	switch {
	case m.IsRequest():
		g.lastID++
		id := strconv.FormatInt(g.lastID, 10)
		g.asked[id] = &ask{from: from, id: m.ID()}
		if token := m.Get("_meta", "progressToken").Raw; token != "" {
			m = g.showToken(g.asked[id], m, []byte(token))
		}
		from.server.Hold()
		g.out.Send(m.WithID([]byte(id)))
	case m.Method == wire.Cancelled:
		cancelled := wire.Key(m.Field("requestId"))
		g.withdrawAsks(m, func(a *ask) bool { return a.from == from && wire.Key(a.id) == cancelled })
	default:
		g.out.Send(m.Frame())
	}
}

// showToken replaces a progress token only if another server is using the same.
func (g *Gate) showToken(a *ask, m *wire.Message, token []byte) *wire.Message {
	a.ownToken = token
	for _, other := range g.asked {
		if other.from != a.from && other.shownToken == wire.Key(token) {
			token = wire.Quote("mcp-proxy-" + strconv.FormatInt(g.lastID, 10))
			m = m.WithPath("_meta", "progressToken", token)
		}
	}
	a.shownToken = wire.Key(token)
	return m
}

// withdrawAsks tells the host that nobody waits for these answers any more.
func (g *Gate) withdrawAsks(notice *wire.Message, withdrawn func(*ask) bool) {
	for id, a := range g.asked {
		if withdrawn(a) {
			delete(g.asked, id)
			g.out.Send(notice.With("requestId", []byte(id)).Frame())
			a.from.server.Release()
		}
	}
}

func (g *Gate) answerAsk(id []byte, response *wire.Message) (found bool) {
	a := g.asked[string(id)]
	if a == nil {
		return false
	}
	delete(g.asked, string(id))
	a.from.server.Respond(a.id, response)
	a.from.server.Release()
	return true
}
