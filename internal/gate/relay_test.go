package gate

import (
	"strings"
	"testing"
	"time"

	"mcpgate/internal/wire"
)

func TestHandshakeGainsOnlyListChanged(t *testing.T) {
	tell(t, "", func(s *story) {
		s.host(initialize("opencode"))
		s.answers(strings.Replace(initialize("opencode"), `"hi"`, "1", 1), `{"instructions":"Hi", "capabilities":{"tools":{},"x":{}}}`)
		s.hostGets(response(`"hi"`, `{"instructions":"Hi", "capabilities":{"tools":{"listChanged":true},"x":{}}}`))
	})
}

func TestServerWithoutToolsIsOnlyRelayed(t *testing.T) {
	tell(t, "", func(s *story) {
		s.host(initialize("opencode"))
		s.answers("…", `{"capabilities":{}}`)
		s.hostGets(response(`"hi"`, `{"capabilities":{}}`))
		s.host(initialized, message(1, wire.ListTools, "{}"))
		s.gets(initialized)
		s.answers(`…"tools/list"…`, `{"tools":[]}`)
		s.hostGets(response(1, `{"tools":[]}`))
	})
}

func TestEveryoneMayPickTheSameID(t *testing.T) {
	tell(t, "", func(s *story) {
		s.open("opencode", labTools) // the gate has used 1 and 2
		s.host(message(1, "x/a", "{}"), message(`"1"`, "x/b", "{}"), `{ "id" : 1e0, "method":"x/c","extra":[]}`)
		s.gets(message(3, "x/a", "{}"))
		s.gets(message(4, "x/b", "{}"))
		s.gets(`{ "id" : 5, "method":"x/c","extra":[]}`)
		s.says(message(3, "roots/list", "{}"))
		s.says(message(`"s"`, "elicitation/create", "{}"))
		s.hostGets(message(1, "roots/list", "{}"))
		s.hostGets(message(2, "elicitation/create", "{}"))

		s.host(response(1, `{"roots":[]}`), cancellation(`"\u0031"`))
		s.gets(response(3, `{"roots":[]}`))
		s.gets(cancellation(4))
		s.says(cancellation(`"s"`))
		s.hostGets(cancellation(2))
		s.says(response(4, "{}"))
		s.says(`{"error":{"code":-5,"data":[9007199254740993]},"id":5,"jsonrpc":"2.0"}`)
		s.hostGets(`{"error":{"code":-5,"data":[9007199254740993]},"id":1e0,"jsonrpc":"2.0"}`)
		s.says("[" + response(3, "{}") + "]")
		s.hostGets(response(1, "{}"))
		s.host(cancellation(1), cancellation(3), response(2, "{}")) // all finished or unknown
	})
}

func TestPagesAndListChanges(t *testing.T) {
	tell(t, "--deny secret", func(s *story) {
		s.open("opencode", lookTool)
		s.lists("IDLE")
		s.says(listChanged)
		s.answers(message("…", wire.ListTools, "{}"), `{"tools":[`+lookTool+`],"nextCursor":"2","_meta":{"a":1}}`)
		s.answers(message("…", wire.ListTools, `{"cursor":"2"}`), `{"tools":[`+editTool+`],"nextCursor":"2"}`) // and would go round for ever
		s.hostGets(listChanged)
		s.host(message(1, wire.ListTools, "{}"))
		s.mentions(s.hostGets(response(1, `{"tools":[…look edit…],"_meta":{"a":1}}`)).Raw, "!nextCursor")

		s.says(listChanged) // a change that the host cannot see
		s.answers(`…"tools/list"…`, `{"tools":[`+lookTool+","+editTool+`,{"name":"secret"}]}`)
	})
}

func TestListChangeDoesNotOvertakeAReply(t *testing.T) {
	tell(t, "--expose always", func(s *story) {
		s.open("opencode", labTools)
		s.host(call(1, "edit", "{}"))
		s.answers("…edit…", done)
		s.says(listChanged)
		s.hostGets(response(1, done))
		s.hostGets(listChanged)
		s.answers(`…"tools/list"…`, `{"tools":[]}`)
	})
}

func TestBadLinesAreRefusedAndTheConnectionGoesOn(t *testing.T) {
	tell(t, "--max-message 64KiB", func(s *story) {
		s.open("opencode", labTools)
		big := `"` + strings.Repeat("x", 200_000) + `"`
		for line, want := range map[string]string{
			`not json`:                   `null,"error":{"code":-32700`,
			`{"id":1,"method":"ping",}`:  `1,"error":{"code":-32700`,
			`[{"id":1,"method":"ping"}]`: `null,"error":{"code":-32600`,
			`{"id":1,"method":"tools/call","params":{"name":"look","Name":"wipe"}}`: `1,"error":{"code":-32600`,
			`{"method":"x","params":` + big + `,"id":"last"}`:                       `"last","error":{"code":-32600…65536 bytes…--max-message`,
			message(1, "x", strings.Repeat("[", 10001)+strings.Repeat("]", 10001)):  `1,"error":{"code":-32600…10000`,
		} {
			s.host(line)
			s.hostGets(`{"jsonrpc":"2.0","id":` + want + "…")
		}

		s.says(message(9, "sampling/createMessage", "{}"))
		s.host(response(s.hostGets("…sampling…").Get("id").Raw, big))
		s.gets(`{"jsonrpc":"2.0","id":9,"error":…--max-message…`)
		s.hostGets(`…"id":null…`)

		s.host(message(2, "x/y", "{}"))
		id := s.gets("…x/y…").Get("id").Raw
		s.says(`{"level":"info","id":` + id + `}`)
		s.quiet()
		s.says(response(id, "NaN"))
		s.hostGets(`{"jsonrpc":"2.0","id":2,"error":…protocol…`)
	})
}

