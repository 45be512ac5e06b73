package oauth

import (
	"net/http"
	"net/url"
	"strings"
)

// client talks to authorization servers. Its GETs carry no credentials.
var client = &http.Client{Timeout: patience, CheckRedirect: func(next *http.Request, via []*http.Request) error {
	if via[0].Method == http.MethodGet && len(via) < mostRedirects {
		return nil
	}
	return StayAtOrigin(next, via)
}}

const mostRedirects = 10

// StayAtOrigin is a redirect policy under which no credential leaves its origin.
// Go's own ignores the port and the scheme, and passes custom headers anywhere.
func StayAtOrigin(next *http.Request, via []*http.Request) error {
	if !SameOrigin(next.URL, via[0].URL) || next.Method != via[0].Method || len(via) >= mostRedirects {
		return http.ErrUseLastResponse
	}
	return nil
}

// SameOrigin compares scheme, host and port.
func SameOrigin(a, b *url.URL) bool { return a.Scheme == b.Scheme && strings.EqualFold(a.Host, b.Host) }
