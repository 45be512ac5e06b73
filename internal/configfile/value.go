package configfile

import (
	"regexp"
	"strings"

	"github.com/tidwall/gjson"

	"mcpgate/internal/wire"
)

// A Value is something to be written, in either format.
type Value struct {
	kind    Kind
	literal string
	items   []Value
	Fields  []Field
}

// A Field is a member of an object to be written.
type Field struct {
	Key   string
	Value Value
}

// Quote writes a string as both JSON and TOML read it.
func Quote(text string) string { return strings.ReplaceAll(string(wire.Quote(text)), "\x7f", `\u007f`) }

// Text returns a string value.
func Text(text string) Value { return Literal(Quote(text)) }

// Literal returns a value that is written as it stands.
func Literal(token string) Value { return Value{kind: Scalar, literal: token} }

// List returns an array value.
func List(items ...Value) Value { return Value{kind: Array, items: items} }

// Texts returns an array of strings.
func Texts(texts ...string) Value { return List(EachText(texts)...) }

// EachText returns a string value for each text.
func EachText(texts []string) []Value {
	values := make([]Value, len(texts))
	for i, text := range texts {
		values[i] = Text(text)
	}
	return values
}

// Table returns an object value.
func Table(fields ...Field) Value { return Value{kind: Object, Fields: fields} }

// Copy returns what n holds, without its comments and layout.
func Copy(n *Node) Value {
	v := Value{kind: n.Kind(), literal: n.Text()}
	if v.kind == String {
		return Text(n.text)
	}
	if v.kind == Scalar { // TOML has spellings that JSON lacks
		if v.literal = strings.TrimPrefix(strings.ReplaceAll(n.text, "_", ""), "+"); !gjson.Valid(v.literal) {
			return Text(n.text)
		}
	}
	for _, item := range n.Items() {
		v.items = append(v.items, Copy(item))
	}
	for _, m := range n.Members() {
		if n.Member(m.Key) == m {
			v.Fields = append(v.Fields, Field{m.Key, Copy(m.Value)})
		}
	}
	return v
}

var bareKey = regexp.MustCompile(`^[A-Za-z0-9_-]+$`)

func (d *Doc) key(name string) string {
	if d.TOML && bareKey.MatchString(name) {
		return name
	}
	return Quote(name)
}

func (d *Doc) pair(f Field, indent string) string {
	if d.TOML {
		return d.key(f.Key) + " = " + d.render(f.Value, "")
	}
	return d.key(f.Key) + ": " + d.render(f.Value, indent)
}

// render writes v. indent is a newline and the indentation of v's line, or ""
// to keep an object on that line.
func (d *Doc) render(v Value, indent string) string {
	var parts []string
	switch {
	case v.kind == Array:
		for _, item := range v.items {
			parts = append(parts, d.render(item, ""))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case v.kind != Object:
		return v.literal
	case len(v.Fields) == 0:
		return "{}"
	case indent == "":
		for _, f := range v.Fields {
			parts = append(parts, d.pair(f, ""))
		}
		return "{ " + strings.Join(parts, ", ") + " }"
	}
	inner := indent + d.indentUnit()
	for _, f := range v.Fields {
		parts = append(parts, inner+d.pair(f, inner))
	}
	return "{" + strings.Join(parts, ",") + indent + "}"
}

func (d *Doc) indentUnit() string {
	if members := d.Root.Members(); len(members) > 0 {
		if unit := strings.TrimPrefix(d.lineBreakBefore(members[0].from), d.newline); unit != "" {
			return unit
		}
	}
	return "  "
}
