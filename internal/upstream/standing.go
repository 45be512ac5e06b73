package upstream

import (
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"mcpgate/internal/wire"
)

// standing is what outlasts a request: settings and subscriptions, which a
// restarted server is told again, and tasks, which die with it.
type standing struct {
	logLevel    *wire.Message
	resources   map[string]*wire.Message // resources/subscribe, by URI
	listeners   []*Request               // subscriptions/listen
	tasks       map[string]bool          // unfinished, by id
	recentTasks []string                 // finished or not
}

// SetLogLevelLater keeps a logging/setLevel that the proxy has answered.
func (s *Server) SetLogLevelLater(m *wire.Message) {
	s.logLevel = m
	if s.ready {
		s.replayLogLevel()
	}
}

func (s *Server) replayLogLevel() {
	if s.logLevel != nil && s.Offers("logging") && !s.Modern() {
		s.ask(s.logLevel, nil, nil)
	}
}

// ListenLater keeps a subscriptions/listen that the proxy has acknowledged.
func (s *Server) ListenLater(r *Request) {
	r.acknowledged = true
	s.addListener(r)
	if s.ready {
		s.transmit(r)
	}
}

func (s *Server) replayStanding() {
	s.replayLogLevel()
	for _, uri := range slices.Sorted(maps.Keys(s.resources)) {
		s.ask(s.resources[uri], nil, nil)
	}
	for _, r := range slices.Clone(s.listeners) {
		if r.id == 0 {
			s.transmit(r)
		}
	}
	s.watchLists()
}

// watchLists subscribes for the proxy itself: a modern server announces
// changes only to those who ask.
func (s *Server) watchLists() {
	if !s.Modern() || s.Hello() == nil || !s.WatchLists {
		return
	}
	filter := map[string]bool{}
	for _, list := range wire.Lists {
		if s.Hello().Get("capabilities", list.Capability+".listChanged").Bool() {
			filter[list.Filter] = true
		}
	}
	if len(filter) > 0 {
		listen := s.request(wire.Listen, wire.Empty).With("notifications", wire.Marshal(filter))
		s.transmit(&Request{Message: listen, OnEvent: func(*wire.Message) {}, own: true})
	}
}

func (s *Server) suspendStanding() {
	clear(s.tasks)
	var kept []*Request
	for _, r := range s.listeners {
		switch {
		case r.own:
		case r.acknowledged:
			r.id = 0
			kept = append(kept, r)
		default:
			s.pending[r.id] = r // fails with the other unanswered requests
		}
	}
	s.listeners = kept
}

func (s *Server) hasStandingWork() bool {
	return len(s.tasks) > 0 || len(s.resources) > 0 || slices.ContainsFunc(s.listeners, func(r *Request) bool {
		return !OnlyListChanges(r.Message)
	})
}

// OnlyListChanges reports whether a subscriptions/listen asks for nothing that
// needs a running server.
func OnlyListChanges(listen *wire.Message) bool {
	for name, value := range gjson.ParseBytes(listen.Field("notifications")).ForEach {
		isList := slices.ContainsFunc(wire.Lists, func(list wire.List) bool { return list.Filter == name.Str })
		if !isList && (!value.IsArray() || len(value.Array()) > 0) {
			return false
		}
	}
	return true
}

func (s *Server) addListener(r *Request) {
	if !slices.Contains(s.listeners, r) {
		s.listeners = append(s.listeners, r)
	}
}

func (s *Server) removeListener(r *Request) {
	s.listeners = slices.DeleteFunc(s.listeners, func(other *Request) bool { return other == r })
}

func (s *Server) listener(id int64) *Request {
	for _, r := range s.listeners {
		if r.id == id {
			return r
		}
	}
	return nil
}

// deliverToListener reports whether m belongs to a subscription.
func (s *Server) deliverToListener(m *wire.Message) bool {
	id := m.Subscription()
	ends := m.Method == wire.Cancelled && s.Modern()
	if ends {
		id = string(m.Field("requestId"))
	}
	if id == "" || m.IsRequest() {
		return false
	}
	r := s.sent([]byte(id))
	if r == nil || r.OnEvent == nil {
		return true
	}
	if m.Method == wire.Acknowledged {
		if r.acknowledged {
			return true // a replay; the host has had its acknowledgement
		}
		r.acknowledged = true
	}
	if ends {
		s.finish(r)
	}
	r.OnEvent(m)
	s.settle()
	return true
}

func (s *Server) noteStanding(request, reply *wire.Message) {
	switch method := request.Method; {
	case method == wire.Unsubscribe:
		delete(s.resources, request.Text("uri"))
	case method == "tasks/result" || method == "tasks/cancel" || method == "tasks/get" && reply.IsError:
		delete(s.tasks, request.Text("taskId"))
	case reply.IsError:
	case method == wire.SetLevel:
		s.logLevel = request
	case method == wire.Subscribe:
		s.resources[request.Text("uri")] = request
	default:
		s.noteTask(reply)
	}
}

// KnowsTask reports whether the server has spoken of a task.
func (s *Server) KnowsTask(id string) bool { return s.tasks[id] || slices.Contains(s.recentTasks, id) }

// noteTask follows a task's status, in a result or a notification of either era.
func (s *Server) noteTask(m *wire.Message) {
	if m.Method != "" && !strings.HasPrefix(m.Method, "notifications/tasks") {
		return
	}
	id, status := m.Text("taskId"), m.Text("status")
	if id == "" {
		id, status = m.Get("task", "taskId").Str, m.Get("task", "status").Str
	}
	if id == "" {
		return
	}
	isNew, finished := !s.KnowsTask(id), status == "completed" || status == "failed"
	switch {
	case status == "cancelled" || finished && s.Modern():
		delete(s.tasks, id)
	case isNew || !finished: // a legacy task stays until tasks/result has fetched it
		s.tasks[id] = true
	}
	if isNew {
		const remembered = 1000
		s.recentTasks = append(s.recentTasks[max(0, len(s.recentTasks)-remembered):], id)
	}
}
