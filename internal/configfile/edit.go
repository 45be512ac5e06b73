package configfile

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
)

// Each removal here undoes the matching insertion byte for byte, and leaves
// comments where they are.

const spaces = " \t\r\n"

// skipBlank returns the first offset from at that is no space and no comment.
func (d *Doc) skipBlank(at int) int {
	for ; at < len(d.Text); at++ {
		switch rest := d.Text[at:]; {
		case strings.IndexByte(spaces, rest[0]) >= 0:
		case d.TOML && rest[0] == '#', !d.TOML && bytes.HasPrefix(rest, []byte("//")):
			at = d.lineEnd(at)
		case !d.TOML && bytes.HasPrefix(rest, []byte("/*")):
			at += 3 + bytes.Index(rest[2:], []byte("*/"))
		default:
			return at
		}
	}
	return len(d.Text)
}

func (d *Doc) lineEnd(at int) int {
	line, _, _ := bytes.Cut(d.Text[at:], []byte("\n"))
	return at + len(bytes.TrimSuffix(line, []byte("\r")))
}

func (d *Doc) lineStart(at int) int { return bytes.LastIndexByte(d.Text[:at], '\n') + 1 }

// indentAt returns a newline and the indentation of the line that holds at.
func (d *Doc) indentAt(at int) string {
	line := d.Text[d.lineStart(at):at]
	return d.newline + string(line[:len(line)-len(bytes.TrimLeft(line, " \t"))])
}

// lineBreakBefore is indentAt if at begins its line, and otherwise "".
func (d *Doc) lineBreakBefore(at int) string {
	if start := d.lineStart(at); start == 0 || len(bytes.Trim(d.Text[start:at], " \t")) > 0 {
		return ""
	}
	return d.indentAt(at)
}

// separatorLike is the comma and space that would set a neighbour like the one at at.
func (d *Doc) separatorLike(at int) string {
	if lineBreak := d.lineBreakBefore(at); lineBreak != "" {
		return "," + lineBreak
	}
	return ", "
}

// HasComment reports whether a comment stands before or after any value inside n.
func (d *Doc) HasComment(n *Node) bool {
	inner := n.Items()
	for _, m := range n.Members() {
		inner = append(inner, m.Value)
	}
	follows := func(at int) bool { return len(bytes.Trim(d.Text[at:d.skipBlank(at)], spaces)) > 0 }
	return n.kind >= Array && n.to > 0 && follows(n.from+1) || slices.ContainsFunc(inner, func(value *Node) bool {
		next := d.skipBlank(value.to)
		return d.HasComment(value) || value.to > 0 && (follows(value.to) || next < len(d.Text) && d.Text[next] == ',' && follows(next+1))
	})
}

// Replace puts v in the place of n.
func (d *Doc) Replace(n *Node, v Value) { d.splice(n.from, n.to, d.render(v, "")) }

// Insert puts values before the element of array at index, or at its end.
func (d *Doc) Insert(array *Node, index int, values ...Value) {
	if len(values) == 0 {
		return
	}
	tokens := make([]string, len(values))
	for i, v := range values {
		tokens[i] = d.render(v, "")
	}
	switch items := array.Items(); {
	case len(items) == 0:
		d.splice(array.from+1, array.from+1, strings.Join(tokens, ", "))
	case index < len(items):
		at := items[index].from
		separator := d.separatorLike(at)
		d.splice(at, at, strings.Join(tokens, separator)+separator)
	default:
		last := items[len(items)-1]
		separator := d.separatorLike(last.from)
		d.splice(last.to, last.to, separator+strings.Join(tokens, separator))
	}
}

type extent struct {
	from, to int
	drop     bool
}

// RemoveItems removes the elements of array that drop picks.
func (d *Doc) RemoveItems(array *Node, drop func(index int, item *Node) bool) {
	var extents []extent
	for i, item := range array.Items() {
		extents = append(extents, extent{item.from, item.to, drop(i, item)})
	}
	lastKept := -1
	for i, e := range extents {
		if !e.drop {
			lastKept = i
		}
	}
	d.removeFromList(extents, lastKept)
}

// removeFromList takes the comma after those before the kept extent at pivot,
// and the comma before the rest: elements are inserted before a neighbour, and
// members after one.
func (d *Doc) removeFromList(extents []extent, pivot int) {
	for i, e := range extents {
		switch {
		case !e.drop:
		case i < pivot || pivot < 0:
			d.splice(e.from, e.to, "")
			if comma := d.skipBlank(e.to); d.Text[comma] == ',' {
				d.splice(comma, len(d.Text)-len(bytes.TrimLeft(d.Text[comma+1:], spaces)), "")
			}
		default:
			comma := d.skipBlank(extents[i-1].to)
			if len(bytes.Trim(d.Text[comma+1:e.from], spaces)) == 0 {
				d.splice(comma, e.to, "")
			} else {
				d.splice(comma, comma+1, "")
				d.splice(e.from, e.to, "")
			}
		}
	}
}

