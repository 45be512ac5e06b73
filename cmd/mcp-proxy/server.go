package main

import (
	"cmp"
	"os"

	"mcpgate/internal/catalog"
	"mcpgate/internal/gate"
	"mcpgate/internal/process"
	"mcpgate/internal/settings"
	"mcpgate/internal/upstream"
)

// newServer turns settings into a server. missing says why it will not start.
func newServer(flags *settings.Flags, output *output) (server gate.Server, missing *upstream.Failure, err error) {
	flags.Name = cmp.Or(flags.Name, settings.NameOfCommand(flags.Command))
	server = gate.Server{Name: flags.Name, IdleTimeout: flags.Idle(), CallTimeout: flags.CallTimeout.Duration, Eager: flags.Start == "eager"}
	if server.Policy, err = flags.Policy(); err != nil {
		return server, nil, err
	}
	command := process.Command{Path: flags.Command[0], Args: flags.Command[1:], MaxMessage: int(flags.MaxMessage), Stderr: output.fromChild}
	server.Dial = command.Dial
	if folder := flags.CacheFolder(); folder != "" {
		directory, _ := os.Getwd() // a folder that is gone is one more identity
		server.Cache = &catalog.Cache{Dir: folder, Identity: append([]string{flags.Name, directory}, flags.Command...), Logf: output.log.Printf}
	}
	return server, command.Missing(), nil
}
