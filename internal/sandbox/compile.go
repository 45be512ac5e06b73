package sandbox

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/evanw/esbuild/pkg/api"
	"github.com/go-sourcemap/sourcemap"
)

var (
	comment       = regexp.MustCompile(`//[^\n]*\n|/\*[^*]*\*+(?:[^*/][^*]*\*+)*/`)
	leadingImport = regexp.MustCompile(`^((?:\s+|` + comment.String() + `|["']use strict["'];?)*)` +
		`import\b\s*(?:((?:[\w$\s,*{}]|` + comment.String() + `)+?)\s*from\s*)?("[^"\n]*"|'[^'\n]*');?`)
	alias    = regexp.MustCompile(`\s+as\s+`)
	typeOnly = regexp.MustCompile(`\btype\s+[\w$]+(\s+as\s+[\w$]+)?\s*,?`)
	lastMain = regexp.MustCompile(`\n[ \t]*(main\(\)[^\n]*\s*)$`)
	mainWord = regexp.MustCompile(`\bmain\b`)
)

// bindImports turns the leading imports into constants on the same lines, since
// a function can hold no import and a module no return.
func bindImports(code string) string {
	var bound strings.Builder
	for match := leadingImport.FindStringSubmatch(code); match != nil; match = leadingImport.FindStringSubmatch(code) {
		clause, module := strings.Join(strings.Fields(comment.ReplaceAllString(match[2], " ")), " "), "require("+match[3]+")"
		bound.WriteString(match[1])
		if !strings.HasPrefix(clause, "type ") {
			plain, named, hasNamed := strings.Cut(clause, "{")
			for name := range strings.SplitSeq(plain, ",") {
				if words := strings.Fields(name); len(words) > 0 { // "x" or "* as x"
					fmt.Fprintf(&bound, "const %s = %s;", words[len(words)-1], module)
				}
			}
			if hasNamed {
				fmt.Fprintf(&bound, "const {%s = %s;", alias.ReplaceAllString(typeOnly.ReplaceAllString(named, ""), ": "), module)
			}
			bound.WriteString(module + ";")
		}
		bound.WriteString(strings.Repeat("\n", strings.Count(match[0][len(match[1]):], "\n")))
		code = code[len(match[0]):]
	}
	return bound.String() + code
}

// awaitMain is for scripts in the style of Node, whose main() nobody waits for or even calls.
func awaitMain(code string) string {
	if strings.Contains(code, "function main(") && len(mainWord.FindAllString(code, 2)) == 1 {
		return code + "\nif (typeof main === 'function') return main()"
	}
	return lastMain.ReplaceAllString(code, "\nreturn $1")
}

// A program is a script as JavaScript, and the way back to its own lines.
type program struct {
	code, sourceMap []byte
	lines           []string
}

func compile(code string) (*program, error) {
	code = strings.ReplaceAll(strings.TrimPrefix(code, "\ufeff"), "\r\n", "\n")
	result := api.Transform("__start(async () => {"+awaitMain(bindImports(code))+"\n})", api.TransformOptions{
		Loader: api.LoaderTS, Target: api.ES2022, Sourcemap: api.SourceMapExternal, Sourcefile: "script", SourcesContent: api.SourcesContentExclude,
		// An import becomes require, which explains itself, and an async function uses the runtime's Promise.
		Supported: map[string]bool{"dynamic-import": false, "async-await": false, "async-generator": false, "for-await": false},
	})
	p := &program{result.Code, result.Map, strings.Split(code, "\n")}
	if len(result.Errors) == 0 {
		return p, nil
	}
	first, line := result.Errors[0], 0
	if first.Location != nil {
		line = first.Location.Line
		if text := strings.TrimSpace(first.Location.LineText); strings.HasPrefix(text, "import ") || strings.HasPrefix(text, "export ") {
			first.Text += "; imports go at the top, and a script returns rather than exports"
		}
	}
	return nil, fmt.Errorf("SyntaxError: %s%s", first.Text, p.quote(line))
}

func (p *program) quote(line int) string {
	if line = min(line, len(p.lines)); line < 1 {
		return ""
	}
	return fmt.Sprintf("\nat line %d: %.160s", line, strings.TrimSpace(p.lines[line-1]))
}

// frame is a place in a stack trace. The script comes after the runtime, in one source.
var frame = regexp.MustCompile(`<eval>:(\d+):(\d+)`)

// locate quotes the innermost line of the script that a stack trace names.
func (p *program) locate(stack string) string {
	positions, err := sourcemap.Parse("", p.sourceMap)
	if err != nil {
		return ""
	}
	for _, match := range frame.FindAllStringSubmatch(stack, -1) {
		line, _ := strconv.Atoi(match[1])
		column, _ := strconv.Atoi(match[2])
		if _, _, own, _, found := positions.Source(line-runtimeLines, column-1); found && line > runtimeLines {
			return p.quote(own)
		}
	}
	return ""
}
