// Package secret keeps credentials out of text that people and models read.
package secret

import (
	"net/url"
	"slices"
	"strings"
)

// Hidden stands in for a secret.
const Hidden = "***"

// shortest keeps values such as "1" and "true" from being masked everywhere.
const shortest = 6

// Named reports whether a variable, flag or key is likely to hold a secret.
func Named(name string) bool {
	name = strings.ToLower(name)
	return slices.ContainsFunc([]string{"token", "secret", "key", "pass", "auth", "credential", "cookie", "header", "dsn", "_pat_"},
		func(word string) bool { return strings.Contains(name+"_", word) })
}

// Values finds the secrets in an environment or a command line: NAME=VALUE,
// --flag=VALUE, --flag VALUE and the password of a URL.
func Values(words []string) []string {
	var values []string
	for i, word := range words {
		name, value, assigns := strings.Cut(word, "=")
		switch {
		case assigns && Named(name):
			values = append(values, value)
		case strings.HasPrefix(word, "-") && Named(word) && i+1 < len(words) && !strings.HasPrefix(words[i+1], "-"):
			values = append(values, words[i+1])
		}
		for _, candidate := range []string{word, value} {
			if address, err := url.Parse(candidate); err == nil {
				password, _ := address.User.Password()
				values = append(values, password)
			}
		}
	}
	return slices.DeleteFunc(values, func(value string) bool { return len(value) < shortest })
}

// Mask hides every one of the secrets in text.
func Mask(text string, secrets ...[]string) string {
	all := slices.Concat(secrets...)
	slices.SortFunc(all, func(a, b string) int { return len(b) - len(a) })
	for _, value := range all {
		if value != "" {
			text = strings.ReplaceAll(text, value, Hidden)
		}
	}
	return text
}

// URL returns an address without the parts that may hold a credential.
func URL(address string) string {
	u, err := url.Parse(address)
	if err != nil {
		return Hidden
	}
	return (&url.URL{Scheme: u.Scheme, Host: u.Host, Path: u.Path}).String()
}