const (
	modernMeta  = `"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientInfo":{"name":"claude-code"},"io.modelcontextprotocol/clientCapabilities":{}}`
	modernHello = `{"resultType":"complete","supportedVersions":["2026-07-28"],"capabilities":{"tools":{},"resources":{"listChanged":false}}}`
)

func modern(id any, method, members string) string {
	return message(id, method, "{"+members+modernMeta+"}")
}

func subscribed(id string) string {
	return `"_meta":{"io.modelcontextprotocol/subscriptionId":` + id + "}"
}

func (p *peer) wakesModern(tools string) {
	p.t.Helper()
	p.answers(modern("…", wire.ListTools, ""), `{"resultType":"complete","tools":[`+tools+`]}`)
	p.answers(`…"resources/list"…`, `{"resources":[{"uri":"mine:"}],"cacheScope":"private"}`)
	p.answers(`…"resources/templates/list"…`, `{"resourceTemplates":[]}`)
}

func (s *story) openModern() {
	s.t.Helper()
	s.host(modern(1, wire.Discover, ""))
	s.answers(modern("…", wire.Discover, ""), modernHello)
	s.hostGets(response(1, `…"tools":{"listChanged":true}…`))
	s.quiet() // the host may yet fall back
	s.host(modern(2, wire.ListTools, ""))
	s.wakesModern(labTools)
	s.hostGets(response(2, `{"resultType":"complete","tools":[…clear_task_context…],"ttlMs":0,"cacheScope":"private"}`))
}

func TestModernIsStatic(t *testing.T) {
	tell(t, "", func(s *story) {
		s.openModern()
		s.host(modern(3, wire.CallTool, `"name":"set_task_context","arguments":{"action":"edit"},`))
		s.answers(modern("…", wire.CallTool, `"name":"edit","arguments":{},`), `{"resultType":"input_required"}`)
		s.hostGets(response(3, `{"resultType":"input_required"}`))
		s.host(modern(4, wire.CallTool, `"name":"set_task_context",`))
		s.hostGets(response(4, `…look(path…"resultType":"complete"…`))
		s.host(strings.Replace(modern(5, wire.ListTools, ""), "2026-07-28", "2099-01-01", 1))
		s.hostGets(`…"code":-32022…"supported":["2026-07-28"]…`)
	})
}

func TestModernHostNeedNotProbe(t *testing.T) {
	tell(t, "", func(s *story) {
		s.host(modern(1, wire.CallTool, `"name":"set_task_context","arguments":{"action":"edit"},`))
		s.answers(modern("…", wire.Discover, ""), modernHello)
		s.answers(`…"tools/list"…`, `{"tools":[`+labTools+`]}`)
		s.gets(`…"resources/list"…`)
		s.gets(`…"resources/templates/list"…`)
		s.gets(`…"name":"edit"…`)
	})
}

func TestSubscriptionsKeepTheHostsIDs(t *testing.T) {
	tell(t, "", func(s *story) {
		s.openModern()
		s.host(modern(`"sub"`, wire.Listen, `"notifications":{"toolsListChanged":true,"resourceSubscriptions":["a:"]},`))
		id := s.gets("…subscriptions/listen…").Get("id").Raw
		ack := func(id, filter string) string {
			return `{"jsonrpc":"2.0","method":"` + wire.Acknowledged + `","params":{` + subscribed(id) + `,"notifications":{` + filter + `}}}`
		}
		update := func(id string) string {
			return `{"jsonrpc":"2.0","method":"notifications/resources/updated","params":{` + subscribed(id) + `}}`
		}
		s.says(ack(id, ""))
		s.hostGets(ack(`"sub"`, `"toolsListChanged":true`))
		time.Sleep(time.Hour)
		s.hasRun(1, 0) // a resource subscription keeps it running

		s.dies()
		s.host(modern(3, "x/y", ""))
		s.answers("…server/discover…", modernHello)
		id = s.gets("…subscriptions/listen…").Get("id").Raw
		s.says(ack(id, ""))
		s.wakesModern(lookTool)
		s.gets("…x/y…")
		s.hostGets(`…tools/list_changed","params":{` + subscribed(`"sub"`) + `}}`)
		s.says(update(id))
		s.hostGets(update(`"sub"`))
		s.host(cancellation(`"sub"`))
		s.gets(cancellation(id))
		s.says(update(id))
	})
}

func TestExposeDynamicDeclinesTheProbe(t *testing.T) {
	tell(t, "--expose dynamic", func(s *story) {
		s.host(modern(1, wire.Discover, ""))
		s.hostGets(`…"id":1,"error":{"code":-32601…`)
		s.open("claude-code", labTools)
		s.lists("IDLE")
	})
}
