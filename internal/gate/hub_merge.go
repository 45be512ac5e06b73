package gate

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"mcpgate/internal/catalog"
	"mcpgate/internal/upstream"
	"mcpgate/internal/wire"
)

const (
	// listPatience is short, because hosts ask for these lists before they go to work.
	listPatience = 3 * time.Second
	// twinMark, and a server's prefix, go before a URI that an earlier server has too.
	twinMark = "mcp-gate://"
)

// itemKey is the member that identifies an item of a list.
var itemKey = map[string]string{wire.ListPrompts: "name", wire.ListResources: "uri", wire.ListTemplates: "uriTemplate"}

type merger struct {
	listed map[wire.List]bool // by the host, since it was last told of a change
	twins  map[string]bool    // the marked URIs that the host has subscribed to
	reread map[*member]bool
}

// whenListsRead also reads the lists that may not be cached, once. enough may end the wait early.
func (h *hub) whenListsRead(r *request, enough func() bool, then func()) {
	for _, m := range h.members {
		lacks := func(list wire.List) bool { return m.server.Offers(list.Capability) && m.server.Pages(list) == nil }
		if !h.reread[m] && !h.missing[m] && !m.server.Running() && slices.ContainsFunc(wire.Lists[1:], lacks) && !enough() {
			h.reread[m], h.missing[m] = true, true
			m.server.Refresh(func(*upstream.Failure) {
				delete(h.missing, m)
				h.progress()
			})
		}
	}
	h.await(r, listPatience, func() bool {
		return enough() || h.filled() && !slices.ContainsFunc(h.members, func(m *member) bool { return m.server.Reading() })
	}, then)
}

func (h *hub) mergeList(r *request, list wire.List) {
	h.whenListsRead(r, func() bool { return false }, func() {
		var merged [][]byte
		key, owners := itemKey[list.Method], map[string]*member{}
		for _, m := range h.members {
			for _, item := range catalog.Items(list, m.server.Pages(list)) {
				own, raw := item.Get(key).Str, []byte(item.Raw)
				if list.Method == wire.ListPrompts {
					raw, _ = sjson.SetRawBytes(raw, key, wire.Quote(m.prefix+separator+own)) // fails only on a bad path
				} else if first := owners[own]; first != nil && first != m {
					raw, _ = sjson.SetRawBytes(raw, key, wire.Quote(m.twinURI(own)))
				} else {
					owners[own] = m
				}
				merged = append(merged, raw)
			}
		}
		h.listed[list] = true
		r.answer(wire.Result(wire.Empty).With(list.Items, wire.Array(merged)))
	})
}

// route sends a request about a prompt, a resource or a task to the server that has it.
func (h *hub) route(r *request) {
	switch ref := r.Get("ref", "type").Str; {
	case r.Method == wire.GetPrompt:
		m, own := h.split(r.Text("name"))
		h.tryEach(r, r.With("name", wire.Quote(own)), m)
	case r.Method == wire.Complete && ref == "ref/prompt":
		m, own := h.split(r.Get("ref", "name").Str)
		h.tryEach(r, r.WithPath("ref", "name", wire.Quote(own)), m)
	case r.Method == wire.Complete:
		owners, own := h.resourceOwners(r.Get("ref", "uri").Str)
		h.tryEach(r, r.WithPath("ref", "uri", wire.Quote(own)), owners...)
	case r.Method == wire.ReadResource || r.Method == wire.Subscribe || r.Method == wire.Unsubscribe:
		uri := r.Text("uri")
		h.whenListsRead(r, func() bool { return h.resourceOwner(uri) != nil }, func() {
			owners, own := h.resourceOwners(uri)
			if r.Method != wire.ReadResource && own != uri {
				h.twins[uri] = r.Method == wire.Subscribe
			}
			h.tryEach(r, r.With("uri", wire.Quote(own)), owners...)
		})
	case strings.HasPrefix(r.Method, "tasks/") && r.Text("taskId") != "":
		h.tryEach(r, r.Message, filter(h.members, func(m *member) bool { return m.server.KnowsTask(r.Text("taskId")) })...)
	default:
		r.answer(wire.MethodNotFound())
	}
}

// tryEach asks one server after another until one has no error.
func (h *hub) tryEach(r *request, message *wire.Message, members ...*member) {
	if len(members) == 0 || members[0] == nil {
		r.answer(wire.Error(mcp.INVALID_PARAMS, fmt.Sprintf("mcp-proxy: no server of the hub has what this %s names; list again to see what there is", r.Method)))
		return
	}
	r.forward(members[0], message, func(reply *wire.Message) {
		switch {
		case reply.IsError && len(members) > 1:
			h.tryEach(r, message, members[1:]...)
		case r.Method == wire.ReadResource && !members[0].server.Modern():
			r.answer(reply) // a modern host needs its cache hints
		default:
			r.reply(reply)
		}
	})
}

// resourceOwners returns the servers that may have a URI, the likeliest first.
func (h *hub) resourceOwners(uri string) (owners []*member, own string) {
	if rest, found := strings.CutPrefix(uri, twinMark); found {
		prefix, own, _ := strings.Cut(rest, "/")
		return []*member{h.byPrefix[prefix]}, own
	}
	if m := h.resourceOwner(uri); m != nil {
		return []*member{m}, uri
	}
	byTemplate := filter(h.members, func(m *member) bool {
		return m.listsAny(func(listed string) bool {
			start, _, isTemplate := strings.Cut(listed, "{")
			return isTemplate && strings.HasPrefix(uri, start)
		})
	})
	// A result may link to what no list has.
	running := filter(h.members, func(m *member) bool {
		return m.server.Serving() && m.server.Offers("resources") && !slices.Contains(byTemplate, m)
	})
	return append(byTemplate, running...), uri
}

// resourceOwner returns the first server that lists this very URI or template, or nil.
func (h *hub) resourceOwner(uri string) *member {
	for _, m := range h.members {
		if m.listsAny(func(listed string) bool { return listed == uri }) {
			return m
		}
	}
	return nil
}

func (m *member) listsAny(fits func(uri string) bool) bool {
	return slices.ContainsFunc(wire.Lists[2:], func(list wire.List) bool {
		return slices.ContainsFunc(catalog.Items(list, m.server.Pages(list)), func(item gjson.Result) bool { return fits(item.Get(itemKey[list.Method]).Str) })
	})
}

func (m *member) twinURI(uri string) string { return twinMark + m.prefix + "/" + uri }
