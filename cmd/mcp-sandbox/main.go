// Command mcp-sandbox runs one script for mcp-proxy --code.
package main

import (
	"fmt"
	"log"
	"os"

	"mcpgate/internal/sandbox"
	"mcpgate/internal/version"
)

func main() {
	if len(os.Args) > 1 {
		fmt.Println("mcp-sandbox", version.String())
		fmt.Println("mcp-proxy --code starts this program; keep the two in one folder.")
		return
	}
	if err := sandbox.Serve(os.Stdin, os.Stdout, func() { os.Exit(0) }); err != nil {
		log.Fatal(err)
	}
}
