//go:build unix

package wire

import (
	"io"
	"os"
	"syscall"
	"time"
)

// Pollable reopens an inherited pipe or socket in non-blocking mode, so that a
// Queue can write to it at once. Terminals and files are left as they are.
func Pollable(file *os.File) *os.File {
	info, err := file.Stat()
	if err != nil || info.Mode()&(os.ModeNamedPipe|os.ModeSocket) == 0 {
		return file
	}
	fd := file.Fd()
	if syscall.SetNonblock(int(fd), true) != nil {
		return file
	}
	return os.NewFile(fd, file.Name())
}

func nonBlockingWrite(output io.Writer) func([]byte) int {
	never := func([]byte) int { return 0 }
	file, ok := output.(*os.File)
	if !ok || file.SetWriteDeadline(time.Time{}) != nil { // only a non-blocking file has deadlines
		return never
	}
	raw, err := file.SyscallConn()
	if err != nil {
		return never
	}
	return func(p []byte) (n int) {
		// An error shows again when the queue's goroutine writes the rest.
		_ = raw.Write(func(fd uintptr) bool {
			n, _ = syscall.Write(int(fd), p)
			return true
		})
		return max(n, 0)
	}
}
