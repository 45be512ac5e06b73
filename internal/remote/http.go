package remote

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"maps"
	"mime"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/mark3labs/mcp-go/mcp"

	"mcpgate/internal/oauth"
	"mcpgate/internal/secret"
	"mcpgate/internal/upstream"
	"mcpgate/internal/version"
	"mcpgate/internal/wire"
)

const (
	jsonType   = "application/json"
	streamType = "text/event-stream"
)

// client takes the proxy variables and the system's certificates from the default transport.
var client = sync.OnceValue(func() *http.Client {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.MaxIdleConnsPerHost = 16
	transport.HTTP2 = &http.HTTP2Config{SendPingTimeout: Patience}
	return &http.Client{Transport: transport, CheckRedirect: oauth.StayAtOrigin}
})

// do sends one request with the credentials. A server has not acted on what it
// refused with 401, so that alone is sent again, with a refreshed token.
func (e Endpoint) do(ctx context.Context, method, address string, header http.Header, body []byte) (*http.Response, *upstream.Failure) {
	rejected := ""
	for {
		token, err := e.Login.AccessToken(ctx, rejected)
		if err != nil {
			return nil, &upstream.Failure{Kind: upstream.Auth, Cause: err.Error(), Next: "Try again, or log in anew: " + e.loginCommand()}
		}
		response, err := e.send(ctx, method, address, header, token, body)
		if err != nil {
			return nil, e.unreachable(err)
		}
		if response.StatusCode != http.StatusUnauthorized || token == "" || rejected != "" {
			return response, nil
		}
		_ = response.Body.Close()
		rejected = token
	}
}

func (e Endpoint) send(ctx context.Context, method, address string, header http.Header, token string, body []byte) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, method, address, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("User-Agent", "mcp-proxy/"+version.String())
	switch method {
	case http.MethodPost:
		request.Header.Set("Content-Type", jsonType)
		request.Header.Set("Accept", jsonType+", "+streamType)
	case http.MethodGet:
		request.Header.Set("Accept", streamType)
	}
	maps.Copy(request.Header, e.Header)
	maps.Copy(request.Header, header)
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	return client().Do(request)
}

func (e Endpoint) loginCommand() string {
	return "mcp-proxy login --url " + secret.ScrubConfig(cmp.Or(e.WrittenURL, secret.URL(e.URL))) + e.Login.Flags()
}

const mayHaveRun = "A call that was sent may or may not have taken effect, and is not sent again. "

func (e Endpoint) unreachable(err error) *upstream.Failure {
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		err = wrapped.Err // the address may hold a secret
	}
	failure := &upstream.Failure{Kind: upstream.Network, Cause: "the connection failed: " + err.Error(), Next: mayHaveRun + "Check the URL and the network, then call again."}
	if failed, ok := errors.AsType[*net.OpError](err); ok && failed.Op == "dial" {
		failure.Next = strings.TrimPrefix(failure.Next, mayHaveRun)
	}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		failure.Next = "Add its authority to the system's certificates, or name it in SSL_CERT_FILE."
	} else if errors.Is(err, context.DeadlineExceeded) {
		failure.Kind, failure.Cause = upstream.Timeout, fmt.Sprintf("it did not answer within %v", e.Patience)
	}
	return failure
}

func isStream(response *http.Response) bool {
	return succeeded(response) && mediaType(response) == streamType
}

func mediaType(response *http.Response) string {
	kind, _, _ := mime.ParseMediaType(response.Header.Get("Content-Type"))
	return kind
}

func succeeded(response *http.Response) bool { return response.StatusCode/100 == 2 }

func errorBody(response *http.Response) []byte {
	body, _ := io.ReadAll(io.LimitReader(response.Body, 1<<20)) // what arrived is all there is to go by
	return body
}

// refusal explains a response that holds no message.
func (e Endpoint) refusal(response *http.Response) *upstream.Failure {
	status := response.StatusCode
	failure := &upstream.Failure{Kind: upstream.Protocol, Cause: fmt.Sprintf("it answered HTTP %d %s", status, http.StatusText(status)),
		Next: "Check that the URL is the server's MCP endpoint, then call again."}
	switch {
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		failure.Kind, failure.Next = upstream.Auth, "Check the credentials in its headers, and what the account may do."
		if e.Login.NoteChallenge(response) {
			failure.Next = "Ask the user to run this in a terminal, then call again: " + e.loginCommand()
		}
	case status == http.StatusTooManyRequests || status == http.StatusServiceUnavailable && retryAfter(response) > 0:
		failure.Kind, failure.RetryAfter = upstream.Network, max(time.Second, retryAfter(response))
		failure.Next = fmt.Sprintf("It asks for a pause; call again in %v.", failure.RetryAfter)
	case status >= http.StatusInternalServerError:
		failure.Kind, failure.Next = upstream.Network, mayHaveRun+"Call again in a while."
	case status/100 == 3:
		failure.Cause += ", a redirect to " + secret.URL(response.Header.Get("Location"))
		failure.Next = "Credentials do not follow it; if you trust that address, make it the URL."
	}
	if kind := mediaType(response); kind != "" && kind != jsonType && failure.Kind == upstream.Protocol {
		failure.Cause += fmt.Sprintf(", with %.40s instead of an MCP message", kind)
	}
	return failure
}

func retryAfter(response *http.Response) time.Duration {
	value := response.Header.Get("Retry-After")
	if date, err := http.ParseTime(value); err == nil {
		return time.Until(date).Round(time.Second)
	}
	seconds, _ := strconv.ParseInt(value, 10, 32)
	return time.Duration(seconds) * time.Second
}

// Challenge asks the server, without a token, how to log in. It returns the
// WWW-Authenticate headers, which are nil if it asks for no login.
func (e Endpoint) Challenge(ctx context.Context) ([]string, error) {
	ctx, stop := context.WithTimeout(ctx, e.Patience)
	defer stop()
	for _, revision := range []string{mcp.LATEST_LEGACY_PROTOCOL_VERSION, mcp.LATEST_PROTOCOL_VERSION, ""} {
		method, header, body := http.MethodGet, http.Header{}, []byte(nil) // the last try is HTTP+SSE
		if revision != "" {
			greeting := wire.OwnClient("mcp-proxy", revision).Greeting()
			if method, body = http.MethodPost, greeting.Raw; greeting.Method == wire.Discover {
				addModernHeaders(header, greeting)
			}
		}
		response, err := e.send(ctx, method, e.URL, header, "", body)
		if err != nil {
			return nil, errors.New(e.unreachable(err).Cause + "; check the URL and the network")
		}
		_ = response.Body.Close()
		if response.StatusCode == http.StatusUnauthorized {
			return append([]string{}, response.Header.Values("WWW-Authenticate")...), nil
		} else if succeeded(response) {
			return nil, nil
		}
	}
	return nil, errors.New("no MCP server answered there; check the URL")
}
