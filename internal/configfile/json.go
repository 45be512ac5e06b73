package configfile

import (
	"bytes"
	"strings"

	"github.com/tidwall/gjson"

	"mcpgate/internal/jsonfile"
)

func (d *Doc) parseJSON() (err error) {
	if d.plain, err = jsonfile.Plain(d.Text); err != nil {
		return err
	}
	text := string(d.plain)
	whole := strings.TrimSpace(text)
	from := strings.IndexByte(text, '{')
	switch {
	case whole == "":
		d.Root = &Node{kind: Object}
	case whole[0] != '{':
		return jsonfile.At(d.plain, len(text)-len(strings.TrimLeft(text, " \t\r\n")), "expected an object")
	default:
		d.Root = jsonNode(gjson.Result{Type: gjson.JSON, Raw: whole}, from)
	}
	return nil
}

// jsonNode leaves what is inside for later: ~/.claude.json can run to tens of
// megabytes, little of it about servers.
func jsonNode(value gjson.Result, from int) *Node {
	n := &Node{kind: Scalar, text: value.Raw, from: from, to: from + len(value.Raw)}
	switch {
	case value.Type == gjson.String:
		n.kind, n.text = String, value.Str
		return n
	case value.IsArray():
		n.kind = Array
	case value.IsObject():
		n.kind = Object
	default:
		return n
	}
	value.Index, n.text = from, ""
	n.expand = func(n *Node) {
		for key, inner := range value.ForEach {
			if n.kind == Array {
				n.items = append(n.items, jsonNode(inner, inner.Index))
			} else {
				n.members = append(n.members, &Member{Key: key.Str, Value: jsonNode(inner, inner.Index), from: key.Index})
			}
		}
	}
	return n
}

// Relaxed reports whether a JSON file has comments or trailing commas.
func (d *Doc) Relaxed() bool {
	skip := len(d.Text) - len(bytes.TrimPrefix(d.Text, []byte(jsonfile.BOM)))
	return !d.TOML && !bytes.Equal(d.plain[skip:], d.Text[skip:])
}
