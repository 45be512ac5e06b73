package harness

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// A Machine is where the user's files are.
type Machine struct {
	OS     string
	Home   string
	Dir    string // the working folder
	Getenv func(string) string
}

// ThisMachine describes the machine that the program runs on.
func ThisMachine() (Machine, error) {
	dir, err := os.Getwd()
	home, _ := os.UserHomeDir() // without one there are only project configs
	return Machine{OS: runtime.GOOS, Home: home, Dir: dir, Getenv: os.Getenv}, err
}

// folder returns the meaning of a {word}, or "" if it has none here.
func (m Machine) folder(word string) string {
	xdg := cmp.Or(m.Getenv("XDG_CONFIG_HOME"), m.Home+"/.config")
	appData := cmp.Or(m.Getenv("APPDATA"), m.Home+"/AppData/Roaming")
	bySystem := func(linux, darwin, windows string) string {
		switch m.OS {
		case "darwin":
			return darwin
		case "windows":
			return windows
		}
		return linux
	}
	switch word {
	case "apps":
		return bySystem(xdg, m.Home+"/Library/Application Support", appData)
	case "xdg":
		return xdg
	case "xdg-or-appdata":
		return bySystem(xdg, xdg, appData)
	case "zed":
		return bySystem(xdg+"/zed", xdg+"/zed", appData+"/Zed")
	case "claude":
		return cmp.Or(m.Getenv("CLAUDE_CONFIG_DIR"), m.Home+"/.claude")
	case "claude-state":
		return cmp.Or(m.Getenv("CLAUDE_CONFIG_DIR"), m.Home)
	case "claude-managed":
		return bySystem("/etc/claude-code", "/Library/Application Support/ClaudeCode", `C:\Program Files\ClaudeCode`)
	case "gemini-system":
		return bySystem("/etc/gemini-cli", "/Library/Application Support/GeminiCli", `C:\ProgramData\gemini-cli`)
	case "codex":
		return cmp.Or(m.Getenv("CODEX_HOME"), m.Home+"/.codex")
	case "opencode-file":
		return m.Getenv("OPENCODE_CONFIG")
	case "msix":
		if found, _ := filepath.Glob(filepath.Join(m.Getenv("LOCALAPPDATA"), "Packages/Claude_*/LocalCache/Roaming")); len(found) > 0 {
			return found[0]
		}
	}
	return ""
}

// expand turns a path of the table into a real one, or "".
func (m Machine) expand(pattern, project string) string {
	path := strings.TrimPrefix(pattern, "?")
	switch {
	case (path[0] == '~' || path[0] == '{') && m.Home == "":
		return ""
	case path[0] == '~':
		return filepath.Join(m.Home, path[1:])
	case path[0] == '{':
		word, rest, _ := strings.Cut(path[1:], "}")
		if m.folder(word) == "" {
			return ""
		}
		return filepath.Join(m.folder(word), rest)
	}
	return filepath.Join(project, path)
}

// IsFile reports whether there is a file at path.
func IsFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// pick never chooses a new file over an existing one, which it might hide.
func (m Machine) pick(patterns []string, project string) string {
	fallback := ""
	for _, pattern := range patterns {
		path := m.expand(pattern, project)
		if IsFile(path) {
			return path
		}
		if fallback == "" && pattern[0] != '?' {
			fallback = path
		}
	}
	return fallback
}

// A Location is one scope of one harness's config.
type Location struct {
	Harness *Harness
	Scope   Scope
	Path    string
	Project string // the folder of the project that it belongs to, or the working folder
}

// IsTOML reports the file's format.
func (l Location) IsTOML() bool { return l.Harness.Name == "codex" }

// Locate returns a harness's config. With no scope, it is the first that exists.
func (m Machine) Locate(h *Harness, scope Scope) (Location, error) {
	var candidates []Location
	for _, s := range Scopes {
		if path := m.pick(h.Configs[s], m.Dir); path != "" && (scope == "" || scope == s) {
			candidates = append(candidates, m.settle(Location{h, s, path, m.Dir}))
		}
	}
	if len(candidates) == 0 {
		return Location{}, fmt.Errorf("%s has no %s config here; choose another --scope, or name the file with --config", h.Title, scope)
	}
	existing := slices.IndexFunc(candidates, func(l Location) bool { return IsFile(l.Path) })
	if h.LocalInProjects || existing < 0 { // ~/.claude.json always exists, and is only edited on request
		return candidates[0], nil
	}
	return candidates[existing], nil
}

