package gate

// A host is what is known of one MCP client's habits.
type host struct {
	// followsChanges: new tools reach its model after tools/list_changed.
	followsChanges bool
	// ignoresChanges: they never do. An unknown host has neither flag, because
	// listing again does not prove that it uses the result.
	ignoresChanges bool
	// fallsBack: it sends initialize when server/discover is declined.
	fallsBack bool
	// parsesText: it takes a text that is JSON for structured content, and fails unless that is an object.
	parsesText bool
}

// InspectName is the client name of "mcp-proxy inspect".
const InspectName = "mcp-proxy-inspect"

// hosts is keyed by clientInfo.name.
var hosts = map[string]host{
	"claude-code":           {followsChanges: true, fallsBack: true},
	"gemini-cli-mcp-client": {followsChanges: true, parsesText: true},
	"opencode":              {followsChanges: true},
	"codex-mcp-client":      {ignoresChanges: true},
	"claude-ai":             {ignoresChanges: true}, // Claude Desktop, by others' reports
	"cursor-vscode":         {ignoresChanges: true}, // by others' reports
	InspectName:             {followsChanges: true},
}
