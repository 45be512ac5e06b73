// Package remote connects to a server over Streamable HTTP, in either era, or
// over the older HTTP+SSE.
package remote

import (
	"bytes"
	"context"
	"net/http"
	"sync"
	"time"

	"github.com/mark3labs/mcp-go/mcp"

	"mcpgate/internal/oauth"
	"mcpgate/internal/upstream"
	"mcpgate/internal/wire"
)

const (
	// Patience is how long a server may take over a handshake, a list or a notification.
	Patience   = 30 * time.Second
	closeLimit = 2 * time.Second
)

// An Endpoint is a server to connect to.
type Endpoint struct {
	URL        string
	WrittenURL string // in a hub file, before its variables were filled in
	Transport  string // auto, http or sse
	Header     http.Header
	Login      *oauth.Store // nil if Header has the credentials
	Patience   time.Duration
	MaxMessage int
	Logf       func(format string, args ...any)
}

// A conn is one session. Each message has a goroutine and an HTTP request of its own.
type conn struct {
	Endpoint

	events upstream.Events
	ctx    context.Context
	cancel context.CancelFunc
	work   sync.WaitGroup

	mu        sync.Mutex
	session   string
	revision  string
	proven    bool          // the server has answered in Streamable HTTP
	setup     chan struct{} // closed once the last message that others depend on is through
	listing   chan struct{} // closed once the tools/list under way is through
	exchanges map[string]*exchange
	mirrored  map[string]*mcp.Tool // by name; nil for a tool that mirrors no argument in a header
	backlog   int

	oldMu   sync.Mutex
	oldPost string // where an HTTP+SSE server takes messages
}

// An exchange is one message and what comes back for it.
type exchange struct {
	*wire.Message

	id       []byte // nil unless it is a request
	body     []byte
	modern   bool
	abandon  context.CancelFunc
	sent     chan struct{} // closed once the server has it, or never will
	answered bool
	replied  chan struct{} // in HTTP+SSE, where the reply comes another way
}

// Dial opens a session without touching the network.
func (e Endpoint) Dial(events upstream.Events) (upstream.Conn, *upstream.Failure) {
	c := &conn{Endpoint: e, events: events, exchanges: map[string]*exchange{}, mirrored: map[string]*mcp.Tool{}}
	c.ctx, c.cancel = context.WithCancel(context.Background())
	return c, nil
}

func (c *conn) Send(m *wire.Message, frame wire.Frame) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if revision := m.Revision(); revision != "" || m.Method == wire.Initialize {
		c.revision = revision
	}
	ctx, abandon := context.WithCancel(c.ctx)
	x := &exchange{Message: m, body: frame.Bytes(), modern: mcp.IsModernProtocol(c.revision), abandon: abandon, sent: make(chan struct{}), replied: make(chan struct{}, 1)}
	if m.IsRequest() {
		x.id = frame.ID()
		c.exchanges[string(x.id)] = x
	}
	earlier, through, cancelled := c.setup, make(chan struct{}), c.exchanges[string(m.Field("requestId"))]
	switch m.Method {
	case wire.Initialized, wire.SetLevel:
		c.setup = through
	case wire.ListTools:
		c.listing = through
	}
	c.backlog += len(x.body)
	c.work.Go(func() {
		defer c.finish(x, through)
		await(ctx, earlier)
		if m.Method == wire.Cancelled && cancelled != nil {
			c.withdraw(ctx, x, cancelled)
		} else if m.Method != wire.Cancelled || !x.modern {
			c.deliver(ctx, x)
		}
	})
}

func await(ctx context.Context, done <-chan struct{}) {
	if done != nil {
		select {
		case <-done:
		case <-ctx.Done():
		}
	}
}

func (c *conn) finish(x *exchange, through chan struct{}) {
	x.abandon()
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.exchanges, string(x.id))
	if c.listing == through {
		c.listing = nil
	}
	c.markSent(x)
	close(through)
}

// markSent is called with mu held.
func (c *conn) markSent(x *exchange) {
	select {
	case <-x.sent:
	default:
		c.backlog -= len(x.body)
		close(x.sent)
	}
}

// withdraw cancels a request. In the modern era, closing its stream is the signal.
func (c *conn) withdraw(ctx context.Context, notice, request *exchange) {
	defer request.abandon()
	if !request.modern {
		soon, stop := context.WithTimeout(ctx, c.Patience)
		await(soon, request.sent)
		stop()
		c.deliver(ctx, notice)
	}
}

// deliver sends a message and reads what comes back for it.
func (c *conn) deliver(ctx context.Context, x *exchange) {
	limited := ctx
	if _, isList := wire.ListOf(x.Method); isList || x.id == nil || x.opens() || x.Method == wire.SetLevel || x.Method == wire.Ping {
		var stop context.CancelFunc
		limited, stop = context.WithTimeout(ctx, c.Patience)
		defer stop()
	}
	var failure *upstream.Failure
	if c.speaksOld() {
		failure = c.postOld(limited, x)
	} else {
		failure = c.post(limited, x)
	}
	switch {
	case failure == nil || ctx.Err() != nil:
	case x.id != nil:
		c.events.Lost(x.id, failure)
	default:
		c.Logf("a notification or an answer was not delivered: %s", failure.Cause)
	}
}

func (x *exchange) opens() bool { return x.Method == wire.Initialize || x.Method == wire.Discover }

// oneLine is for servers that indent their JSON, in which a line break is only white space.
func oneLine(message []byte) []byte {
	message = bytes.TrimSpace(bytes.TrimPrefix(message, []byte("\ufeff")))
	for _, lineBreak := range []string{"\n", "\r"} {
		if bytes.Contains(message, []byte(lineBreak)) {
			message = bytes.ReplaceAll(message, []byte(lineBreak), []byte(" "))
		}
	}
	return message
}

func (c *conn) Backlog() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.backlog
}

func (c *conn) WaitForRoom() {}

// Close also gives a token refresh the time to be saved.
func (c *conn) Close() {
	c.cancel()
	ctx, stop := context.WithTimeout(context.Background(), closeLimit)
	defer stop()
	if header := c.sessionHeader(); header.Get(mcp.HeaderSessionID) != "" {
		if response, err := c.send(ctx, http.MethodDelete, c.URL, header, c.Login.StoredToken(), nil); err == nil {
			_ = response.Body.Close()
		}
	}
	done := make(chan struct{})
	go func() {
		c.work.Wait()
		close(done)
	}()
	await(ctx, done)
}
