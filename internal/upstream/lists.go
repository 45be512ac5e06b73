package upstream

import (
	"bytes"
	"slices"
	"time"

	"mcpgate/internal/catalog"
	"mcpgate/internal/loop"
	"mcpgate/internal/wire"
)

const (
	mostToolPages = 10000
	// A longer list of prompts or resources is relayed but not kept.
	mostOtherPages = 200
	// rereadPause slows a server that announces changes without making any.
	rereadPause = time.Second
)

// lists is what is known of the server's catalog, and the reads under way.
type lists struct {
	known   catalog.Entry
	reads   map[string]*listRead
	waiters []func(*Failure) // for the live tool list, in order of arrival
	unsaved bool
}

type listRead struct {
	list      wire.List
	pages     []*wire.Message
	cursors   map[string]bool
	announced bool
	again     bool        // the list changed once more during the read
	pause     *loop.Timer // set while the read is put off
}

// Pages returns what is known of a list. A refusal is one page with an error.
func (s *Server) Pages(list wire.List) []*wire.Message { return s.known.Lists[list.Method] }

// HasCatalog reports whether the tools are known, if only from the cache.
func (s *Server) HasCatalog() bool {
	pages := s.Pages(wire.Tools)
	return pages != nil && !pages[0].IsError || s.Hello() != nil && !s.Offers(wire.Tools.Capability)
}

// Stale reports whether the cached catalog is due for a refresh.
func (s *Server) Stale() bool { return s.known.Stale }

// CachedPage answers a list request without the server, or returns nil.
func (s *Server) CachedPage(list wire.List, cursor string) *wire.Message {
	if s.Hello() != nil && !s.Offers(list.Capability) {
		return wire.MethodNotFound()
	}
	previous := ""
	for _, page := range s.Pages(list) {
		if previous == cursor {
			return page
		}
		previous = page.Text("nextCursor")
	}
	return nil
}

// Reading reports whether any list is being read.
func (s *Server) Reading() bool { return len(s.reads) > 0 }

func (s *Server) readingTools() bool {
	read := s.reads[wire.ListTools]
	return read != nil && read.pause == nil
}

// WhenLive calls then once the running server has listed its tools, or with
// the reason why it has not. It starts the server if need be.
func (s *Server) WhenLive(then func(*Failure)) {
	s.used = true
	s.lastUsed = time.Now()
	s.Refresh(then)
}

// Refresh is WhenLive for the cache's sake: a server that it has to start stops
// again as soon as its lists are read.
func (s *Server) Refresh(then func(*Failure)) {
	if s.ready && !s.HasCatalog() {
		s.RereadTools()
	}
	if s.ready && !s.readingTools() && len(s.waiters) == 0 {
		then(nil)
		return
	}
	s.waiters = append(s.waiters, then)
	s.committed, s.wanted = true, true
	s.advance()
}

// WhenSettled is WhenLive, except that a cached catalog will do as long as
// nobody is waiting for a newer one.
func (s *Server) WhenSettled(then func(*Failure)) {
	if s.HasCatalog() && !s.readingTools() && len(s.waiters) == 0 {
		then(nil)
		return
	}
	s.WhenLive(then)
}

// RereadTools reads the tool list again, for servers that change it silently.
func (s *Server) RereadTools() {
	if s.ready && !s.readingTools() {
		s.read(wire.Tools, false)
	}
}

func (s *Server) readLists() {
	s.unsaved, s.known.Stale = true, false
	for _, list := range wire.Lists {
		if s.Offers(list.Capability) {
			s.read(list, false)
		} else {
			s.replace(list, nil, false)
		}
	}
	if !s.readingTools() {
		s.releaseWaiters(nil)
	}
	s.saveWhenDone()
}

func (s *Server) noteListChange(m *wire.Message) {
	for _, list := range wire.Lists {
		if m.Method != list.Changed || !s.ready || !s.Offers(list.Capability) {
			continue
		}
		if read := s.reads[list.Method]; read != nil {
			read.again = true
		} else {
			s.read(list, true)
		}
	}
}