// settle calls a project file in the home folder what it is: the user's config.
func (m Machine) settle(l Location) Location {
	if l.Scope == Project && slices.ContainsFunc(l.Harness.Configs[User], func(p string) bool { return m.expand(p, m.Dir) == l.Path }) {
		l.Scope = User
	}
	return l
}

// UpToRepository returns folder and, if it is in a git repository, its parents up to the root.
func UpToRepository(folder string) []string {
	for folders := []string{folder}; ; {
		last := folders[len(folders)-1]
		if _, err := os.Lstat(filepath.Join(last, ".git")); err == nil {
			return folders
		}
		if last == filepath.Dir(last) {
			return folders[:1]
		}
		folders = append(folders, filepath.Dir(last))
	}
}

// Installed returns every config that exists, for the project in folder.
func (m Machine) Installed(folder string) []Location {
	var found []Location
	for _, h := range All {
		for _, scope := range Scopes {
			for _, pattern := range h.Configs[scope] {
				project := folder
				if h.SearchesUp && scope == Project {
					folders := UpToRepository(folder)
					project = folders[max(0, slices.IndexFunc(folders, func(f string) bool { return IsFile(m.expand(pattern, f)) }))]
				}
				l := m.settle(Location{h, scope, m.expand(pattern, project), project})
				if IsFile(l.Path) && !slices.Contains(found, l) {
					found = append(found, l)
				}
			}
		}
	}
	return found
}

// Identify works out what the file at path is. h and scope may be unset. It
// reports whether the harness was given or the path told.
func (m Machine) Identify(path string, h *Harness, scope Scope) (l Location, sure bool) {
	if !filepath.IsAbs(path) {
		path = filepath.Join(m.Dir, path)
	}
	l = Location{Harness: cmp.Or(h, All[0]), Scope: Project, Path: filepath.Clean(path), Project: filepath.Dir(path)}
	best := 0
	for _, candidate := range All {
		for _, s := range Scopes {
			for _, pattern := range candidate.Configs[s] {
				if score, project := m.fit(pattern, l.Path); score > best && (h == nil || h == candidate) {
					best, l = score, Location{candidate, s, l.Path, project}
				}
			}
		}
	}
	if l.Scope = cmp.Or(scope, l.Scope); l.Scope == Local && l.Harness.LocalInProjects {
		l.Project = m.Dir
	}
	return l, h != nil || best > 0
}

// fit scores how well path matches a path of the table.
func (m Machine) fit(pattern, path string) (score int, project string) {
	const exact = 1000
	if pattern[0] != '~' && pattern[0] != '{' {
		if project, found := strings.CutSuffix(path, filepath.FromSlash("/"+pattern)); found {
			return exact/2 + len(pattern), cmp.Or(project, "/")
		}
		return 0, ""
	}
	if m.expand(pattern, m.Dir) == path {
		return exact, m.Dir
	}
	// Another user's or another system's file still tells by its name.
	tail := pattern[strings.IndexAny(pattern, "~}")+1:]
	if base := "/" + filepath.Base(tail); !slices.Contains([]string{"/mcp.json", "/settings.json", "/config.toml"}, base) {
		tail = base
	} else if tail == base {
		return 0, ""
	}
	if strings.HasSuffix(path, filepath.FromSlash(tail)) {
		return len(tail), m.Dir
	}
	return 0, ""
}

// InstructionFiles returns the file that the rule goes to, "" if the harness
// has none, and every file that may hold it. contextFile is Gemini's setting.
func (m Machine) InstructionFiles(l Location, contextFile string) (chosen string, all []string) {
	var patterns []string
	for _, pattern := range l.Harness.Instructions[l.Scope] {
		pattern = strings.ReplaceAll(pattern, "{context-file}", cmp.Or(contextFile, "GEMINI.md"))
		patterns, all = append(patterns, pattern), append(all, m.expand(pattern, l.Project))
	}
	return m.pick(patterns, l.Project), all
}

// Short writes a path as a person would type it.
func (m Machine) Short(path string) string {
	for _, base := range [][2]string{{m.Dir, ""}, {m.Home, "~"}} {
		if relative, err := filepath.Rel(base[0], path); err == nil && base[0] != "" && filepath.IsLocal(relative) {
			return filepath.Join(base[1], relative)
		}
	}
	return path
}
