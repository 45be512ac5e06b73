//go:build unix

package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"mcpgate/test/kit"
)

// running does not count a zombie, which a container's init may never reap.
func running(pid string) bool {
	state, _ := exec.Command("ps", "-o", "stat=", "-p", pid).Output()
	return len(state) > 0 && state[0] != 'Z'
}

func (u *user) awaitEnd(pids ...string) {
	u.Helper()
	for _, pid := range pids {
		u.eventually("process "+pid+" is gone", func() bool { return !running(pid) })
	}
}

func TestStubbornChildAndGrandchildEndWithTheProxy(t *testing.T) {
	signal := func(sign int, s syscall.Signal) func(host) error {
		return func(h host) error { return syscall.Kill(sign*h.Cmd.Process.Pid, s) }
	}
	for name, end := range map[string]func(host) error{
		"EOF":           func(h host) error { return h.In.Close() },
		"SIGINT":        signal(1, syscall.SIGINT),
		"SIGTERM":       signal(1, syscall.SIGTERM),
		"SIGKILL":       signal(1, syscall.SIGKILL),
		"group SIGTERM": signal(-1, syscall.SIGTERM),
		"group SIGKILL": signal(-1, syscall.SIGKILL),
		"SIGTERM with stdout unread": func(h host) error {
			for range 40 {
				line, _ := h.Request("tools/call", kit.Action("blob", `{"size":1000000}`))
				h.check(h.Send(line))
			}
			return h.Cmd.Process.Signal(syscall.SIGTERM)
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			u := newUser(t)
			cmd := u.command(proxy("--expose static", bin.Path("fake"), "-stubborn")...)
			cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
			h := u.startCommand(cmd).open()
			pids := strings.Fields(h.gets(kit.Action("pids", "{}")))
			if len(pids) != 2 || !running(pids[0]) || !running(pids[1]) {
				t.Fatalf("the child and its grandchild are %v", pids)
			}
			u.check(end(h))
			u.awaitEnd(append(pids, strconv.Itoa(cmd.Process.Pid))...)
		})
	}
}

// withFullDisk makes every write to a file fail, as on a full disk.
func withFullDisk(argv ...string) []string {
	return append([]string{"/bin/sh", "-c", `trap '' XFSZ; ulimit -f 0; exec "$@"`, "sh"}, argv...)
}

func TestFullDiskCostsTheProxyOnlyItsCache(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	h := u.connect(withFullDisk(proxy("--cache-dir cache", bin.Path("fake"))...)...)
	h.gets(kit.Action("echo", "{}"))
	u.check(h.Close())
	u.mentions(h.Stderr.String(), "was not cached")
	if left, _ := os.ReadDir(filepath.Join(u.project, "cache")); len(left) > 0 {
		t.Fatalf("the cache holds %v", left)
	}
}

func TestFullDiskCostsTheInstallerNoFile(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.write(".mcp.json", oneServer)
	output, err := u.command(withFullDisk(bin.Path("mcp-install"), "wrap", "--all")...).CombinedOutput()
	u.mentions(string(output), "cannot write .mcp.json", "nothing was changed")
	if left, _ := os.ReadDir(u.project); err == nil || len(left) != 1 || u.read(".mcp.json") != oneServer {
		t.Fatalf("%v; the project holds %v and %s", err, left, u.read(".mcp.json"))
	}
}
