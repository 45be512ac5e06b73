package install

import (
	"fmt"
	"slices"
	"strings"

	"mcpgate/internal/configfile"
	"mcpgate/internal/gate"
	"mcpgate/internal/harness"
	"mcpgate/internal/settings"
)

// Values of --added.
const (
	addedArgs  = "args"  // the entry had no args
	addedTools = "tools" // all the control tools joined its list of visible tools
)

// carried is what an entry still lacks for the proxy to enforce its harness's rules.
type carried struct {
	flags    []string
	visible  *configfile.Node // the entry's list of visible tools, if it has one
	controls []string         // the control tools that are missing from that list
	obstacle string
}

// carry compares the harness's rules on e with the flags that it has.
func (p *Plan) carry(c config, e *entry, has *settings.Flags) (carried, error) {
	rules, err := p.Machine.Rules(c.Location, e.name, e.node, p.openIfPresent)
	result := carried{obstacle: rules.Obstacle}
	add := func(flag string, present settings.Globs, globs ...settings.Glob) {
		for _, glob := range globs {
			if !slices.Contains(present, glob) {
				result.flags = append(result.flags, flag, string(glob))
			}
		}
	}
	if list := e.node.Get(c.Harness.VisibleKey); list.Kind() == configfile.Array && c.Harness.VisibleKey != "" {
		result.visible = list
		result.controls = without(harness.ControlTools, list.Strings())
		listed := visibleGlobs(list)
		// A second --allow would widen one that the user wrote.
		if len(has.Inline.Allow) == 0 || len(result.controls) == 0 && len(without(has.Added, []string{addedArgs})) > 0 {
			add("--allow", has.Inline.Allow, listed...)
		}
		rules.Deny = append(rules.Deny, without(has.Inline.Allow, listed)...)
		if len(listed) == 0 {
			rules.Deny = append(rules.Deny, "*")
		}
		if has.Code && !slices.Contains(list.Strings(), gate.CodeTool) {
			p.warn("The %s of %s hides %s; add it there.", c.Harness.VisibleKey, e.name, gate.CodeTool)
		}
	}
	add("--deny", has.Inline.Deny, rules.Deny...)
	add("--no-action", has.Inline.NoAction, rules.Ask...)
	if unreadable := settings.Defaults().GateFlags().Parse(result.flags); unreadable != nil {
		result.obstacle = fmt.Sprintf("one of its rules cannot become a filter (%v); correct that rule", unreadable)
	}
	return result, err
}

func visibleGlobs(list *configfile.Node) (globs []settings.Glob) {
	for _, name := range without(list.Strings(), harness.ControlTools) {
		name, _, _ = strings.Cut(name, "(") // Gemini CLI allows "name(...)"
		if name != "" {
			globs = append(globs, settings.Literal(name))
		}
	}
	return globs
}

// added returns the values of --added that record the change to the visible list.
func (c carried) added() []string {
	if len(c.controls) == len(harness.ControlTools) {
		return []string{addedTools}
	}
	return c.controls
}

func addedFlag(values []string) []string {
	if len(values) == 0 {
		return nil
	}
	return []string{"--added=" + strings.Join(values, ",")}
}

func without[S ~[]T, T comparable](items S, unwanted []T) S {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return slices.Contains(unwanted, item) })
}

func (p *Plan) warnOfApprovals() {
	p.warn("Approving set_task_context approves whatever its action can run. " +
		"To narrow that, wrap with --no-action GLOB (the harness asks as before) or --deny GLOB.")
	p.warn("Rules that are kept in a GUI, in an agent's own file or on a teammate's machine cannot be seen from here, " +
		"and do not cover action; repeat them with those flags.")
}
