package install

import (
	"strings"
	"testing"
)

func (d *desk) addingRule(p *Plan) error   { return p.InstallRule(d.at) }
func (d *desk) removingRule(p *Plan) error { return p.RemoveRule(d.at) }

func TestRuleComesAndGoesWithoutATrace(t *testing.T) {
	for _, c := range []struct {
		sample, as string
		holds      []string // in CLAUDE.md
	}{
		{"rules--agents-only.md", "AGENTS.md", []string{"@AGENTS.md\n\n" + beginMarker}},
		{"rules--import-only.md", "CLAUDE.md", []string{"@AGENTS.md\n\n" + beginMarker}},
		{"rules--symlink-as-text.md", "CLAUDE.md", []string{"!" + beginMarker}},
		{"rules--lone-marker-crlf.md", "CLAUDE.md", []string{"KEEP: written", "example only", "KEEP: last line.\r\n\r\n" + beginMarker + "\r\n"}},
	} {
		d := newDesk(t, "claude-code")
		d.write(c.as, d.sample(c.sample))
		before := d.read("CLAUDE.md") + d.read("AGENTS.md")
		d.do(d.addingRule)
		once := d.read("CLAUDE.md")
		d.mentions(once, c.holds...)
		d.do(d.addingRule)
		d.equal(d.read("CLAUDE.md"), once)
		d.do(d.removingRule)
		d.equal(d.read("CLAUDE.md")+d.read("AGENTS.md"), before)
	}
}

func TestImportedRuleIsNotRepeated(t *testing.T) {
	d := newDesk(t, "claude-code")
	d.write("CLAUDE.md", "@AGENTS.md\n")
	d.write("AGENTS.md", Rule())
	d.do(d.addingRule)
	d.equal(d.read("CLAUDE.md"), "@AGENTS.md\n")
}

func TestSharedRuntimesBlockIsReplaced(t *testing.T) {
	d := newDesk(t, "claude-code")
	d.write("CLAUDE.md", "A\n<!-- shared-mcp-runtime:dynamic-tool-rule:start -->\nold\n<!-- shared-mcp-runtime:dynamic-tool-rule:end -->\nB\n")
	d.do(d.addingRule)
	d.equal(d.read("CLAUDE.md"), "A\n"+Rule()+"\nB\n")
}

func FuzzRuleBlock(f *testing.F) {
	for _, seed := range []string{"", "text", "text\r\n", "\r", "\ufeff", beginMarker + "\nmine\n", "```\n" + Rule() + "\n```\n", "a\n" + Rule() + "\nb\n" + Rule()} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		m := readMarkdown(text)
		if m.openFence && len(m.blocks) == 0 {
			return // the installer refuses these
		}
		with := readMarkdown(m.withRule(false))
		if len(with.blocks) != 1 || !strings.Contains(with.text, "set_task_context") {
			t.Fatalf("%q has %d blocks", with.text, len(with.blocks))
		}
		if back := with.withoutRule(); len(m.blocks) == 0 && back != text {
			t.Fatalf("%q came back as %q", text, back)
		}
	})
}

func TestNewFilePointsToTheOneThatItHides(t *testing.T) {
	d := newDesk(t, "codex")
	d.write("CLAUDE.md", "Mine.\n")
	d.write("opencode.json", "{}")
	d.do(d.addingRule)
	d.mentions(d.read("AGENTS.md"), pointer+"CLAUDE.md\n")
	d.do(d.removingRule)
	d.equal(d.read("AGENTS.md"), missing)
}
