package wire

import (
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"
)

const (
	largeMessage = 4 << 20
	quietAfter   = 500 * time.Millisecond
)

// spareChunks hold a long line until its length is known.
var spareChunks = sync.Pool{New: func() any { return new([chunkSize]byte) }}

var sweeper atomic.Pointer[time.Timer]

// ManageMemory keeps the process small around large messages. Left alone, Go
// lets its heap double first, and an idle program then keeps it for minutes.
func ManageMemory() {
	timer := time.AfterFunc(time.Hour, func() {
		runtime.GC() // a pool lets go only at the second collection
		debug.FreeOSMemory()
	})
	timer.Stop()
	sweeper.Store(timer)
}

// makeRoom precedes the allocation of a long line.
func makeRoom(size int) {
	timer := sweeper.Load()
	if timer == nil {
		return
	}
	if size >= largeMessage {
		runtime.GC() // cheap, with so few pointers; the last message's pages get reused
	}
	timer.Reset(quietAfter)
}
