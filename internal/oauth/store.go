// Package oauth logs in to a remote server and keeps its tokens.
package oauth

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/gofrs/flock"
	"github.com/natefinch/atomic"
	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"

	"mcpgate/internal/secret"
	"mcpgate/internal/wire"
)

const (
	formatVersion = 1
	patience      = 20 * time.Second
	expiryMargin  = 10 * time.Second
)

// A record is one server's file.
type record struct {
	Version int    `json:"version"`
	Server  string `json:"server"`
	// Challenge is the last WWW-Authenticate that needs a login, such as one for more scope.
	Challenge []string `json:"challenge,omitzero"`
	Grant     *grant   `json:"grant,omitzero"`
}

// A grant belongs to one issuer: its secrets go to TokenURL and nowhere else.
type grant struct {
	TokenURL     string    `json:"token_url"`
	ClientID     string    `json:"client_id"`
	ClientSecret string    `json:"client_secret,omitzero"`
	BasicAuth    bool      `json:"basic_auth,omitzero"`
	Resource     string    `json:"resource"`
	Scopes       []string  `json:"scopes,omitzero"`
	AccessToken  string    `json:"access_token"`
	RefreshToken string    `json:"refresh_token,omitzero"`
	Expiry       time.Time `json:"expiry,omitzero"`
}

func (g *grant) take(token *oauth2.Token) {
	g.AccessToken, g.RefreshToken, g.Expiry = token.AccessToken, token.RefreshToken, token.Expiry
}

func (g *grant) usable(rejected string) bool {
	return g.AccessToken != rejected && (g.Expiry.IsZero() || time.Until(g.Expiry) > expiryMargin)
}

// A Store is one server's login, shared by every proxy of the user. A nil Store has none.
type Store struct {
	server, path, flags string
}

// NewStore returns the store in folder, or in the usual one if that is "". The
// usual one goes by HOME alone, since hosts strip the XDG variables.
func NewStore(folder, address string) *Store {
	s := &Store{server: secret.URL(address), flags: fmt.Sprintf(" --token-dir %q", folder)}
	if folder == "" {
		home, err := os.UserHomeDir()
		if err != nil {
			return nil
		}
		folder, s.flags = filepath.Join(home, ".mcp-gate", "tokens"), ""
	}
	key := sha256.Sum256([]byte(strings.TrimSuffix(s.server, "/")))
	s.path = filepath.Join(folder, fmt.Sprintf("%x.json", key[:16]))
	return s
}

// Flags returns what a login command needs to find this store.
func (s *Store) Flags() string {
	if s == nil {
		return ""
	}
	return s.flags
}

func (s *Store) read() (r record, err error) {
	text, err := os.ReadFile(s.path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return r, nil
	case err != nil:
		return r, err
	case json.Unmarshal(text, &r) != nil || r.Version > formatVersion:
		return record{}, fmt.Errorf("the login in %s is damaged, or from a newer release", s.path)
	}
	return r, nil
}

// locked keeps other proxies out, since a refresh token may work only once.
func (s *Store) locked(ctx context.Context, action func() error) error {
	if err := os.MkdirAll(filepath.Dir(s.path), 0o700); err != nil {
		return err
	}
	ctx, stop := context.WithTimeout(ctx, 2*patience)
	defer stop()
	lock := flock.New(strings.TrimSuffix(s.path, ".json") + ".lock")
	if _, err := lock.TryLockContext(ctx, 10*time.Millisecond); err != nil {
		return fmt.Errorf("the login could not be locked: %w", err)
	}
	defer func() { _ = lock.Close() }()
	return action()
}

func (s *Store) write(r record) error {
	r.Version, r.Server = formatVersion, s.server
	return atomic.WriteFile(s.path, bytes.NewReader(wire.Marshal(r))) // a new file gets mode 0600
}

// StoredToken is AccessToken for when there is no time to refresh.
func (s *Store) StoredToken() string {
	if s == nil {
		return ""
	}
	if r, _ := s.read(); r.Grant != nil {
		return r.Grant.AccessToken
	}
	return ""
}

// AccessToken returns a token other than the rejected one, or "" without a login.
func (s *Store) AccessToken(ctx context.Context, rejected string) (token string, err error) {
	if s == nil {
		return "", nil
	}
	r, err := s.read()
	if r.Grant != nil && !r.Grant.usable(rejected) && r.Grant.RefreshToken != "" {
		err = s.locked(ctx, func() (err error) {
			if r, err = s.read(); r.Grant == nil || r.Grant.usable(rejected) { // another proxy was first
				return err
			}
			if err := r.Grant.refresh(ctx); err != nil {
				return err
			}
			return s.write(r)
		})
	}
	if err != nil || r.Grant == nil || r.Grant.AccessToken == rejected {
		return "", err
	}
	return r.Grant.AccessToken, nil
}

// refresh goes through clientcredentials, because oauth2's own refresh cannot
// send the resource that the specification requires.
func (g *grant) refresh(ctx context.Context) error {
	config := clientcredentials.Config{
		ClientID: g.ClientID, ClientSecret: g.ClientSecret, TokenURL: g.TokenURL, AuthStyle: oauth2.AuthStyleInParams,
		EndpointParams: url.Values{"grant_type": {"refresh_token"}, "refresh_token": {g.RefreshToken}, "resource": {g.Resource}},
	}
	if g.BasicAuth {
		config.AuthStyle = oauth2.AuthStyleInHeader
	}
	// Not cancelled with its call: the old token may be spent by then.
	token, err := config.Token(context.WithValue(context.WithoutCancel(ctx), oauth2.HTTPClient, client))
	if refusal, ok := errors.AsType[*oauth2.RetrieveError](err); ok {
		return fmt.Errorf("the login could not be refreshed (HTTP %d %.40s)", refusal.Response.StatusCode, refusal.ErrorCode)
	} else if err != nil {
		return fmt.Errorf("the login could not be refreshed: %w", err)
	}
	g.take(token)
	return nil
}

// NoteChallenge reports whether a login would answer a refusal, and keeps for
// that login what the server asks for.
func (s *Store) NoteChallenge(refusal *http.Response) bool {
	challenge := append([]string{}, refusal.Header.Values("WWW-Authenticate")...) // none still asks for a login
	if s == nil || refusal.StatusCode == http.StatusForbidden && !strings.Contains(strings.Join(challenge, ""), "insufficient_scope") {
		return false
	}
	_ = s.locked(context.Background(), func() error { // failing that, the login asks the server itself
		r, err := s.read()
		if err != nil || r.Challenge != nil && slices.Equal(r.Challenge, challenge) {
			return err
		}
		r.Challenge = challenge
		return s.write(r)
	})
	return true
}

// Logout forgets the login, and reports whether there was one.
func (s *Store) Logout(ctx context.Context) (had bool, err error) {
	err = s.locked(ctx, func() error {
		r, unreadable := s.read()
		had = r.Grant != nil || unreadable != nil
		return os.RemoveAll(s.path)
	})
	return had, err
}