// AddAfter puts a new member next to anchor, whose value must have a place.
func (d *Doc) AddAfter(anchor *Member, f Field) {
	prefix := ""
	if d.TOML {
		prefix = string(d.Text[anchor.from:anchor.lastKey]) // "a." of the dotted key "a.b"
	}
	if anchor.ownsLine {
		at := d.lineEnd(anchor.Value.to)
		d.splice(at, at, d.indentAt(anchor.from)+prefix+d.pair(f, ""))
		return
	}
	d.splice(anchor.Value.to, anchor.Value.to, d.separatorLike(anchor.from)+prefix+d.pair(f, d.lineBreakBefore(anchor.from)))
}

// Set gives the key at path the value v, and makes the objects on the way.
func (d *Doc) Set(path []string, v Value) error {
	parent, depth := d.Root, 0
	for ; depth < len(path) && parent.Get(path[depth]) != nil; depth++ {
		if parent = parent.Get(path[depth]); depth < len(path)-1 && parent.kind != Object {
			return fmt.Errorf("%s is not an object; fix or remove it", strings.Join(path[:depth+1], "."))
		}
	}
	if depth == len(path) {
		if parent.to == 0 {
			return fmt.Errorf("%s is a table; fix or remove it", strings.Join(path, "."))
		}
		d.Replace(parent, v)
		return nil
	}
	placed := slices.DeleteFunc(slices.Clone(parent.Members()), func(m *Member) bool { return m.Value.to == 0 })
	if d.TOML && parent.to == 0 && (len(placed) == 0 || parent == d.Root || v.kind == Object && len(path) <= 2) {
		d.appendTable(path, v, parent)
		return nil
	}
	f := Field{path[len(path)-1], v}
	for _, key := range slices.Backward(path[depth : len(path)-1]) {
		f = Field{key, Table(f)}
	}
	switch {
	case len(placed) > 0:
		d.AddAfter(placed[len(placed)-1], f)
	case parent.to == 0: // an empty file
		d.splice(len(d.Text), len(d.Text), d.missingNewline()+d.render(Table(f), d.newline)+d.newline)
	case d.TOML && len(parent.members) > 0: // an inline table of dotted keys
		d.splice(parent.from+1, parent.from+1, " "+d.pair(f, "")+",")
	case d.TOML:
		d.splice(parent.from+1, parent.from+1, " "+d.pair(f, "")+" ")
	default:
		outer := d.indentAt(parent.from)
		inner := outer + d.indentUnit()
		if bytes.Contains(d.Text[parent.from:parent.to], []byte("\n")) {
			outer = ""
		}
		d.splice(parent.from+1, parent.from+1, inner+d.pair(f, inner)+outer)
	}
	return nil
}

func (d *Doc) missingNewline() string {
	if len(bytes.TrimPrefix(d.Text, []byte("\ufeff"))) == 0 || bytes.HasSuffix(d.Text, []byte("\n")) {
		return ""
	}
	return d.newline
}

func (d *Doc) appendTable(path []string, v Value, parent *Node) {
	if v.kind != Object {
		path, v = path[:len(path)-1], Table(Field{path[len(path)-1], v})
	}
	var keys, pairs []string
	for _, key := range path {
		keys = append(keys, d.key(key))
	}
	for _, f := range v.Fields {
		pairs = append(pairs, d.newline+d.pair(f, ""))
	}
	body := strings.Join(pairs, "")
	if len(parent.headers) > 0 && d.Root.Get(path...) == parent { // it has a header, and nothing under it
		at := d.lineEnd(parent.headers[0])
		d.splice(at, at, body)
		return
	}
	gap := d.missingNewline()
	if len(d.Root.members) > 0 {
		gap += d.newline
	}
	d.splice(len(d.Text), len(d.Text), gap+"["+strings.Join(keys, ".")+"]"+body+d.newline)
}

// Remove removes every member of object that has one of the keys.
func (d *Doc) Remove(object *Node, keys ...string) {
	var extents []extent
	for _, m := range object.Members() {
		switch drop := slices.Contains(keys, m.Key); {
		case m.ownsLine && drop:
			d.removeLines(m.from, m.Value.to)
		case m.Value.to == 0 && drop:
			d.removeTable(m.Value)
		case !m.ownsLine && m.Value.to != 0:
			extents = append(extents, extent{m.from, m.Value.to, drop})
		}
	}
	d.removeFromList(extents, slices.IndexFunc(extents, func(e extent) bool { return !e.drop }))
}

func (d *Doc) removeTable(table *Node) {
	for _, header := range table.headers {
		d.removeLines(header, d.lineEnd(header))
	}
	for _, item := range table.items {
		d.removeTable(item)
	}
	for _, m := range table.members {
		d.Remove(table, m.Key)
	}
}

// removeLines takes the line break before them too, unless a comment follows.
func (d *Doc) removeLines(from, to int) {
	start := d.lineStart(from)
	switch {
	case start == 0:
		start = len(d.Text) - len(bytes.TrimPrefix(d.Text, []byte("\ufeff")))
	case len(bytes.Trim(d.Text[to:d.lineEnd(to)], spaces)) == 0:
		start = len(bytes.TrimSuffix(d.Text[:start-1], []byte("\r")))
	}
	d.splice(start, to, "")
}
