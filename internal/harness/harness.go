// Package harness knows where each coding agent keeps its servers, its
// instructions and its per-tool rules.
package harness

import (
	"fmt"
	"slices"
	"strings"
)

// A Scope is how widely a config applies.
type Scope string

// The scopes. Local is one user's config for one project.
const (
	Project Scope = "project"
	User    Scope = "user"
	Local   Scope = "local"
)

// Scopes lists them in the order in which a config is looked for.
var Scopes = []Scope{Project, User, Local}

// A Harness is one row of the table. In a path, "~" is the home folder and a
// {word} is one of Machine's folders; any other path starts at the project. Of
// several paths the first that exists counts, and else the first without a "?".
type Harness struct {
	Name  string
	Title string

	Configs map[Scope][]string
	Root    string // the key that holds the servers
	// LocalInProjects: the local scope is projects["<folder>"] of its file.
	LocalInProjects bool
	StrictJSON      bool // a comment or a trailing comma hides every server
	// Layered: entries of one name in several files are merged key by key.
	Layered bool
	// MergesEntries: so are the keys of one entry, even its command and its args.
	MergesEntries bool
	SearchesUp    bool // it finds a project's config from a subfolder

	Type         string // the "type" of a new entry, if it needs one
	CommandArray bool   // "command" is the whole command line, and there is no "args"
	EnvKey       string // if not "env"
	Variable     string // how an entry refers to a variable, with %s; "" if it cannot
	InheritsEnv  bool   // servers get the harness's whole environment
	UsesCwd      bool
	NamePattern  string // that a server's name must fit

	Terminal bool // it starts servers with the shell's PATH
	Defers   bool // it keeps schemas out of the context by itself
	// RunsUnasked: it runs some tools without a prompt unless a rule names them.
	RunsUnasked bool

	Instructions map[Scope][]string
	Preamble     string // that a new file in a rules folder needs
	Imports      bool   // it follows "@file" lines, and a CLAUDE.md hides AGENTS.md
	FirstOnly    bool   // it reads only the first of them that exists
	MostRead     int    // bytes of an instruction file; 0 is no limit

	VisibleKey string // in an entry: the only tools to be offered
	HiddenKey  string // in an entry: tools not to be offered
	readRules  func(*ruleReader)
}

