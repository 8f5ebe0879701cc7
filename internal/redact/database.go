package redact

import (
	"regexp"
	"strings"
	"sync"
)

// databaseAddress is address for the URL of a database.
var databaseAddress = sync.OnceValue(func() *regexp.Regexp {
	const scheme = `(?:jdbc:|postgres(?:ql)?://)`
	return regexp.MustCompile(`(?i)` +
		`'` + scheme + `(?:[^'\\\n]|\\.|'\s*'[^\s'])*|` +
		`"` + scheme + `(?:[^"\\\n]|\\.|"\s*"[^\s"])*|` +
		scheme + "[^\\s'\"`]*")
})

// inDatabaseURLs finds the properties, and all before the last @. People put a password in either without escaping it.
func inDatabaseURLs(text string) (secrets []span) {
	lower := strings.ToLower(text)
	if !strings.Contains(lower, "jdbc:") && !strings.Contains(lower, "postgres") {
		return nil
	}
	for _, at := range databaseAddress().FindAllStringIndex(text, -1) {
		url := text[at[0]:at[1]]
		properties := strings.IndexAny(url, "?;")
		if properties >= 0 {
			secrets = append(secrets, span{at[0] + properties + 1, at[1]})
		}
		if user := strings.LastIndexByte(url, '@'); user >= 0 {
			start := strings.IndexByte(url, ':') + 1
			if slashes := strings.Index(url[:user], "://"); slashes >= 0 && (properties < 0 || slashes < properties) {
				start = slashes + len("://")
			}
			secrets = append(secrets, span{at[0] + start, at[0] + user})
		}
	}
	return secrets
}
