// Command notes is a small MCP server to try the gate on. It keeps notes in memory.
package main

import (
	"context"
	"log"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
)

type notebook struct {
	mu    sync.Mutex
	notes map[string]string
}

func main() {
	n := &notebook{notes: map[string]string{}}
	s := server.NewMCPServer("notes", "1.0.0")
	title := mcp.WithString("title", mcp.Required(), mcp.Description("The note's title. Titles are unique, and letter case counts."))
	text := mcp.WithString("text", mcp.Required(), mcp.Description("Plain text or Markdown."))
	readOnly := mcp.WithReadOnlyHintAnnotation(true)

	s.AddTool(mcp.NewTool("write_note", mcp.WithDescription("Write a note. One with the same title is replaced."), title, text), n.handle(n.write))
	s.AddTool(mcp.NewTool("append_note", mcp.WithDescription("Add a line to a note. The note must exist."), title, text), n.handle(n.existing(n.appendLine)))
	s.AddTool(mcp.NewTool("read_note", mcp.WithDescription("Read one note in full."), title, readOnly), n.handle(n.existing(n.read)))
	s.AddTool(mcp.NewTool("delete_note", mcp.WithDescription("Delete a note. This cannot be undone."), title), n.handle(n.existing(n.remove)))
	s.AddTool(mcp.NewTool("search_notes", mcp.WithDescription("List the notes that contain a text. Without one, list all."),
		mcp.WithString("text", mcp.Description("What to look for, in titles and in notes.")), readOnly), n.handle(n.search))

	if err := server.ServeStdio(s); err != nil {
		log.Fatal(err)
	}
}

type operation func(title, text string) *mcp.CallToolResult

func (n *notebook) handle(op operation) server.ToolHandlerFunc {
	return func(_ context.Context, call mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		n.mu.Lock()
		defer n.mu.Unlock()
		return op(call.GetString("title", ""), call.GetString("text", "")), nil
	}
}

func (n *notebook) existing(op operation) operation {
	return func(title, text string) *mcp.CallToolResult {
		if _, found := n.notes[title]; !found {
			return mcp.NewToolResultErrorf("There is no note %q; search_notes lists them.", title)
		}
		return op(title, text)
	}
}

func (n *notebook) write(title, text string) *mcp.CallToolResult {
	n.notes[title] = text
	return mcp.NewToolResultText("Saved.")
}

func (n *notebook) appendLine(title, text string) *mcp.CallToolResult {
	return n.write(title, n.notes[title]+"\n"+text)
}

func (n *notebook) read(title, _ string) *mcp.CallToolResult {
	return mcp.NewToolResultText(n.notes[title])
}

func (n *notebook) remove(title, _ string) *mcp.CallToolResult {
	delete(n.notes, title)
	return mcp.NewToolResultText("Deleted.")
}

func (n *notebook) search(_, text string) *mcp.CallToolResult {
	titles := slices.DeleteFunc(slices.Sorted(maps.Keys(n.notes)), func(title string) bool {
		return !strings.Contains(title+"\n"+n.notes[title], text)
	})
	return mcp.NewToolResultText(strings.Join(titles, "\n"))
}
