// Package configfile edits JSON, JSON with comments and TOML by splicing, so
// that every byte outside an edit stays as the user wrote it.
package configfile

import (
	"bytes"
	"fmt"
	"slices"
)

// A Kind is a sort of value.
type Kind int

// Scalar is a number, a boolean, null or a date.
const (
	Missing Kind = iota
	String
	Scalar
	Array
	Object
)

// A Node is a value and its place in the text. A nil Node is a missing value,
// and all of its methods may be called.
type Node struct {
	kind     Kind
	text     string
	from, to int // both 0 for a TOML table, which has no one place

	items   []*Node
	members []*Member
	expand  func(*Node) // fills in the two above when first needed
	headers []int       // where the TOML headers of this table begin
}

// A Member is a key and its value.
type Member struct {
	Key   string
	Value *Node

	from     int  // where the key begins
	lastKey  int  // where the last part of a dotted TOML key begins
	ownsLine bool // a TOML pair outside an inline table
}

// Kind returns the sort of value.
func (n *Node) Kind() Kind {
	if n == nil {
		return Missing
	}
	return n.kind
}

// Text returns a string's contents or a scalar as it was written.
func (n *Node) Text() string {
	if n == nil {
		return ""
	}
	return n.text
}

func (n *Node) expanded() *Node {
	if n == nil {
		return &Node{}
	}
	if n.expand != nil {
		n.expand(n)
		n.expand = nil
	}
	return n
}

// Items returns an array's elements.
func (n *Node) Items() []*Node { return n.expanded().items }

// Strings returns the texts of an array's elements, or of a lone string.
func (n *Node) Strings() []string {
	if n.Kind() == String {
		return []string{n.text}
	}
	var texts []string
	for _, item := range n.Items() {
		texts = append(texts, item.text)
	}
	return texts
}

// Members returns an object's members, duplicates included.
func (n *Node) Members() []*Member { return n.expanded().members }

// Member returns the last member with the key, which is the one that harnesses read.
func (n *Node) Member(key string) *Member {
	for _, m := range slices.Backward(n.Members()) {
		if m.Key == key {
			return m
		}
	}
	return nil
}

// Get follows keys down from n.
func (n *Node) Get(keys ...string) *Node {
	for _, key := range keys {
		m := n.Member(key)
		if m == nil {
			return nil
		}
		n = m.Value
	}
	return n
}

// A Doc is a parsed file and the edits waiting to be made to it.
type Doc struct {
	Text []byte
	Root *Node // an object
	TOML bool

	plain   []byte // JSON only: Text with comments and trailing commas blanked
	newline string
	edits   []edit
}

// Parse reads text. An error names the line and the cause.
func Parse(text []byte, isTOML bool) (*Doc, error) {
	d := &Doc{Text: text, TOML: isTOML, newline: Newline(text)}
	if isTOML {
		return d, d.parseTOML()
	}
	return d, d.parseJSON()
}

// Newline returns the line ending that text uses.
func Newline(text []byte) string {
	if i := bytes.IndexByte(text, '\n'); i > 0 && text[i-1] == '\r' {
		return "\r\n"
	}
	return "\n"
}

// Raw returns a value exactly as it was written.
func (d *Doc) Raw(n *Node) string { return string(d.Text[n.from:n.to]) }

type edit struct {
	from, to int
	text     string
}

func (d *Doc) splice(from, to int, text string) { d.edits = append(d.edits, edit{from, to, text}) }

// Edited returns the text with the edits made.
func (d *Doc) Edited() []byte {
	slices.SortStableFunc(d.edits, func(a, b edit) int {
		if a.from == b.from {
			return a.to - b.to
		}
		return a.from - b.from
	})
	text, done := make([]byte, 0, len(d.Text)), 0
	for _, e := range d.edits {
		text = append(append(text, d.Text[done:max(done, e.from)]...), e.text...)
		done = max(done, e.to)
	}
	return append(text, d.Text[done:]...)
}

// Apply makes the edits and parses the result, so a bad edit is never written.
func (d *Doc) Apply() (*Doc, error) {
	if len(d.edits) == 0 {
		return d, nil
	}
	edited, err := Parse(d.Edited(), d.TOML)
	if err != nil {
		return nil, fmt.Errorf("the edit would break the file, so it was not made (%w)", err)
	}
	return edited, nil
}
