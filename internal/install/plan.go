// Package install puts the proxy into harness configs and takes it out again.
// A run reads the files, plans every edit, and only then writes.
package install

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"mcpgate/internal/configfile"
	"mcpgate/internal/harness"
	"mcpgate/internal/jsonfile"
)

// Options are the choices that every command shares.
type Options struct {
	Machine    harness.Machine
	Proxy      Proxy
	ProxyFlags []string // the proxy's own
	RulePath   string
	NoRule     bool
	NoBackup   bool
	// Repoint lets wrap mend an entry whose proxy is gone. It is for servers that
	// were named, since in a shared file the path may be right for someone else.
	Repoint bool
}

// A Plan is the files as they will be, and what there is to say about that.
type Plan struct {
	Options

	Done     []string // what the plan does, or leaves alone and why
	Warnings []string

	files []*file
}

type file struct {
	path          string // as the user knows it
	target        string // with symlinks resolved
	existed       bool
	mode          fs.FileMode
	before, after []byte
	remove        bool
	isConfig      bool
	gainsGate     bool
	secretsFrom   string          // the config whose entries it takes over
	doc           *configfile.Doc // after, parsed
}

func (f *file) changed() bool {
	if f.remove {
		return f.existed
	}
	return !bytes.Equal(f.before, f.after)
}

// NewPlan returns a plan that changes nothing yet.
func NewPlan(options Options) *Plan { return &Plan{Options: options} }

func (p *Plan) say(format string, args ...any) { p.Done = append(p.Done, fmt.Sprintf(format, args...)) }

func (p *Plan) warn(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); !slices.Contains(p.Warnings, text) {
		p.Warnings = append(p.Warnings, text)
	}
}

func (p *Plan) short(path string) string { return p.Machine.Short(path) }

func (p *Plan) changes() []*file {
	return slices.DeleteFunc(slices.Clone(p.files), func(f *file) bool { return !f.changed() })
}

// Empty reports whether the plan writes nothing.
func (p *Plan) Empty() bool { return len(p.changes()) == 0 }

// file reads a file once, however many names lead to it.
func (p *Plan) file(path string) (*file, error) {
	target := resolve(path)
	for _, f := range p.files {
		if f.target == target {
			return f, nil
		}
	}
	f := &file{path: path, target: target, mode: 0o644}
	data, err := jsonfile.Read(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	if info, err := os.Stat(path); err == nil {
		f.existed, f.mode, f.before, f.after = true, info.Mode().Perm(), data, data
	}
	p.files = append(p.files, f)
	return f, nil
}

// resolve follows symlinks, even to a file that does not exist yet.
func resolve(path string) string {
	const mostLinks = 40
	for range mostLinks {
		if folder, err := filepath.EvalSymlinks(filepath.Dir(path)); err == nil {
			path = filepath.Join(folder, filepath.Base(path))
		}
		link, err := os.Readlink(path)
		if err != nil {
			break
		}
		if !filepath.IsAbs(link) {
			link = filepath.Join(filepath.Dir(path), link)
		}
		path = link
	}
	return path
}

func (p *Plan) parse(path string, isTOML bool) (*file, error) {
	f, err := p.file(path)
	if err != nil || f.doc != nil {
		return f, err
	}
	doc, err := configfile.Parse(f.after, isTOML)
	if err != nil {
		return nil, fmt.Errorf("%s: %w; the file was left alone, so fix that and run this again", p.short(path), err)
	}
	f.doc, f.isConfig = doc, true
	return f, nil
}

// openIfPresent reads a file that only informs the plan.
func (p *Plan) openIfPresent(path string) (*configfile.Doc, error) {
	if !harness.IsFile(path) {
		return nil, nil
	}
	f, err := p.parse(path, filepath.Ext(path) == ".toml")
	if err != nil {
		return nil, err
	}
	return f.doc, nil
}

// commit makes the edits that wait in a file's document part of the plan.
func (p *Plan) commit(f *file) error {
	doc, err := f.doc.Apply()
	if err != nil {
		return fmt.Errorf("%s: %w", p.short(f.path), err)
	}
	f.doc, f.after = doc, doc.Text
	return nil
}

func (p *Plan) set(f *file, path []string, value configfile.Value) error {
	if err := f.doc.Set(path, value); err != nil {
		return fmt.Errorf("%s: %w", p.short(f.path), err)
	}
	return p.commit(f)
}
