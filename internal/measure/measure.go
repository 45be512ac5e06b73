// Package measure finds out what a server costs, directly and behind the gate.
package measure

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/client/transport"
	"github.com/mark3labs/mcp-go/mcp"
	"github.com/tidwall/gjson"
	"github.com/tiktoken-go/tokenizer/codec"

	"mcpgate/internal/version"
)

// patience allows for an npx that has to download its package.
const patience = 90 * time.Second

// A Launch is how to start one server, as arguments of the proxy.
type Launch struct {
	Proxy         string
	Direct, Gated []string
	Env           []string
	Dir           string
	Obstacle      string // why it cannot be started, or ""
}

// A Cost is what a host pays for a server that it has not used yet.
type Cost struct {
	Tools       int   `json:"tools"`
	Tokens      int   `json:"tokens"`
	StartMillis int64 `json:"start_ms"`
	MemoryBytes int64 `json:"memory_bytes"` // 0 where it cannot be read
}

// A Result compares the two ways.
type Result struct {
	Direct Cost   `json:"direct"`
	Gated  Cost   `json:"gated"`
	Error  string `json:"error,omitempty"`
}

// Server starts a server once. The "direct" run goes through the proxy too, with
// nothing hidden and the proxy's memory left out: that way no process is left
// behind, and the gated run finds the cache that every launch but the first has.
func Server(ctx context.Context, l Launch) Result {
	if l.Obstacle != "" {
		return Result{Error: l.Obstacle}
	}
	cache, err := os.MkdirTemp("", "mcp-measure")
	if err != nil {
		return Result{Error: err.Error()}
	}
	defer func() { _ = os.RemoveAll(cache) }()
	var result Result
	name := l.Gated[:nameLength(l.Gated)]
	direct := withFlags(slices.Concat(name, l.Direct), "--cache-dir", cache, "--expose", "always", "--start", "eager")
	if result.Direct, err = run(ctx, l, direct, false); err == nil {
		result.Gated, err = run(ctx, l, withFlags(l.Gated, "--cache-dir", cache), true)
	}
	if err != nil {
		result = Result{Error: strings.TrimPrefix(err.Error(), "internal error: ")}
	}
	return result
}

// withFlags puts flags last, where they overrule the others.
func withFlags(args []string, flags ...string) []string {
	return slices.Insert(slices.Clone(args), slices.Index(append(slices.Clone(args), "--"), "--"), flags...)
}

func nameLength(args []string) int {
	if args[0] == "--name" {
		return 2
	}
	return 1 // "--name=N", or "hub"
}

func run(ctx context.Context, l Launch, args []string, countProxy bool) (cost Cost, err error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	cmd := exec.Command(l.Proxy, args...)
	cmd.Dir, cmd.Env = l.Dir, append(os.Environ(), l.Env...)
	stdio := transport.NewStdioWithOptions(l.Proxy, nil, nil, transport.WithCommandFunc(
		func(context.Context, string, []string, []string) (*exec.Cmd, error) { return cmd, nil }))
	session := client.NewClient(stdio)
	began := time.Now()
	if err := session.Start(ctx); err != nil {
		return cost, err
	}
	defer func() { _ = session.Close() }()

	var hello mcp.InitializeRequest
	hello.Params.ClientInfo = mcp.Implementation{Name: "mcp-install", Version: version.String()}
	greeting, err := session.Initialize(ctx, hello)
	var tools []string
	if err == nil && greeting.Capabilities.Tools != nil {
		tools, err = listTools(ctx, session)
	}
	if errors.Is(err, context.DeadlineExceeded) {
		return cost, fmt.Errorf("it did not list its tools within %v", patience)
	} else if err != nil {
		return cost, err
	}
	cost = Cost{Tools: len(tools), StartMillis: time.Since(began).Milliseconds(), MemoryBytes: Memory(cmd.Process.Pid, countProxy)}
	cost.Tokens = ToolTokens(tools) + Tokens(greeting.Instructions)
	return cost, nil
}

func listTools(ctx context.Context, session *client.Client) ([]string, error) {
	list, err := session.ListTools(ctx, mcp.ListToolsRequest{})
	if err != nil {
		return nil, err
	}
	definitions := make([]string, len(list.Tools))
	for i, tool := range list.Tools {
		encoded, err := tool.MarshalJSON()
		if err != nil {
			return nil, err
		}
		definitions[i] = string(encoded)
	}
	return definitions, nil
}

// Tokens counts text in o200k_base.
func Tokens(text string) int {
	n, _ := o200k().Count(text) // fails only if its own pattern times out
	return n
}

var o200k = sync.OnceValue(codec.NewO200kBase)

// ToolTokens counts what a model is sent of each tool: its name, description and
// input schema, as compact JSON.
func ToolTokens(definitions []string) (tokens int) {
	for _, definition := range definitions {
		sent := jsontext.Value(gjson.Get(definition, "{name,description,inputSchema}").Raw)
		_ = sent.Format(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)) // it was valid when it arrived
		tokens += Tokens(string(sent))
	}
	return tokens
}

// Plus adds up two costs.
func (c Cost) Plus(other Cost) Cost {
	return Cost{c.Tools + other.Tools, c.Tokens + other.Tokens, c.StartMillis + other.StartMillis, c.MemoryBytes + other.MemoryBytes}
}
