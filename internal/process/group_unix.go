//go:build unix

package process

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"sync"
	"syscall"
)

// watchdogScript ends the child's group when the proxy cannot, because it was
// killed: its stdin then reaches EOF. It is a shell rather than this program
// so that it costs next to no memory and survives "killall mcp-proxy". Its only
// input is a number.
const watchdogScript = `trap '' HUP INT TERM
read group || exit
read _
kill -s TERM -- "-$group" || exit
for _ in 1 2; do sleep 1; kill -s 0 -- "-$group" || exit; done
kill -s KILL -- "-$group"`

// A group is a child and its descendants: npx, for one, has children.
type group struct {
	id       int
	watchdog *exec.Cmd
	lifeline io.WriteCloser
	termOnce sync.Once
}

func command(path string, args []string) *exec.Cmd { return exec.Command(path, args...) }

func startGroup(cmd *exec.Cmd) (*group, error) {
	g := &group{watchdog: exec.Command("/bin/sh", "-c", watchdogScript, "mcp-watchdog")}
	g.watchdog.Env, g.watchdog.Dir = []string{"PATH=/usr/bin:/bin:" + os.Getenv("PATH")}, "/"
	// In a group of its own, since hosts kill the proxy's whole group.
	g.watchdog.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	var err error
	if g.lifeline, err = g.watchdog.StdinPipe(); err != nil {
		return nil, err
	}
	if g.watchdog.Start() != nil {
		g.watchdog = nil // a container may have no shell; the server can run all the same
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := cmd.Start(); err != nil {
		g.dismissWatchdog()
		return nil, err
	}
	g.id = cmd.Process.Pid
	_, _ = fmt.Fprintln(g.lifeline, g.id)
	return g, nil
}

// terminate signals once: many servers take a second SIGTERM as "skip the clean-up".
func (g *group) terminate() { g.termOnce.Do(func() { _ = syscall.Kill(-g.id, syscall.SIGTERM) }) }

func (g *group) alive() bool { return syscall.Kill(-g.id, 0) == nil }

func (g *group) kill() {
	_ = syscall.Kill(-g.id, syscall.SIGKILL)
	g.dismissWatchdog()
}

func (g *group) dismissWatchdog() {
	if g.watchdog != nil {
		_ = g.watchdog.Process.Kill()
		_ = g.watchdog.Wait()
	}
}
