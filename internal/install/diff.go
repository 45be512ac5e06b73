package install

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"mcpgate/internal/configfile"
	"mcpgate/internal/secret"
)

// Diff returns the plan as a unified diff, with secrets masked.
func (p *Plan) Diff() string {
	var diff strings.Builder
	for _, f := range p.changes() {
		name := filepath.ToSlash(p.short(f.path))
		from, to := name, name
		if !f.existed {
			from = "/dev/null"
		}
		if f.remove {
			to = "/dev/null"
		}
		diff.WriteString(udiff.Unified(from, to, f.masked(f.before), f.masked(f.after)))
	}
	return diff.String()
}

var (
	secretHolders = []string{"env", "environment", "headers", "http_headers", "oauth", "auth"}
	justVariable  = regexp.MustCompile(`^\$?\{(\w+:)?\w[\w-]*(:-)?\}$`)
)

func (f *file) masked(text []byte) string {
	if !f.isConfig {
		return string(text)
	}
	if doc, err := configfile.Parse(text, f.doc != nil && f.doc.TOML); err == nil {
		mask(doc, doc.Root, false)
		text = doc.Edited()
	}
	return secret.ScrubConfig(string(text))
}

func mask(doc *configfile.Doc, n *configfile.Node, everything bool) {
	for _, m := range n.Members() {
		mask(doc, m.Value, everything || slices.Contains(secretHolders, m.Key))
	}
	secrets := secret.Values(n.Strings())
	for _, item := range n.Items() {
		if item.Kind() != configfile.String || everything {
			mask(doc, item, everything)
		} else if hidden := secret.Mask(item.Text(), secrets); hidden != item.Text() {
			doc.Replace(item, configfile.Text(hidden))
		}
	}
	switch isValue := n.Kind() == configfile.String || n.Kind() == configfile.Scalar; {
	case !isValue || n.Text() == "null" || justVariable.MatchString(n.Text()):
	case everything:
		doc.Replace(n, configfile.Text(secret.Hidden))
	case len(secrets) > 0:
		doc.Replace(n, configfile.Text(secret.Mask(n.Text(), secrets)))
	}
}
