package oauth

import (
	"os"
	"path/filepath"
	"testing"
)

// Users have stored this, so the name and the text below never change.
func TestLoginOfVersion1StillOpens(t *testing.T) {
	const stored = `{"version":1,"server":"https://example.invalid/mcp","grant":{"token_url":"https://example.invalid/token","client_id":"c",` +
		`"resource":"https://example.invalid/mcp","scopes":["read"],"access_token":"a","refresh_token":"r","expiry":"2999-01-01T00:00:00Z"}}`
	folder := t.TempDir()
	if err := os.WriteFile(filepath.Join(folder, "03b6bdb2ea9df5d8c3323186b7057404.json"), []byte(stored), 0o600); err != nil {
		t.Fatal(err)
	}
	for address, want := range map[string]string{"https://example.invalid/mcp/?x=1": "a", "https://example.invalid/other": ""} {
		if token, err := NewStore(folder, address).AccessToken(t.Context(), ""); token != want || err != nil {
			t.Errorf("%s has the token %q, %v", address, token, err)
		}
	}
}