// All is the table.
var All = []*Harness{
	{
		Name: "claude-code", Title: "Claude Code", Root: "mcpServers", LocalInProjects: true, StrictJSON: true, SearchesUp: true,
		Configs:  map[Scope][]string{Project: {".mcp.json"}, User: {"{claude-state}/.claude.json"}, Local: {"{claude-state}/.claude.json"}},
		Variable: "${%s}", InheritsEnv: true, Terminal: true, Defers: true, Imports: true,
		Instructions: map[Scope][]string{Project: {"CLAUDE.md", ".claude/CLAUDE.md"}, User: {"{claude}/CLAUDE.md"}, Local: {"CLAUDE.local.md"}},
		readRules:    claudeRules,
	},
	{
		Name: "claude-desktop", Title: "Claude Desktop", Root: "mcpServers", StrictJSON: true,
		Configs: map[Scope][]string{User: {"{msix}/Claude/claude_desktop_config.json", "{apps}/Claude/claude_desktop_config.json"}},
	},
	{
		Name: "cursor", Title: "Cursor", Root: "mcpServers", Variable: "${env:%s}",
		Configs:      map[Scope][]string{Project: {".cursor/mcp.json"}, User: {"~/.cursor/mcp.json"}},
		Instructions: map[Scope][]string{Project: {".cursor/rules/mcp-proxy.mdc"}},
		Preamble:     "---\nalwaysApply: true\n---\n",
	},
	{
		Name: "vscode", Title: "VS Code", Root: "servers", Type: "stdio", Variable: "${env:%s}", InheritsEnv: true, UsesCwd: true,
		Configs:      map[Scope][]string{Project: {".vscode/mcp.json"}, User: {"{apps}/Code/User/mcp.json", "{apps}/Code - Insiders/User/mcp.json"}},
		Instructions: map[Scope][]string{Project: {".github/copilot-instructions.md", "AGENTS.md"}, User: {"~/.copilot/copilot-instructions.md"}},
	},
	{
		Name: "windsurf", Title: "Windsurf", Root: "mcpServers", Variable: "${env:%s}", HiddenKey: "disabledTools",
		Configs: map[Scope][]string{
			Project: {".devin/mcp_config.json"}, Local: {".devin/mcp_config.local.json"},
			User: {"~/.codeium/windsurf/mcp_config.json", "{xdg-or-appdata}/devin/mcp_config.json", "~/.codeium/mcp_config.json"},
		},
		Instructions: map[Scope][]string{
			Project: {".devin/rules/mcp-proxy.md"}, Local: {".devin/rules/mcp-proxy.md"},
			User: {"~/.codeium/windsurf/memories/global_rules.md"},
		},
		Preamble: "---\ntrigger: always_on\n---\n", MostRead: 6000,
	},
	{
		Name: "codex", Title: "Codex", Root: "mcp_servers", Layered: true, MergesEntries: true, UsesCwd: true, NamePattern: `^[a-zA-Z0-9_:@/.-]+$`,
		Configs:  map[Scope][]string{Project: {".codex/config.toml"}, User: {"{codex}/config.toml"}},
		Terminal: true, Defers: true, RunsUnasked: true, MostRead: 32 << 10,
		Instructions: map[Scope][]string{Project: {"?AGENTS.override.md", "AGENTS.md"}, User: {"?{codex}/AGENTS.override.md", "{codex}/AGENTS.md"}},
		VisibleKey:   "enabled_tools", HiddenKey: "disabled_tools", readRules: codexRules,
	},
	{
		Name: "opencode", Title: "OpenCode", Root: "mcp", Type: "local", CommandArray: true, EnvKey: "environment", Layered: true, SearchesUp: true, FirstOnly: true,
		Configs: map[Scope][]string{
			Project: {"opencode.json", "opencode.jsonc", ".opencode/opencode.json", ".opencode/opencode.jsonc"},
			User:    {"{opencode-file}", "{xdg}/opencode/opencode.json", "{xdg}/opencode/opencode.jsonc"},
		},
		Variable: "{env:%s}", InheritsEnv: true, UsesCwd: true, Terminal: true, RunsUnasked: true,
		Instructions: map[Scope][]string{Project: {"AGENTS.md", "CLAUDE.md"}, User: {"{xdg}/opencode/AGENTS.md", "~/.claude/CLAUDE.md"}},
		readRules:    openCodeRules,
	},
	{
		Name: "gemini", Title: "Gemini CLI", Root: "mcpServers", Variable: "${%s}", Layered: true, UsesCwd: true, Terminal: true,
		Configs:      map[Scope][]string{Project: {".gemini/settings.json"}, User: {"~/.gemini/settings.json"}},
		Instructions: map[Scope][]string{Project: {"{context-file}"}, User: {"~/.gemini/{context-file}"}},
		VisibleKey:   "includeTools", HiddenKey: "excludeTools", readRules: geminiRules,
	},
	{
		Name: "zed", Title: "Zed", Root: "context_servers", InheritsEnv: true, FirstOnly: true,
		Configs: map[Scope][]string{Project: {".zed/settings.json"}, User: {"{zed}/settings.json", "{apps}/Zed/settings.json"}},
		Instructions: map[Scope][]string{
			Project: {"?.rules", "?.cursorrules", "?.windsurfrules", "?.clinerules", "?.github/copilot-instructions.md", "?AGENT.md", "AGENTS.md", "CLAUDE.md", "GEMINI.md"},
			User:    {"{zed}/AGENTS.md"},
		},
	},
	{
		Name: "cline", Title: "Cline", Root: "mcpServers", StrictJSON: true, Variable: "${env:%s}", UsesCwd: true,
		Configs: map[Scope][]string{Project: {".cline/mcp.json"}, User: {
			"{apps}/Code/User/globalStorage/saoudrizwan.claude-dev/settings/cline_mcp_settings.json",
			"~/.cline/data/settings/cline_mcp_settings.json", "~/.cline/mcp.json",
		}},
		Instructions: map[Scope][]string{Project: {"?.clinerules", ".clinerules/mcp-proxy.md"}, User: {"~/Documents/Cline/Rules/mcp-proxy.md"}},
	},
}

// Generic is any other harness that reads "mcpServers". It has no known paths
// but the default of --config.
var Generic = &Harness{
	Name: "generic", Title: "your harness", Root: "mcpServers", Variable: "${%s}",
	Configs: map[Scope][]string{Project: {".mcp.json"}},
}

// Names lists the values of --harness.
func Names() []string {
	var names []string
	for _, h := range All {
		names = append(names, h.Name)
	}
	return append(names, "generic", "custom")
}

// Named finds a harness.
func Named(name string) (*Harness, error) {
	if name == "generic" || name == "custom" {
		return Generic, nil
	}
	if i := slices.IndexFunc(All, func(h *Harness) bool { return h.Name == name }); i >= 0 {
		return All[i], nil
	}
	return nil, fmt.Errorf("there is no harness %q; use one of %s", name, strings.Join(Names(), ", "))
}
