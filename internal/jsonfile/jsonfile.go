// Package jsonfile reads JSON as people save it, with a BOM, comments or
// trailing commas, and reports mistakes by line.
package jsonfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"reflect"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/jsonc"
)

// MaxSize is the largest file that is read.
const MaxSize = 256 << 20

// BOM is the byte order mark that Windows editors put before UTF-8.
const BOM = "\ufeff"

// Read reads a text file that a person may have saved.
func Read(path string) ([]byte, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s is not a file; give the path of one", path)
	case info.Size() > MaxSize:
		return nil, fmt.Errorf("%s is over the limit of %d MiB", path, MaxSize>>20)
	}
	data, err := os.ReadFile(path)
	if err == nil && bytes.IndexByte(data, 0) >= 0 {
		return nil, fmt.Errorf("%s is UTF-16 or not text at all; save it as UTF-8", path)
	}
	return data, err
}

// Plain returns text as strict JSON of the same length, so that an offset in
// one is an offset in the other.
func Plain(text []byte) ([]byte, error) {
	plain := jsonc.ToJSONInPlace(bytes.Clone(text))
	if bytes.HasPrefix(plain, []byte(BOM)) {
		copy(plain, "   ")
	}
	if len(bytes.TrimSpace(plain)) == 0 {
		return plain, nil
	}
	decoder := jsontext.NewDecoder(bytes.NewBuffer(plain), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	if _, err := decoder.ReadValue(); err != nil {
		return nil, explain(plain, 0, err)
	}
	if rest := bytes.TrimSpace(decoder.UnreadBuffer()); len(rest) > 0 {
		return nil, At(plain, len(bytes.TrimRight(plain, " \t\r\n"))-len(rest), "there is more text after the end of the JSON")
	}
	return plain, nil
}

// Decode reads plain[from:to] into target.
func Decode(plain []byte, from, to int, target any, options ...json.Options) error {
	if err := json.Unmarshal(plain[from:to], target, options...); err != nil {
		return explain(plain, from, err)
	}
	return nil
}

// At returns an error that names the line of an offset in text.
func At(text []byte, offset int, format string, args ...any) error {
	line := 1 + bytes.Count(text[:min(offset, len(text))], []byte("\n"))
	return fmt.Errorf("line %d: %s", line, fmt.Sprintf(format, args...))
}

func explain(text []byte, base int, err error) error {
	if meaning, ok := errors.AsType[*json.SemanticError](err); ok {
		key, offset := meaning.JSONPointer.LastToken(), base+int(meaning.ByteOffset)
		switch {
		case errors.Is(meaning.Err, json.ErrUnknownName):
			return At(text, offset, "unknown key %q; the keys here are %s", key, keysOf(meaning.GoType))
		case meaning.Err != nil:
			return At(text, offset, "%v", meaning.Err)
		case meaning.JSONPointer == "":
			return At(text, offset, "expected %s", kindOf(meaning.GoType))
		}
		return At(text, offset, "%s must be %s", strings.TrimPrefix(string(meaning.JSONPointer), "/"), kindOf(meaning.GoType))
	}
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok && !errors.Is(err, io.ErrUnexpectedEOF) {
		return At(text, base+int(syntax.ByteOffset), "%v", syntax.Err)
	}
	return At(text, len(bytes.TrimRight(text, " \t\r\n")), "the file ends before its JSON does")
}

func keysOf(t reflect.Type) string {
	var keys []string
	for _, field := range reflect.VisibleFields(t) {
		if key, _, _ := strings.Cut(field.Tag.Get("json"), ","); key != "" && key != "-" {
			keys = append(keys, key)
		}
	}
	return strings.Join(keys, ", ")
}

func kindOf(t reflect.Type) string {
	switch t.Kind() {
	case reflect.String:
		return "a string"
	case reflect.Slice:
		return "a list"
	case reflect.Struct, reflect.Map:
		return "an object"
	case reflect.Bool:
		return "true or false"
	}
	return "a number"
}
