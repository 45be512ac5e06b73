package secret

import (
	"regexp"
	"sync"
)

const secretWord = `[\w-]*(?:token|secret|key|pass|pwd|auth|credential|cookie|_pat\b|dsn)[\w-]*`

// In each pattern, what follows the first group is hidden, up to a second group.
var (
	sure = compiled(
		`(?i)(\b(?:bearer|basic) +)[\w.~+/=-]*\d[\w.~+/=-]*`,
		`(://)[^\s"'/]+(@)`,
		`(\b(?:gh[pousr]_|github_pat_|glpat-|sk-|xox[abp]-|ntn_))[\w-]{8,}`,
	)
	likely = compiled(
		`(?i)(\bbearer +)[^\s"'$\\{][^\s"'\\]*`,
		`(?i)(`+secretWord+`\\?["']?[ \t]*[:=][ \t]*\\?["'])[^"'\\\n${][^"'\\\n]*`,
		`(?i)(`+secretWord+`(?:=|: ))[^\s"'\\;${\[][^\s"'\\;]*`,
		`(?i)(--`+secretWord+`(?: +|["'], *["']))[^\s"'\\${-][^\s"'\\]*`,
		`(https?://[^\s"'?]*\?)[^\s"']+`,
		`(https?://[^\s"']*?/)[\w=-]{24,}`,
		`(\$\{`+`\w*(?i:token|secret|key|pass)\w*:-)[^}]+`,
	)
)

// compiled waits for the first use, which most runs of the proxy never come to.
func compiled(patterns ...string) func() []*regexp.Regexp {
	return sync.OnceValue(func() (all []*regexp.Regexp) {
		for _, pattern := range patterns {
			all = append(all, regexp.MustCompile(pattern))
		}
		return all
	})
}

func hide(text string, patterns []*regexp.Regexp) string {
	for _, pattern := range patterns {
		text = pattern.ReplaceAllString(text, "${1}"+Hidden+"${2}")
	}
	return text
}

// Scrub hides what can only be a credential, so that a message stays readable.
func Scrub(text string) string { return hide(text, sure()) }

// ScrubConfig also hides what may well be one, even in a comment or inside a string.
func ScrubConfig(text string) string { return hide(Scrub(text), likely()) }