func (s *Server) read(list wire.List, announced bool) {
	read := &listRead{list: list, announced: announced, cursors: map[string]bool{}}
	s.reads[list.Method] = read
	s.askPage(read, "")
}

// request builds a request of the proxy's own, in the connection's era.
func (s *Server) request(method string, params []byte) *wire.Message {
	if s.Modern() {
		return s.client.Stamp(wire.Request(method, params))
	}
	return wire.Request(method, params)
}

func (s *Server) askPage(read *listRead, cursor string) {
	request := s.request(read.list.Method, wire.Empty)
	if cursor != "" {
		request = request.With("cursor", wire.Quote(cursor))
	}
	s.ask(request, func(page *wire.Message) {
		if s.reads[read.list.Method] == read {
			s.takePage(read, page)
		}
	}, func(failure *Failure) {
		if s.reads[read.list.Method] == read {
			delete(s.reads, read.list.Method)
			if read.list == wire.Tools {
				s.releaseWaiters(failure)
			}
		}
	})
}

func (s *Server) takePage(read *listRead, page *wire.Message) {
	read.pages = append(read.pages, page)
	cursor := page.Text("nextCursor")
	switch {
	case page.IsError:
		read.pages = []*wire.Message{page}
	case cursor == "" || read.cursors[cursor]:
	case read.list != wire.Tools && len(read.pages) >= mostOtherPages:
		read.pages = nil
	case len(read.pages) < mostToolPages:
		read.cursors[cursor] = true
		s.askPage(read, cursor)
		return
	}
	s.finishRead(read)
}

func (s *Server) finishRead(read *listRead) {
	list, pages := read.list, read.pages
	delete(s.reads, list.Method)
	// Of a server's errors only "no such method" will be the same tomorrow.
	if list != wire.Tools && len(pages) == 1 && pages[0].IsError && string(pages[0].Field("code")) != "-32601" {
		pages = nil
	}
	changed := s.replace(list, pages, read.announced)
	if list == wire.Tools {
		s.releaseWaiters(nil)
	}
	switch {
	case !read.again || !s.ready || s.reads[list.Method] != nil:
		s.saveWhenDone()
	case changed:
		s.read(list, true)
	default:
		s.saveWhenDone()
		later := &listRead{list: list}
		s.reads[list.Method] = later
		later.pause = s.Loop.After(rereadPause, func() {
			if s.reads[list.Method] == later {
				s.read(list, true)
			}
		})
	}
}

func (s *Server) replace(list wire.List, pages []*wire.Message, announced bool) (changed bool) {
	before := s.Pages(list)
	if s.known.Lists == nil {
		s.known.Lists = map[string][]*wire.Message{}
	}
	s.known.Lists[list.Method] = pages
	changed = !slices.EqualFunc(before, pages, func(a, b *wire.Message) bool {
		return bytes.Equal(a.Field(list.Items), b.Field(list.Items))
	})
	if changed {
		s.unsaved = true
		s.Observer.ListRead(list, announced || before == nil)
	}
	return changed
}

func (s *Server) releaseWaiters(failure *Failure) {
	waiters := s.waiters
	s.waiters = nil
	for _, waiter := range waiters {
		waiter(failure)
	}
}

func (s *Server) saveWhenDone() {
	if len(s.reads) == 0 {
		s.save()
	}
}

func (s *Server) save() {
	if s.unsaved && s.Hello() != nil && s.HasCatalog() {
		s.Cache.Store(s.cacheKey, s.known)
		s.unsaved = false
	}
}

func (s *Server) abandonReads() {
	if !s.readingTools() {
		s.save()
	}
	s.unsaved = false
	for _, read := range s.reads {
		read.pause.Stop()
	}
	clear(s.reads)
}
