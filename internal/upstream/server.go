package upstream

import (
	"cmp"
	"maps"
	"slices"
	"sync"
	"time"

	"mcpgate/internal/catalog"
	"mcpgate/internal/loop"
	"mcpgate/internal/wire"
)

// Config is what a Server needs from outside.
type Config struct {
	Dial  Dialer
	Cache *catalog.Cache
	Eager bool // never answer from the cache
	// WatchLists keeps the lists current even if the host does not subscribe.
	WatchLists bool

	IdleTimeout      time.Duration // 0 is never
	FailureThreshold int           // 0 is never
	Cooldown         time.Duration
	MaxBacklog       int

	Loop     *loop.Loop
	Observer Observer
	Throttle func() // blocks, outside the loop, while the host is behind
	Logf     func(format string, args ...any)
	Debugf   func(format string, args ...any)
}

// An Observer hears what a server does of its own accord.
type Observer interface {
	// Message is a request or a notification for the host.
	Message(*wire.Message)
	// ListRead follows a read of a list that differs from what was known.
	// announced is whether the host can have heard that from the server.
	ListRead(list wire.List, announced bool)
	// Starting precedes a new connection, and Stopped follows its end.
	Starting()
	Stopped()
}

// A Server is stopped (no conn), starting (a conn that is not ready), ready or
// backing off (pausedUntil lies ahead). A lazy start, a restart and waking from
// idle are all the same steps of advance.
type Server struct {
	Config

	conn    Conn
	link    *link // identifies the generation whose events count
	ready   bool
	wanted  bool // someone asked for a start
	used    bool // by the host, not merely to refresh the cache
	closing bool // the previous conn is not gone yet
	ended   bool // the proxy is exiting
	closers sync.WaitGroup

	handshake
	lists
	standing
	breaker
	renewal

	lastID  int64
	queue   []*Request
	pending map[int64]*Request

	holds    int
	lastUsed time.Time
	idle     *loop.Timer
}

// New returns a stopped server.
func New(config Config) *Server {
	return &Server{
		Config:   config,
		pending:  map[int64]*Request{},
		lists:    lists{reads: map[string]*listRead{}},
		standing: standing{resources: map[string]*wire.Message{}, tasks: map[string]bool{}},
	}
}

// Running reports whether the server has a connection.
func (s *Server) Running() bool { return s.conn != nil }

// Serving reports whether the host's requests go straight to the server.
func (s *Server) Serving() bool { return s.ready && s.used }

// Conn returns the connection, or nil.
func (s *Server) Conn() Conn { return s.conn }

// State names the server's state for a person.
func (s *Server) State() string {
	switch {
	case s.ready:
		return "running"
	case s.conn != nil:
		return "starting"
	case s.refusal() != nil:
		return "paused after failures"
	case s.lastFailure != nil:
		return "failed: " + s.lastFailure.Cause
	}
	return "stopped"
}

// Start starts the server for the host's use.
func (s *Server) Start() {
	s.used, s.wanted = true, true
	s.lastUsed = time.Now()
	s.advance()
}

// advance takes the next step towards ready, if anything wants the server.
func (s *Server) advance() {
	if s.ready || !s.wanted || s.closing {
		return
	}
	if s.conn == nil && !s.connect() {
		return
	}
	switch {
	case s.greeting != nil && !s.greeted:
		s.greet()
	case s.committed:
		s.becomeReady()
	}
}

func (s *Server) connect() bool {
	if refusal := s.refusal(); refusal != nil {
		s.failAll(refusal)
		return false
	}
	s.Debugf("starting")
	s.Observer.Starting()
	link := &link{s}
	conn, failure := s.Dial(link)
	if failure != nil {
		s.crashed(failure)
		return false
	}
	s.conn, s.link, s.lastUsed = conn, link, time.Now()
	return true
}

func (s *Server) becomeReady() {
	s.Debugf("ready")
	s.ready = true
	if s.initialized != nil {
		s.conn.Send(s.initialized, s.initialized.Frame())
	}
	s.replayStanding()
	s.readLists()
	queue := s.queue
	s.queue = nil
	for _, r := range queue {
		if !r.finished {
			s.transmit(r)
		}
	}
	s.settle()
}

// crashed handles an end of the connection that the proxy did not ask for.
func (s *Server) crashed(failure *Failure) {
	if failure.Kind == Exited && s.greeting != nil && !s.greeted { // so no call can have run
		failure.Next = "It did not get through its start; check its command, arguments and variables."
	}
	if !s.ended {
		s.Logf("%s: %s. %s", failure.Kind, failure.Cause, failure.Next)
	}
	if s.greetAnotherWay(failure) {
		return
	}
	s.countFailure(failure)
	s.disconnect()
	s.failAll(failure)
	s.Observer.Stopped()
}

// Stop ends the connection. The next request starts a new one.
func (s *Server) Stop() {
	if s.conn == nil {
		return
	}
	s.Debugf("stopping")
	s.disconnect()
	s.failAll(&Failure{Kind: Exited, Cause: "it was stopped before it answered", Next: "Call again to restart it."})
	s.Observer.Stopped()
}

func (s *Server) disconnect() {
	conn := s.conn
	s.conn, s.link = nil, nil
	s.ready, s.greeted, s.greetingSent = false, false, false
	s.idle.Stop()
	s.renewTimer.Stop()
	s.idle, s.renewal, s.lateHello = nil, renewal{}, nil
	s.abandonReads()
	s.suspendStanding()
	if conn == nil {
		return
	}
	// A successor waits, or it would find ports and profiles still locked.
	s.closing = true
	s.closers.Go(func() {
		conn.Close()
		s.Loop.Do(func() {
			s.closing = false
			s.advance()
		})
	})
}

func (s *Server) failAll(failure *Failure) {
	byAge := func(a, b *Request) int { return cmp.Compare(a.id, b.id) }
	requests := append(slices.SortedFunc(maps.Values(s.pending), byAge), s.queue...)
	opener, waiters := s.opener, s.waiters
	clear(s.pending)
	s.queue, s.opener, s.waiters = nil, nil, nil
	s.wanted, s.used = false, false
	if opener != nil {
		requests = append(requests, opener)
	}
	for _, r := range requests {
		s.fail(r, failure)
	}
	for _, waiter := range waiters {
		waiter(failure)
	}
}

// Busy reports whether a reply is outstanding.
func (s *Server) Busy() bool {
	return len(s.pending) > 0 || len(s.queue) > 0 || len(s.waiters) > 0 || s.opener != nil
}

// End stops the server for good. Call the result outside the loop to wait
// until nothing of it is left.
func (s *Server) End() (wait func()) {
	s.ended = true
	s.Stop()
	s.failAll(s.refusal())
	return func() {
		s.closers.Wait()
		s.Cache.Flush()
	}
}
