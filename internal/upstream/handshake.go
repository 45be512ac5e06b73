package upstream

import (
	"fmt"
	"time"

	"github.com/mark3labs/mcp-go/mcp"

	"mcpgate/internal/catalog"
	"mcpgate/internal/wire"
)

// probePatience is how long a probe may go unanswered before the next greeting
// is tried: some legacy servers ignore methods that they do not know.
const probePatience = 3 * time.Second

// handshake is the host's side of the opening, kept to be replayed.
type handshake struct {
	greeting    *wire.Message // initialize or server/discover
	fallback    *wire.Message // the other era's greeting; only a hub has one
	initialized *wire.Message
	client      wire.Client // as the greeting presents it
	cacheKey    wire.Client
	opener      *Request      // waits for the live answer to the greeting
	silentProbe *wire.Client  // the host's probe, while it has no answer
	lateHello   *wire.Message // a hub's probe was accepted after the hub had moved on

	greetingSent, greeted, triedOtherEra bool
	// committed is set once the host has gone on from the handshake. Until then
	// it may still switch eras, and a request of ours could pin the server's.
	committed bool
}

// Hello returns the server's answer to the greeting, if it is known and no error.
func (s *Server) Hello() *wire.Message {
	if s.known.Hello == nil || s.known.Hello.IsError {
		return nil
	}
	return s.known.Hello
}

// Greeted reports whether a greeting is under way or was accepted.
func (s *Server) Greeted() bool { return s.greeting != nil }

// Modern reports whether the server is spoken to in the modern era.
func (s *Server) Modern() bool { return mcp.IsModernProtocol(s.client.Revision) }

// Client returns who the server believes that it is talking to.
func (s *Server) Client() wire.Client { return s.client }

// Offers reports whether the server declares a capability. A server that was
// never greeted is taken to have tools and nothing else.
func (s *Server) Offers(capability string) bool {
	if s.Hello() == nil {
		return capability == wire.Tools.Capability
	}
	return s.Hello().Get("capabilities", capability).IsObject()
}

// Open answers the host's initialize or server/discover: from the cache if it
// can, else from the server.
func (s *Server) Open(r *Request) {
	if earlier := s.opener; earlier != nil { // the host has given up on it
		s.opener = nil
		s.fail(earlier, &Failure{Kind: Timeout, Cause: "it had not started yet", Next: "The later handshake stands."})
	}
	s.adopt(r.Message)
	hello := s.known.Hello
	if hello == nil {
		s.opener = r
		s.Start()
		return
	}
	s.wanted = s.wanted || s.known.Stale
	if hello.IsError && !s.wanted {
		s.greeting = nil
	}
	r.finished = true
	r.OnReply(hello)
	s.advance()
}

// OpenAlone prepares a handshake that no host waits for: a hub's. The server is
// greeted with the first of the two that it accepts.
func (s *Server) OpenAlone(greeting, fallback *wire.Message) {
	s.adopt(greeting)
	s.fallback, s.committed = fallback, true
	if hello := s.Hello(); hello != nil && !s.known.Stale && (hello.Field("supportedVersions") != nil) != s.Modern() {
		s.switchGreeting()
	}
	s.ownInitialized()
}

func (s *Server) ownInitialized() {
	if s.initialized = nil; !s.Modern() {
		s.initialized = wire.Notification(wire.Initialized, nil)
	}
}

func (s *Server) adopt(greeting *wire.Message) {
	s.abandonReads()
	s.handshake = handshake{greeting: greeting, client: greeting.Client(), silentProbe: s.silentProbe}
	s.cacheKey, s.ready = s.client, false
	s.known = catalog.Entry{}
	if !s.Eager {
		s.known = s.Cache.Load(s.cacheKey)
	}
	if s.known.Lists == nil {
		s.known.Lists = map[string][]*wire.Message{}
	}
	s.Observer.ListRead(wire.Tools, true)
}

// Commit notes that the host has gone on from the handshake.
func (s *Server) Commit() {
	if !s.committed {
		s.committed = true
		s.advance()
	}
}

func (s *Server) greet() {
	if s.greetingSent {
		return
	}
	s.greetingSent = true
	greeting, key, opener := s.greeting, s.cacheKey, s.opener
	isProbe := greeting.Method == wire.Discover
	if isProbe && s.fallback == nil {
		s.silentProbe = &key
	}
	r := s.ask(greeting, func(hello *wire.Message) {
		if isProbe && s.fallback == nil {
			s.silentProbe = nil
			if hello.IsError || s.greeting != greeting {
				s.Cache.Store(key, catalog.Entry{Hello: hello})
			}
		}
		if s.greeting == greeting {
			s.greetingAnswered(hello, opener)
		} else if s.fallback == greeting && !hello.IsError {
			s.lateHello = hello
		}
	}, nil)
	if isProbe && s.fallback != nil {
		s.Loop.After(probePatience, func() {
			if !r.finished && s.greeting == greeting {
				s.greetAnotherWay(nil)
			}
		})
	}
}

func (s *Server) greetingAnswered(hello *wire.Message, opener *Request) {
	if hello.IsError && s.lateHello != nil { // the server is modern, and was only slow to start
		s.switchGreeting()
		hello, s.lateHello, s.greetingSent = s.lateHello, nil, true
	}
	switch {
	case !hello.IsError:
		s.greeted, s.known.Hello, s.triedOtherEra = true, hello, false
		s.forgetSilentProbe()
	case s.greetAnotherWay(nil):
		return
	case opener != nil || s.Modern() && s.fallback == nil:
		// The host reads the error, and may try another era on this connection.
		s.greeting, s.known = nil, catalog.Entry{Lists: map[string][]*wire.Message{}}
	default:
		s.Cache.Store(s.cacheKey, catalog.Entry{})
		s.crashed(&Failure{Kind: Protocol, Cause: fmt.Sprintf("it refused the handshake: %s", hello.Body()),
			Next: "Reconnect the server in the host."})
		return
	}
	if opener != nil {
		s.opener = nil
		s.finish(opener)
		opener.OnReply(hello)
	}
	s.advance()
}

// forgetSilentProbe caches a refusal for a server that ignored the probe or died
// of it, and then accepted initialize. Otherwise every launch would start it.
func (s *Server) forgetSilentProbe() {
	if s.Modern() {
		return
	}
	if s.silentProbe != nil {
		s.Cache.Store(*s.silentProbe, catalog.Entry{Hello: wire.MethodNotFound()})
		s.silentProbe = nil
	}
	for _, r := range s.pending {
		if r.own && r.Message.Method == wire.Discover {
			s.finish(r)
		}
	}
}

// greetAnotherWay tries a hub's fallback greeting, once, after the server
// refused the first, ignored it or, given a failure, died of it.
func (s *Server) greetAnotherWay(failure *Failure) bool {
	diedOfProbe := failure != nil && failure.Kind == Exited && s.greetingSent && s.Modern()
	if s.fallback == nil || s.greeted || s.ended || failure != nil && !diedOfProbe {
		return false
	}
	s.switchGreeting()
	if s.triedOtherEra = !s.triedOtherEra; !s.triedOtherEra {
		return false
	}
	if diedOfProbe {
		clear(s.pending)
		s.disconnect()
	}
	s.advance()
	return true
}

func (s *Server) switchGreeting() {
	s.greeting, s.fallback = s.fallback, s.greeting
	s.client, s.greetingSent = s.greeting.Client(), false
	s.ownInitialized()
}
