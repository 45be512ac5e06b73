package remote

import (
	"context"
	"net/http"
	"strings"

	"github.com/mark3labs/mcp-go/mcp"

	"mcpgate/internal/catalog"
	"mcpgate/internal/wire"
)

func (c *conn) sessionHeader() http.Header {
	c.mu.Lock()
	defer c.mu.Unlock()
	header := http.Header{}
	if c.revision != "" {
		header.Set(mcp.HeaderProtocolVersion, c.revision)
	}
	if c.session != "" {
		header.Set(mcp.HeaderSessionID, c.session)
	}
	return header
}

func (c *conn) header(ctx context.Context, x *exchange) http.Header {
	if x.Method == wire.Initialize {
		return nil
	}
	header := c.sessionHeader()
	if !x.modern || x.Method == "" {
		return header
	}
	addModernHeaders(header, x.Message)
	if x.Method == wire.CallTool {
		for name, value := range mcp.GenerateParamHeaders(c.mirroredTool(ctx, x.Text("name")), x.Body()) {
			header.Set(name, value)
		}
	}
	return header
}

func addModernHeaders(header http.Header, m *wire.Message) {
	set := func(name, value string) {
		encoded, _ := mcp.EncodeHeaderValue(value) // any string can be encoded
		header.Set(name, encoded)
	}
	if revision := m.Revision(); revision != "" {
		set(mcp.HeaderProtocolVersion, revision)
	}
	set(mcp.HeaderMethod, m.Method)
	if name, named := mcp.ExtractHeaderName(mcp.MCPMethod(m.Method), m.Body()); named {
		set(mcp.HeaderName, name)
	} else if strings.HasPrefix(m.Method, "tasks/") && m.Text("taskId") != "" {
		set(mcp.HeaderName, m.Text("taskId"))
	}
}

// mirroredTool waits for a list that is being read, if the tool is not known yet.
func (c *conn) mirroredTool(ctx context.Context, name string) *mcp.Tool {
	for {
		c.mu.Lock()
		tool, known := c.mirrored[name]
		listing := c.listing
		c.mu.Unlock()
		if known || listing == nil || ctx.Err() != nil {
			return tool
		}
		await(ctx, listing)
	}
}

// noteMirrored learns which arguments also go into headers. The specification
// has a client drop a tool whose x-mcp-header is invalid.
func (c *conn) noteMirrored(line []byte) []byte {
	page, err := wire.Parse(line)
	if err != nil {
		return line
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	var kept [][]byte
	tools := catalog.Tools([]*wire.Message{page})
	for _, t := range tools {
		var tool *mcp.Tool
		if strings.Contains(t.Definition, `"x-mcp-header"`) {
			tool = &mcp.Tool{RawInputSchema: []byte(t.Schema())}
		}
		if err := mcp.ValidateParamHeaderAnnotations(tool); err != nil {
			c.Logf("left out the tool %q: %v", t.Name, err)
			continue
		}
		c.mirrored[t.Name], kept = tool, append(kept, []byte(t.Definition))
	}
	if len(kept) == len(tools) {
		return line
	}
	return page.With(wire.Tools.Items, wire.Array(kept)).Raw
}
