package install

import (
	"regexp"
	"slices"
	"strings"

	"mcpgate/internal/configfile"
	"mcpgate/internal/jsonfile"
	"mcpgate/rules"
)

const (
	beginMarker = "<!-- mcp-proxy:begin -->"
	endMarker   = "<!-- mcp-proxy:end -->"
	// createdMarker, inside the block, says that the lines before it are ours too.
	createdMarker = "<!-- mcp-proxy:created-file -->"
)

// closers maps the marker that opens a block to the one that closes it.
var closers = map[string]string{
	beginMarker: endMarker,
	"<!-- shared-mcp-runtime:dynamic-tool-rule:start -->": "<!-- shared-mcp-runtime:dynamic-tool-rule:end -->",
}

// Rule returns the block as it goes into an instruction file.
func Rule() string { return beginMarker + "\n" + rules.Calling + endMarker }

// A block is a range of bytes from an opening marker to the end of its closing one.
type block struct{ from, to int }

type markdown struct {
	text      string
	blocks    []block
	prose     []string // the other lines that are outside code fences
	stray     bool     // a marker has no partner
	openFence bool
}

var fenceLine = regexp.MustCompile("^\\s*(`{3,}|~{3,})([^`]*)$")

// readMarkdown pairs a closing marker only with the opening one nearest to it, so
// the text after a stray marker is never taken for ours. Markers in code are text.
func readMarkdown(text string) markdown {
	m := markdown{text: text}
	fence, closer, from := "", "", 0
	at := len(text) - len(strings.TrimPrefix(text, jsonfile.BOM))
	for line := range strings.Lines(text[at:]) {
		content := strings.TrimRight(line, " \t\r\n")
		switch mark := fenceLine.FindStringSubmatch(content); {
		case fence != "":
			if mark != nil && strings.HasPrefix(mark[1], fence) && mark[2] == "" {
				fence = ""
			}
		case mark != nil:
			fence = mark[1]
		case closers[content] != "":
			m.stray = m.stray || closer != ""
			closer, from = closers[content], at
		case closer != "" && content == closer:
			m.blocks, closer = append(m.blocks, block{from, at + len(content)}), ""
		default:
			m.prose = append(m.prose, content)
		}
		at += len(line)
	}
	m.stray, m.openFence = m.stray || closer != "", fence != ""
	return m
}

func (m markdown) created() bool {
	return slices.ContainsFunc(m.blocks, func(b block) bool { return strings.Contains(m.text[b.from:b.to], createdMarker) })
}

// withRule returns the text with one current block. A new block ends as the text
// did, with or without a newline, which is how withoutRule can restore that.
func (m markdown) withRule(created bool) string {
	newline := configfile.Newline([]byte(m.text + "\n")) // as withoutRule will see it
	rule := Rule()
	if created || m.created() {
		rule = strings.Replace(rule, "\n", "\n"+createdMarker+"\n", 1)
	}
	rule = strings.ReplaceAll(rule, "\n", newline)
	switch {
	case len(m.blocks) > 0:
		first := m.blocks[0]
		m.blocks = m.blocks[1:]
		return m.text[:first.from] + rule + m.withoutRule()[first.to:]
	case strings.TrimPrefix(m.text, jsonfile.BOM) == "":
		return m.text + rule + newline
	case strings.HasSuffix(m.text, "\n"):
		return m.text + newline + rule + newline
	}
	return m.text + newline + newline + rule
}

func (m markdown) withoutRule() string {
	text, newline := m.text, configfile.Newline([]byte(m.text))
	for _, b := range slices.Backward(m.blocks) {
		before, after := text[:b.from], text[b.to:]
		if rest, ends := strings.CutPrefix(strings.TrimPrefix(after, "\r"), "\n"); ends {
			if after = rest; strings.HasSuffix(before, "\n"+newline) && (after == "" || strings.HasPrefix(after, newline)) {
				before = strings.TrimSuffix(before, newline)
			}
		} else if after == "" {
			before = strings.TrimSuffix(before, newline+newline)
		}
		text = before + after
	}
	return text
}

var importLine = regexp.MustCompile(`(?:^|\s)@([^\s]+\.md)\b`)

// imports returns the files that "@path" pulls in.
func (m markdown) imports() []string {
	var paths []string
	for _, line := range m.prose {
		for _, match := range importLine.FindAllStringSubmatch(line, -1) {
			paths = append(paths, match[1])
		}
	}
	return paths
}

var onlyAPath = regexp.MustCompile(`^[\w./\\~-]+\.(?i:md|mdc|txt)$`)

// isLinkStandIn recognises what git leaves of a symlink where it cannot make one.
func (m markdown) isLinkStandIn() bool { return onlyAPath.MatchString(m.text) }
