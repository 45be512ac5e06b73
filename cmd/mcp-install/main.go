// Command mcp-install puts mcp-proxy into a coding agent's config, and takes it out again.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"unicode"

	"mcpgate/internal/harness"
	"mcpgate/internal/install"
	"mcpgate/internal/quietterm"
)

// An app is the command line, parsed.
type app struct {
	install.Options

	config, harness, scope string
	proxyPath              string
	dryRun                 bool
}

var errCancelled = errors.New("cancelled; nothing was written")

func main() {
	quietterm.Restore()
	// Caught, so that Ctrl-C cannot fall between two files of one plan.
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := (&app{}).commands().ExecuteContext(ctx)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "mcp-install:", printable(err.Error()))
		if errors.Is(err, errCancelled) {
			os.Exit(130)
		}
		os.Exit(1)
	}
}

// printable keeps text from a config or a server from steering the terminal.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && !unicode.IsSpace(r) {
			return '?'
		}
		return r
	}, text)
}

func show(format string, args ...any) { fmt.Println(printable(fmt.Sprintf(format, args...))) }

func (a *app) prepare() (err error) {
	if a.Machine, err = harness.ThisMachine(); err != nil {
		return err
	}
	a.config, a.RulePath = a.absolute(a.config), a.absolute(a.RulePath)
	a.Proxy = install.FindProxy(os.Args[0], a.proxyPath)
	return nil
}

// absolute also expands the "~" that a shell leaves alone in --flag=~/x.
func (a *app) absolute(path string) string {
	if rest, found := strings.CutPrefix(path, "~/"); found {
		return filepath.Join(a.Machine.Home, rest)
	}
	if path == "" || filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(a.Machine.Dir, path)
}

func (a *app) locate(plan *install.Plan) (harness.Location, error) {
	return plan.Locate(a.config, a.harness, harness.Scope(a.scope))
}

// locateExisting also looks where the harness would from a subfolder.
func (a *app) locateExisting(plan *install.Plan) (harness.Location, error) {
	at, err := a.locate(plan)
	if err == nil && a.config == "" && !harness.IsFile(at.Path) {
		for _, found := range a.installed() {
			if found.Harness == at.Harness && found.Scope == at.Scope {
				return found, nil
			}
		}
	}
	return at, err
}

// everywhere is the value of --harness that means each config that exists.
const everywhere = "all"

func (a *app) installed() []harness.Location {
	var found []harness.Location
	for _, at := range a.Machine.Installed(a.Machine.Dir) {
		if (a.harness == "" || a.harness == everywhere || a.harness == at.Harness.Name) && (a.scope == "" || a.scope == string(at.Scope)) {
			found = append(found, at)
		}
	}
	return found
}

// change plans and writes under the lock, so that two installers take turns.
func (a *app) change(ctx context.Context, needsProxy bool, build func(*install.Plan) error) error {
	if !a.dryRun {
		unlock, err := install.Lock(ctx)
		if err != nil {
			return err
		}
		defer unlock()
	}
	plan := install.NewPlan(a.Options)
	if err := build(plan); err != nil {
		return err
	}
	if err := a.Proxy.Check(); err != nil && needsProxy && !plan.Empty() {
		if !a.dryRun {
			return err
		}
		plan.Warnings = append(plan.Warnings, err.Error())
	}
	if a.dryRun {
		preview(plan)
		show("Dry run: nothing was written.")
		return nil
	}
	if ctx.Err() != nil {
		return errCancelled
	}
	return apply(plan, true)
}

func preview(plan *install.Plan) {
	fmt.Print(printable(plan.Diff()))
	if !plan.Empty() {
		show("Once written, that amounts to:")
	}
	showLines(plan.Done)
	showWarnings(plan.Warnings)
}

func apply(plan *install.Plan, withSummary bool) error {
	known := len(plan.Warnings)
	written, err := plan.Apply()
	if err == nil && withSummary {
		showLines(plan.Done)
		known = 0
	}
	showLines(written)
	if err != nil {
		return err
	}
	showWarnings(plan.Warnings[known:])
	if len(written) == 0 {
		show("Nothing to change.")
	} else {
		show("Restart the harness to load the change.")
	}
	return nil
}

func showLines(lines []string) {
	for _, line := range lines {
		show("%s", line)
	}
}

func showWarnings(warnings []string) {
	for _, warning := range warnings {
		fmt.Fprintln(os.Stderr, "Warning:", printable(warning))
	}
}
