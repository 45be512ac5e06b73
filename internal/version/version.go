// Package version names this build.
package version

import (
	"runtime/debug"
	"sync"
)

// release is set by the linker in release archives.
var release string

// String returns the release, or else what the Go tool recorded.
func String() string { return name() }

var name = sync.OnceValue(func() string {
	if release != "" {
		return release
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "0.0.0-dev"
})
