// Package rules holds the text that the installer puts in instruction files.
package rules

import _ "embed"

// Calling tells a model how to use a gated server. It holds in every exposure mode.
//
//go:embed calling.md
var Calling string
