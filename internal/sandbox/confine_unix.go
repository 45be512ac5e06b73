//go:build unix

package sandbox

import "syscall"

// confine stands behind the engine, which has no way to files or sockets in the
// first place: from here on the process can open neither.
func confine() error { return syscall.Setrlimit(syscall.RLIMIT_NOFILE, &syscall.Rlimit{}) }
