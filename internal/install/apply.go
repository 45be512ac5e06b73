package install

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
	"github.com/natefinch/atomic"
)

const (
	backupMark  = ".bak."
	backupStamp = "20060102T150405Z"
	lockWait    = 30 * time.Second
)

// Lock keeps other installers out until unlock is called. Without a cache folder
// there is no lock, and only the check for changes in Apply.
func Lock(ctx context.Context) (unlock func(), err error) {
	base, err := os.UserCacheDir()
	folder := filepath.Join(base, "mcp-gate")
	if err != nil || os.MkdirAll(folder, 0o700) != nil {
		return func() {}, nil
	}
	ctx, cancel := context.WithTimeout(ctx, lockWait)
	defer cancel()
	lock := flock.New(filepath.Join(folder, "install.lock"))
	if _, err := lock.TryLockContext(ctx, 20*time.Millisecond); ctx.Err() != nil && err != nil {
		return nil, errors.New("another mcp-install is still running; let it finish, then run this again")
	}
	return func() { _ = lock.Close() }, nil
}

// Apply writes the plan and returns a line about each file. Everything that can
// fill a disk is done before the first file is replaced.
func (p *Plan) Apply() (written []string, err error) {
	var debris []string // removed unless its file is replaced
	defer func() {
		for _, path := range debris {
			_ = os.Remove(path)
		}
	}()
	changes := p.changes()
	staged, backups := map[*file]string{}, map[*file]string{}
	for _, f := range changes {
		if staged[f], err = f.stage(); err == nil && f.existed && (!f.remove || f.isConfig) && !p.NoBackup {
			backups[f], err = f.backUp()
		}
		debris = append(debris, staged[f], backups[f])
		if err != nil {
			return nil, fmt.Errorf("cannot write %s: %w; nothing was changed", p.short(f.path), err)
		}
	}
	for _, f := range changes {
		if now, err := os.ReadFile(f.target); !bytes.Equal(now, f.before) || f.existed != (err == nil) {
			return nil, fmt.Errorf("%s changed while this ran; nothing was written, so run this again", p.short(f.path))
		}
	}
	for _, f := range changes {
		line := "Wrote " + p.short(f.path)
		if f.remove {
			line, err = "Removed "+p.short(f.path), os.Remove(f.target)
		} else {
			err = atomic.ReplaceFile(staged[f], f.target)
		}
		if err != nil {
			return written, fmt.Errorf("cannot replace %s: %w; that file is as it was", p.short(f.path), err)
		}
		debris = debris[2:]
		if backups[f] != "" {
			line += " (backup: " + p.short(backups[f]) + ")"
		}
		written = append(written, line)
	}
	for _, f := range changes {
		if backups[f] != "" && gitIgnores(f.path) && !gitIgnores(backups[f]) {
			p.warn("git ignores %s but not its backup, which may hold secrets; add %q to .gitignore.", p.short(f.path), "*.bak.*")
		}
		if f.secretsFrom != "" && gitIgnores(f.secretsFrom) && !gitIgnores(f.path) {
			p.warn("git ignores %s but not %s, which now holds its servers; add that to .gitignore.", p.short(f.secretsFrom), p.short(f.path))
		}
	}
	return written, nil
}

// stage writes the new contents beside the file.
func (f *file) stage() (string, error) {
	if f.existed && f.mode&0o200 == 0 {
		return "", errors.New("it is read-only; make it writable first")
	}
	if f.remove {
		return "", nil
	}
	folder := filepath.Dir(f.target)
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return "", err
	}
	// One name, so that what a killed run left is cleared by the next.
	path := filepath.Join(folder, "."+filepath.Base(f.target)+".mcp-install.tmp")
	_ = os.Remove(path)
	return path, f.create(path, f.after)
}

// backUp goes through a temporary name, so that no backup is ever half a file.
func (f *file) backUp() (string, error) {
	partial := filepath.Join(filepath.Dir(f.path), "."+filepath.Base(f.path)+".mcp-install.bak.tmp")
	_ = os.Remove(partial)
	if err := f.create(partial, f.before); err != nil {
		return partial, err
	}
	first := f.path + backupMark + time.Now().UTC().Format(backupStamp)
	for n, path := 2, first; ; n++ {
		if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) {
			if err := os.Rename(partial, path); err != nil {
				return partial, err
			}
			return path, nil
		} else if err != nil {
			return partial, err
		}
		path = fmt.Sprintf("%s-%03d", first, n)
	}
}

func (f *file) create(path string, data []byte) error {
	out, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, f.mode)
	if err != nil {
		return err
	}
	if f.existed {
		keepOwner(out, f.target)
		err = out.Chmod(f.mode) // whatever the umask
	}
	if err == nil {
		_, err = out.Write(data)
	}
	return errors.Join(err, out.Sync(), out.Close())
}

func gitIgnores(path string) bool {
	check := exec.Command("git", "-c", "core.fsmonitor=false", "check-ignore", "--quiet", "--", filepath.Base(path))
	check.Dir = filepath.Dir(path)
	return check.Run() == nil
}
