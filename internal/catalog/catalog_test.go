package catalog

import (
	"fmt"
	"strings"
	"testing"
)

var signatures = map[string]string{
	`{"properties":{"b":{"type":"integer"},"a":{"type":"string"}},"required":["a"]}`:                                 "a: string, b?: integer",
	`{"properties":{"e":{"enum":["x",1]},"n":{"type":["string","null"]}}}`:                                           `e?: "x"|1, n?: string`,
	`{"properties":{"u":{"type":"array","items":{"anyOf":[{"type":"string"},{"const":0}]}}}}`:                        "u?: (string|0)[]",
	`{"properties":{"o":{"properties":{"p":{"properties":{"q":{"properties":{"r":{}}}}}}}}}`:                         "o?: {p?: {q?: object}}",
	`{"properties":{"t":{"$ref":"#/$defs/T"}},"$defs":{"T":{"properties":{"kids":{"items":{"$ref":"#/$defs/T"}}}}}}`: "t?: {kids?: T[]}",
	`{"oneOf":[{"properties":{"id":{"type":"integer"}},"required":["id"]},{"properties":{"url":{}}}]}`:               "id: integer | url?: any",
	`{"allOf":[{"$ref":"#"}]}`: "",
}

func TestSignatures(t *testing.T) {
	for schema, parameters := range signatures {
		tool := Tool{"f", `{"description":"Does\nthis, e.g. so. And more.","inputSchema":` + schema + `}`}
		if got, want := tool.Signature(), "f("+parameters+") Does this, e.g. so."; got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func FuzzSignature(f *testing.F) {
	for schema := range signatures {
		f.Add(`{"description":"A.\nB","inputSchema":` + schema + `}`)
	}
	f.Fuzz(func(t *testing.T, definition string) {
		signature := Tool{"f", definition}.Signature()
		if !strings.HasPrefix(signature, "f(") || strings.ContainsAny(signature, "\r\n") || len(signature) > 1000+200*len(definition) {
			t.Fatalf("got %q", signature)
		}
	})
}

func TestSearch(t *testing.T) {
	var documents []Document
	for _, tool := range [][3]string{
		{"getHTTPStatus", "Check a server.", "url"}, {"create_issue", "Open a ticket in GitHub.", "title"}, {"list", "List issues and other things.", "repoOwner"},
		{"tenki", "天気予報を取得します", "x"}, {"poisk", "Поиск документов", "x"},
	} {
		documents = append(documents, Document{Tool: Tool{tool[0], fmt.Sprintf(`{"description":%q,"inputSchema":{"properties":{%q:{}}}}`, tool[1], tool[2])}})
	}
	index := NewIndex(documents)
	for goal, want := range map[string]string{
		"http statuses": "getHTTPStatus", "the issue": "create_issue list", "github": "create_issue", "who is the owner": "list", "repository": "list",
		"明日の天気": "tenki", "найти документы": "poisk", "the of ...": "", "a thing for baking": "", "things": "list",
	} {
		var names []string
		for _, match := range index.Search(goal, 5) {
			names = append(names, documents[match.Index].Tool.Name)
		}
		if got := strings.Join(names, " "); got != want {
			t.Errorf("%q finds %q, want %q", goal, got, want)
		}
	}
}
