package catalog

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/natefinch/atomic"

	"mcpgate/internal/wire"
)

const (
	refreshAfter = 24 * time.Hour
	removeAfter  = 30 * 24 * time.Hour
	cacheSuffix  = ".catalog"
	helloLabel   = "hello"
)

// An Entry is what a server answered when it was last started.
type Entry struct {
	Hello *wire.Message              // to initialize or server/discover
	Lists map[string][]*wire.Message // the pages of each list, by method
	Stale bool
}

// A Cache keeps one server's entries in a folder that many proxies share.
// Whatever goes wrong with it costs only time. A nil Cache keeps nothing.
type Cache struct {
	Dir      string
	Identity []string // tells this server from others; stored only as a hash
	Logf     func(format string, args ...any)

	mu       sync.Mutex
	previous chan struct{} // closed when the last Store has been written
}

func (c *Cache) path(client wire.Client) string {
	key := sha256.Sum256(fmt.Appendf(nil, "1 %q %q %q", c.Identity, client.Revision, client.Capabilities))
	return filepath.Join(c.Dir, fmt.Sprintf("%x%s", key[:16], cacheSuffix))
}

// Load returns the entry for client. Its Hello is nil if there is none.
func (c *Cache) Load(client wire.Client) Entry {
	if c == nil {
		return Entry{}
	}
	path := c.path(client)
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return Entry{}
	}
	data, _ := os.ReadFile(path)
	sum, lines, _ := bytes.Cut(data, []byte("\n"))
	if string(sum) != checksum(lines) {
		return Entry{}
	}
	entry := Entry{Lists: map[string][]*wire.Message{}, Stale: time.Since(info.ModTime()) > refreshAfter}
	for line := range bytes.Lines(lines) {
		label, raw, _ := bytes.Cut(bytes.TrimSuffix(line, []byte("\n")), []byte(" "))
		m, err := wire.Parse(raw)
		switch {
		case err != nil:
			return Entry{}
		case string(label) == helloLabel:
			entry.Hello = m
		default:
			entry.Lists[string(label)] = append(entry.Lists[string(label)], m)
		}
	}
	return entry
}

func checksum(data []byte) string { return fmt.Sprintf("%08x", crc32.ChecksumIEEE(data)) }

// Store writes entry in the background, after any earlier one. An entry with
// no Hello removes what was stored.
func (c *Cache) Store(client wire.Client, entry Entry) {
	if c == nil {
		return
	}
	lines := entry.encode()
	c.mu.Lock()
	defer c.mu.Unlock()
	previous, done := c.previous, make(chan struct{})
	c.previous = done
	go func() {
		defer close(done)
		if previous != nil {
			<-previous
		}
		if err := c.write(c.path(client), lines); err != nil {
			c.Logf("the catalog was not cached, so the next launch starts the server again: %v (see --cache-dir)", err)
		}
	}()
}

func (e Entry) encode() []byte {
	if e.Hello == nil {
		return nil
	}
	lines := fmt.Appendf(nil, "%s %s\n", helloLabel, e.Hello.Raw)
	for _, list := range wire.Lists {
		if pages := e.Lists[list.Method]; list == wire.Tools || !slices.ContainsFunc(pages, isPrivate) {
			for _, page := range pages {
				lines = fmt.Appendf(lines, "%s %s\n", list.Method, page.Raw)
			}
		}
	}
	return lines
}

func isPrivate(page *wire.Message) bool {
	return page.Text("cacheScope") == string(mcp.CacheScopePrivate)
}

func (c *Cache) write(path string, lines []byte) error {
	if lines == nil {
		return os.RemoveAll(path)
	}
	if err := os.MkdirAll(c.Dir, 0o700); err != nil {
		return err
	}
	c.removeUnused()
	return atomic.WriteFile(path, bytes.NewReader(slices.Concat([]byte(checksum(lines)+"\n"), lines)))
}

func (c *Cache) removeUnused() {
	files, _ := os.ReadDir(c.Dir)
	for _, file := range files {
		const nameLength = 32
		if strings.Index(file.Name(), cacheSuffix) != nameLength {
			continue
		}
		if info, err := file.Info(); err == nil && time.Since(info.ModTime()) > removeAfter {
			_ = os.Remove(filepath.Join(c.Dir, file.Name())) // another proxy may have been first
		}
	}
}

// Flush waits for every Store so far.
func (c *Cache) Flush() {
	if c == nil {
		return
	}
	c.mu.Lock()
	previous := c.previous
	c.mu.Unlock()
	if previous != nil {
		<-previous
	}
}
