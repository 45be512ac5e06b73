package main

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"

	"mcpgate/internal/harness"
	"mcpgate/internal/install"
	"mcpgate/internal/measure"
	"mcpgate/internal/wire"
)

func (a *app) statusCommand() *cobra.Command {
	var measuring, asJSON bool
	cmd := &cobra.Command{Use: "status", Short: "Show every harness's servers, and what is wrong", Args: cobra.NoArgs}
	cmd.Flags().BoolVar(&measuring, "measure", false, "start each server and measure its tokens, start time and memory")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		configs, err := a.survey()
		if err == nil && measuring {
			err = a.measureAll(cmd.Context(), configs)
		}
		switch {
		case err != nil:
			return err
		case asJSON:
			text := jsontext.Value(wire.Marshal(struct {
				Configs []install.ConfigStatus `json:"configs"`
			}{configs}))
			err = text.Indent(jsontext.WithIndent("  "))
			fmt.Println(text)
			return err
		case len(configs) == 0:
			show("No MCP servers were found for this folder or this user. To add one: mcp-install --preset playwright")
		}
		for _, config := range configs {
			if err := a.showConfig(config); err != nil {
				return err
			}
		}
		return nil
	}
	return cmd
}

// survey returns the configs that have something to show.
func (a *app) survey() ([]install.ConfigStatus, error) {
	plan := install.NewPlan(a.Options)
	locations := a.installed()
	if a.harness != everywhere && a.config+a.harness+a.scope != "" {
		at, err := a.locate(plan) // also checks the flags
		if err != nil && at.Path == "" && len(locations) == 0 {
			return nil, err
		}
		if a.config != "" && !harness.IsFile(a.config) {
			return nil, fmt.Errorf("there is no file %s; without --config, status finds the configs that exist", a.config)
		}
		if a.config != "" || at.Harness == harness.Generic {
			locations = []harness.Location{at}
		}
	}
	var configs []install.ConfigStatus
	for _, at := range locations {
		if status := plan.Status(at); len(status.Servers) > 0 || len(status.Problems) > 0 {
			configs = append(configs, status)
		}
	}
	return configs, nil
}

func (a *app) measureAll(ctx context.Context, configs []install.ConfigStatus) error {
	if err := a.Proxy.Check(); err != nil {
		return err
	}
	var servers []*install.ServerStatus
	for _, config := range configs {
		servers = append(servers, config.Servers...)
	}
	servers = slices.DeleteFunc(servers, func(s *install.ServerStatus) bool { return s.Launch == nil || s.Disabled })
	for i, server := range servers { // one at a time, or they would slow each other
		fmt.Fprintf(os.Stderr, "Measuring %s (%d of %d)\n", printable(server.Name), i+1, len(servers))
		result := measure.Server(ctx, *server.Launch)
		server.Measurement = &result
		if ctx.Err() != nil {
			return errCancelled
		}
	}
	return nil
}

func (a *app) title(at harness.Location) string {
	return fmt.Sprintf("%s, %s (%s)", at.Harness.Title, at.Scope, a.Machine.Short(at.Path))
}

func state(s *install.ServerStatus) string {
	text := "not gated"
	switch {
	case s.Gated:
		text = "gated"
	case s.Remote:
		text = "remote"
	}
	if s.Disabled {
		text += ", disabled"
	}
	return text
}

func (a *app) showConfig(config install.ConfigStatus) error {
	show("%s", a.title(config.Location))
	var table, notes strings.Builder
	var total measure.Result
	largest := 0
	for _, s := range config.Servers {
		if s.Measurement != nil {
			largest = max(largest, s.Measurement.Direct.Tokens, s.Measurement.Gated.Tokens)
		}
	}
	noCosts := "" // empty cells keep the columns in line
	if largest > 0 {
		noCosts = "\t\t\t\t"
		table.WriteString("  direct → gated\t\ttools\ttokens\tstart, ms\tmemory, MB\t\n")
	}
	for _, s := range config.Servers {
		fmt.Fprintf(&table, "  %s\t%s\t", s.Name, state(s))
		switch m := s.Measurement; {
		case m == nil:
			table.WriteString(noCosts + s.Note)
		case m.Error != "":
			table.WriteString(noCosts)
			fmt.Fprintf(&notes, "  ! %s was not measured: %s\n", s.Name, strings.ReplaceAll(m.Error, "\n", "\n    "))
		default:
			table.WriteString(costs(*m) + bar(*m, largest))
			total.Direct, total.Gated = total.Direct.Plus(m.Direct), total.Gated.Plus(m.Gated)
		}
		table.WriteString("\n")
		for _, inner := range s.Inside {
			fmt.Fprintf(&table, "    %s\tin the hub\t%s\n", inner.Name, noCosts+inner.Note)
		}
		writeProblems(&notes, s.Name+": ", s.Problems)
	}
	writeProblems(&notes, "", config.Problems)
	if largest > 0 {
		table.WriteString("  total\t\t" + costs(total) + "\n")
	}
	if largest > 0 && config.DefersSchemas && slices.ContainsFunc(config.Servers, func(s *install.ServerStatus) bool { return s.Measurement != nil && !s.HidesNothing }) {
		fmt.Fprintf(&notes, "  %s defers schemas itself, so the real token saving is small or none. For lazy start,\n"+
			"  restart and filters alone, wrap with --expose always.\n", config.Location.Harness.Title)
	}
	err := showTable(table.String())
	show("%s", notes.String())
	return err
}

func writeProblems(notes *strings.Builder, subject string, problems []install.Problem) {
	for _, problem := range problems {
		fmt.Fprintf(notes, "  ! %s%s\n    Fix: %s\n", subject, problem.Problem, problem.Fix)
	}
}

func costs(m measure.Result) string {
	memory := "unknown"
	if m.Direct.MemoryBytes > 0 {
		memory = fmt.Sprintf("%.0f → %.0f", float64(m.Direct.MemoryBytes)/1e6, float64(m.Gated.MemoryBytes)/1e6)
	}
	return fmt.Sprintf("%d\t%d → %d\t%d → %d\t%s\t", m.Direct.Tools, m.Direct.Tokens, m.Gated.Tokens, m.Direct.StartMillis, m.Gated.StartMillis, memory)
}

// bar draws the tokens: solid for those that stay, light for those saved.
func bar(m measure.Result, largest int) string {
	const width = 20
	cells := func(tokens int) int { return (tokens*width + largest - 1) / max(largest, 1) }
	stay := cells(m.Gated.Tokens)
	return strings.Repeat("█", stay) + strings.Repeat("░", max(0, cells(m.Direct.Tokens)-stay))
}
