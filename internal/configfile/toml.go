package configfile

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"

	"mcpgate/internal/jsonfile"
)

func (d *Doc) parseTOML() error {
	text := d.Text
	if rest, found := bytes.CutPrefix(text, []byte(jsonfile.BOM)); found {
		text = append([]byte("   "), rest...) // as long as the BOM, so that offsets hold
	}
	// The syntax parser below does not notice a key or a table defined twice.
	var discarded any
	if err := toml.Unmarshal(text, &discarded); err != nil {
		if decode, ok := errors.AsType[*toml.DecodeError](err); ok {
			line, _ := decode.Position()
			return fmt.Errorf("line %d: %w", line, err)
		}
		return err
	}
	d.Root = &Node{kind: Object}
	table := d.Root
	var parser unstable.Parser
	parser.Reset(text)
	for parser.NextExpression() {
		if expression := parser.Expression(); expression.Kind == unstable.KeyValue {
			d.addPair(table, expression, true)
		} else {
			table = d.openTable(expression)
		}
	}
	return parser.Error()
}

type keyPart struct {
	name     string
	from, to int
}

func keyParts(n *unstable.Node) []keyPart {
	var parts []keyPart
	for keys := n.Key(); keys.Next(); {
		key := keys.Node()
		parts = append(parts, keyPart{string(key.Data), int(key.Raw.Offset), int(key.Raw.Offset + key.Raw.Length)})
	}
	return parts
}

// descend returns the table below n that parts name, made if need be.
func descend(n *Node, parts []keyPart) *Node {
	for _, part := range parts {
		next := n.Get(part.name)
		if next == nil {
			next = &Node{kind: Object}
			n.members = append(n.members, &Member{Key: part.name, Value: next})
		}
		if n = next; n.kind == Array {
			n = n.items[len(n.items)-1]
		}
	}
	return n
}

func (d *Doc) openTable(header *unstable.Node) *Node {
	parts := keyParts(header)
	if header.Kind == unstable.ArrayTable {
		parent, name := descend(d.Root, parts[:len(parts)-1]), parts[len(parts)-1].name
		if parent.Get(name) == nil {
			parent.members = append(parent.members, &Member{Key: name, Value: &Node{kind: Array}})
		}
		array := parent.Get(name)
		array.items = append(array.items, &Node{kind: Object})
	}
	table := descend(d.Root, parts)
	table.headers = append(table.headers, parts[0].from)
	return table
}

func (d *Doc) addPair(table *Node, pair *unstable.Node, ownsLine bool) *Node {
	parts := keyParts(pair)
	last := parts[len(parts)-1]
	value := d.tomlNode(pair.Value(), d.skipBlank(d.skipBlank(last.to)+len("=")))
	parent := descend(table, parts[:len(parts)-1])
	parent.members = append(parent.members, &Member{Key: last.name, Value: value, from: parts[0].from, lastKey: last.from, ownsLine: ownsLine})
	return value
}

// tomlNode works out where arrays and inline tables end, which the parser does not say.
func (d *Doc) tomlNode(value *unstable.Node, from int) *Node {
	n := &Node{kind: Scalar, from: from}
	switch value.Kind {
	case unstable.String:
		n.kind, n.text, n.to = String, string(value.Data), from+int(value.Raw.Length)
		return n
	case unstable.Array:
		n.kind = Array
	case unstable.InlineTable:
		n.kind = Object
	default:
		n.text, n.to = string(value.Data), from+len(value.Data)
		return n
	}
	next := d.skipBlank(from + 1)
	for children := value.Children(); children.Next(); {
		var inner *Node
		if n.kind == Array {
			inner = d.tomlNode(children.Node(), next)
			n.items = append(n.items, inner)
		} else {
			inner = d.addPair(n, children.Node(), false)
		}
		if next = d.skipBlank(inner.to); d.Text[next] == ',' {
			next = d.skipBlank(next + 1)
		}
	}
	n.to = next + 1
	return n
}
