package oauth

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/oauthex"
	"golang.org/x/oauth2"
)

const loginPatience = 10 * time.Minute

// A Login is the user's choices. Without a client, one is registered.
type Login struct {
	ClientID, ClientSecret string
	ClientMetadataURL      string
	Scopes                 []string // besides those that the server asks for
	CallbackPort           int      // 0 is any
	Visit                  func(address string)
}

// ErrNoLogin means that the server has never asked for a login.
var ErrNoLogin = errors.New("the server asks for no login")

// Login gets a grant through the user's browser. ask returns the server's
// WWW-Authenticate for a request without a token, or nil if it serves that.
func (s *Store) Login(ctx context.Context, l Login, ask func(context.Context) ([]string, error)) (err error) {
	earlier, _ := s.read() // a damaged file is replaced
	challenge := earlier.Challenge
	if challenge == nil {
		if challenge, err = ask(ctx); err != nil {
			return err
		}
	}
	if challenge == nil && l.Scopes == nil {
		return ErrNoLogin
	}
	if earlier.Grant != nil { // a step up keeps what was granted
		l.Scopes = append(l.Scopes, earlier.Grant.Scopes...)
	}
	ctx, stop := context.WithTimeout(ctx, loginPatience)
	defer stop()
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", fmt.Sprint("127.0.0.1:", l.CallbackPort))
	if err != nil {
		return fmt.Errorf("%w; choose another --callback-port", err)
	}
	defer func() { _ = listener.Close() }()

	granted := &grant{}
	handler, err := auth.NewAuthorizationCodeHandler(l.config(listener, granted))
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, s.server, nil)
	if err != nil {
		return err
	}
	refusal := &http.Response{StatusCode: http.StatusUnauthorized, Header: http.Header{"Www-Authenticate": challenge}, Body: http.NoBody}
	if err := handler.Authorize(ctx, request, refusal); err != nil {
		return fmt.Errorf("the login failed: %w; if the server needs a registered client, give it with --client-id", err)
	}
	return s.locked(ctx, func() error { return s.write(record{Grant: granted}) })
}

// config has the flow fill in granted as it goes.
func (l Login) config(listener net.Listener, granted *grant) *auth.AuthorizationCodeHandlerConfig {
	callback := "http://" + listener.Addr().String() + "/callback"
	config := &auth.AuthorizationCodeHandlerConfig{
		RedirectURL: callback, Client: client, RequestRefreshToken: true, AcceptUnadvertisedIss: true,
		DynamicClientRegistrationConfig: &auth.DynamicClientRegistrationConfig{Metadata: &oauthex.ClientRegistrationMetadata{
			ClientName: "mcp-proxy", RedirectURIs: []string{callback},
			GrantTypes: []string{"authorization_code", "refresh_token"}, ResponseTypes: []string{"code"}, TokenEndpointAuthMethod: "none",
		}},
		ScopeFilter: func(asked []string) []string { return slices.Concat(asked, l.Scopes) },
		AuthorizationCodeFetcher: func(ctx context.Context, args *auth.AuthorizationArgs) (*auth.AuthorizationResult, error) {
			address, err := url.Parse(args.URL)
			if err != nil || address.Scheme != "https" && address.Scheme != "http" {
				return nil, errors.New("the authorization endpoint is not a web address")
			}
			granted.Resource = address.Query().Get("resource")
			go l.Visit(args.URL)
			return awaitCallback(ctx, listener, address.Query().Get("state"))
		},
		NewTokenSource: func(_ context.Context, used *oauth2.Config, token *oauth2.Token) (oauth2.TokenSource, error) {
			granted.TokenURL, granted.ClientID, granted.ClientSecret, granted.Scopes = used.Endpoint.TokenURL, used.ClientID, used.ClientSecret, used.Scopes
			granted.BasicAuth = used.ClientSecret != "" && used.Endpoint.AuthStyle != oauth2.AuthStyleInParams
			granted.take(token)
			return oauth2.StaticTokenSource(token), nil
		},
	}
	if l.ClientMetadataURL != "" {
		config.ClientIDMetadataDocumentConfig = &auth.ClientIDMetadataDocumentConfig{URL: l.ClientMetadataURL}
	}
	if l.ClientID != "" {
		config.PreregisteredClient = &oauthex.ClientCredentials{ClientID: l.ClientID}
		if l.ClientSecret != "" {
			config.PreregisteredClient.ClientSecretAuth = &oauthex.ClientSecretAuth{ClientSecret: l.ClientSecret}
		}
	}
	return config
}

func awaitCallback(ctx context.Context, listener net.Listener, state string) (*auth.AuthorizationResult, error) {
	answers := make(chan url.Values, 1)
	server := &http.Server{ReadHeaderTimeout: patience, Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Query().Get("state") != state {
			http.NotFound(w, r)
			return
		}
		http.Error(w, "mcp-proxy has the answer. Close this page and go back to the terminal.", http.StatusOK)
		select {
		case answers <- r.URL.Query():
		default:
		}
	})}
	go func() { _ = server.Serve(listener) }()
	defer func() {
		soon, stop := context.WithTimeout(ctx, 200*time.Millisecond) // for the page to go out
		defer stop()
		_ = server.Shutdown(soon)
	}()
	select {
	case <-ctx.Done():
		return nil, errors.New("the browser did not come back")
	case answer := <-answers:
		if answer.Has("error") {
			return nil, fmt.Errorf("the server said %q", answer.Get("error"))
		}
		return &auth.AuthorizationResult{Code: answer.Get("code"), State: state, Iss: answer.Get("iss")}, nil
	}
}
