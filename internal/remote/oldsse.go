package remote

import (
	"context"
	"net/http"
	"strings"

	"github.com/tidwall/gjson"

	"mcpgate/internal/oauth"
	"mcpgate/internal/upstream"
	"mcpgate/internal/wire"
)

// In HTTP+SSE every message of the server's comes on one stream, whose first
// event says where to post.

func (c *conn) speaksOld() bool {
	c.oldMu.Lock()
	defer c.oldMu.Unlock()
	return c.Transport == "sse" || c.oldPost != ""
}

func (c *conn) mayBeOld() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.Transport == "auto" && !c.proven
}

func (c *conn) openOld(ctx context.Context) *upstream.Failure {
	c.oldMu.Lock()
	defer c.oldMu.Unlock()
	if c.oldPost != "" {
		return nil
	}
	lasting, hangUp := context.WithCancel(c.ctx)
	keep := context.AfterFunc(ctx, hangUp) // which also cleans up after a failure
	response, failure := c.do(lasting, http.MethodGet, c.URL, nil, nil)
	if failure == nil {
		failure = c.adoptOld(response)
	}
	if failure == nil {
		keep()
	} else if ctx.Err() != nil {
		failure = c.unreachable(ctx.Err())
	}
	return failure
}

func (c *conn) adoptOld(response *http.Response) *upstream.Failure {
	if !isStream(response) {
		_ = response.Body.Close()
		return c.refusal(response)
	}
	var stream eventStream
	stream.open(response.Body, c.MaxMessage)
	kind, data, _ := stream.next()
	address, err := response.Request.URL.Parse(strings.TrimSpace(string(data)))
	if kind != "endpoint" || err != nil || !oauth.SameOrigin(address, response.Request.URL) {
		_ = response.Body.Close()
		return &upstream.Failure{Kind: upstream.Protocol, Cause: "its stream named no endpoint at its own origin", Next: "Check the URL and --transport."}
	}
	c.oldPost = address.String()
	c.work.Go(func() {
		failure := c.unreachable(c.readEvents(&stream, nil))
		_ = response.Body.Close()
		failure.Cause = "its event stream ended"
		c.events.Closed(failure)
	})
	return nil
}

func (c *conn) postOld(ctx context.Context, x *exchange) *upstream.Failure {
	if x.Method == wire.Discover { // this transport is older than the probe
		c.declineProbe(x)
		return nil
	}
	if failure := c.openOld(ctx); failure != nil {
		return failure
	}
	response, failure := c.do(ctx, http.MethodPost, c.oldPost, nil, x.body)
	if failure != nil {
		return failure
	}
	errorBody(response) // read, so that the connection is used again
	if _ = response.Body.Close(); !succeeded(response) {
		return c.refusal(response)
	}
	c.mu.Lock()
	c.markSent(x)
	c.mu.Unlock()
	if x.id != nil {
		await(ctx, x.replied)
	}
	if ctx.Err() != nil {
		return c.unreachable(ctx.Err())
	}
	return nil
}

// noteReply ends the wait of the request that a message on a shared stream answers.
func (c *conn) noteReply(message []byte) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if x := c.exchanges[gjson.GetBytes(message, "id").Raw]; x != nil && len(x.replied) == 0 && !gjson.GetBytes(message, "method").Exists() {
		x.replied <- struct{}{}
	}
}
