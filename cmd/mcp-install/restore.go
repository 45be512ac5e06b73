package main

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"mcpgate/internal/harness"
	"mcpgate/internal/install"
)

func (a *app) restoreCommand() *cobra.Command {
	return &cobra.Command{
		Use: "restore [NUMBER | latest | BACKUP]", Short: "List the backups, or put one back", Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			plan := install.NewPlan(a.Options)
			at, err := a.locateExisting(plan)
			if err != nil && at.Path == "" { // a config that cannot be parsed is just what a backup is for
				return err
			}
			backups := plan.Backups(at)
			if len(args) == 0 {
				a.listBackups(at, backups)
				return nil
			}
			backup := a.absolute(args[0])
			if n, err := strconv.Atoi(strings.Replace(args[0], "latest", "1", 1)); err == nil {
				if n < 1 || n > len(backups) {
					return fmt.Errorf("there is no backup %s; mcp-install restore lists them", args[0])
				}
				backup = backups[n-1]
			}
			return a.change(cmd.Context(), false, func(plan *install.Plan) error { return plan.Restore(backup) })
		},
	}
}

func (a *app) listBackups(at harness.Location, backups []string) {
	for i, backup := range backups {
		show("%3d  %s", i+1, a.Machine.Short(backup))
	}
	if len(backups) == 0 {
		show("%s has no backups; --harness or --config picks another config.", a.Machine.Short(at.Path))
	} else {
		show("To put one back, run this again with its number or its path.")
	}
}
