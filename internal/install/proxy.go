package install

import (
	"cmp"
	"debug/buildinfo"
	"errors"
	"fmt"
	"go/build"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"mcpgate/internal/harness"
)

const proxyName = "mcp-proxy"

// A Proxy is the program that entries are to run.
type Proxy struct {
	Path      string
	Installed bool
	OnPath    bool // the bare name finds this very file
	Chosen    bool // by --proxy
}

// FindProxy finds the proxy that sits beside the installer. self is the
// installer's argv[0], which unlike os.Executable still shows the symlink that
// a package manager will keep pointing at the newest version.
func FindProxy(self, override string) Proxy {
	if override != "" {
		path, err := exec.LookPath(override)
		if strings.ContainsAny(override, `/\`) && !filepath.IsAbs(override) && !strings.ContainsAny(override[:1], "$~{") {
			override, _ = filepath.Abs(override)
		}
		return Proxy{Path: override, Installed: err == nil && path != "", Chosen: true}
	}
	name := proxyName
	if runtime.GOOS == "windows" {
		name += ".exe"
	}
	onPath, _ := exec.LookPath(name)
	invoked, _ := exec.LookPath(self)
	invoked, _ = filepath.Abs(invoked)
	actual, _ := os.Executable()
	for _, installer := range []string{invoked, actual} {
		beside := filepath.Join(filepath.Dir(installer), name)
		if !temporary(beside) && harness.IsFile(beside) && (installer == actual || isOurs(beside)) {
			return Proxy{Path: beside, Installed: true, OnPath: sameFile(beside, onPath)}
		}
	}
	goBin := filepath.Join(cmp.Or(os.Getenv("GOBIN"), filepath.Join(strings.Split(build.Default.GOPATH, string(os.PathListSeparator))[0], "bin")), name)
	for _, path := range []string{onPath, goBin} {
		if filepath.IsAbs(path) && !temporary(path) && isOurs(path) {
			return Proxy{Path: path, Installed: true}
		}
	}
	if temporary(actual) {
		return Proxy{Path: goBin}
	}
	return Proxy{Path: filepath.Join(filepath.Dir(actual), name)}
}

// temporary reports whether path is in the folder of a "go run".
func temporary(path string) bool {
	return slices.ContainsFunc(strings.Split(filepath.ToSlash(path), "/"), func(part string) bool { return strings.HasPrefix(part, "go-build") })
}

// isOurs tells this project's proxy from the unrelated programs of the same
// name, without running it.
func isOurs(path string) bool {
	info, err := buildinfo.ReadFile(path)
	return err == nil && info.Path == "mcpgate/cmd/mcp-proxy"
}

func sameFile(a, b string) bool {
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	return errors.Join(errA, errB) == nil && os.SameFile(first, second)
}

// command is bare where a team shares the file and a shell's PATH applies.
func (p Proxy) command(at harness.Location) string {
	if p.OnPath && at.Harness.Terminal && at.Scope == harness.Project {
		return proxyName
	}
	return p.Path
}

// Check fails if an entry would point at nothing. A path that the user chose
// may be meant for another machine.
func (p Proxy) Check() error {
	if p.Installed || p.Chosen {
		return nil
	}
	return fmt.Errorf("mcp-proxy is not at %s; run \"go install ./cmd/...\" in the checkout, or name it with --proxy", p.Path)
}
