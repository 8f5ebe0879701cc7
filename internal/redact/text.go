package redact

import (
	"regexp"
	"slices"
	"strings"

	"github.com/flint/flint/internal/lazy"
	"github.com/flint/flint/types"
)

// span is the bytes of a text from start up to end.
type span struct{ start, end int }

// SQL returns statements with *** in place of each secret.
func SQL(text string) string { return shorten(text, inSQL(text)) }

// URLs returns a message with *** in place of the secrets of its URLs.
func URLs(text string) string { return shorten(text, inURLs(text)) }

// Mask is SQL with a star for each byte, so that an offset in the text holds for the result too.
func Mask(text string) string {
	masked := []byte(text)
	for _, secret := range inSQL(text) {
		copy(masked[secret.start:], strings.Repeat("*", secret.end-secret.start))
	}
	return string(masked)
}

// Error applies URLs to the message of one of Flint's errors. Any other is a program's own, and stays as it is.
func Error(err error) error {
	named, ok := err.(*types.Error)
	if !ok {
		return err
	}
	shown := *named
	shown.Message = URLs(named.Message)
	if shown.Message == named.Message {
		return err
	}
	return &shown
}

// shorten takes spans in the order of their starts. It leaves what Mask has hidden, so that a caret keeps its place.
func shorten(text string, secrets []span) string {
	var shown strings.Builder
	done := 0
	for _, secret := range secrets {
		if strings.Trim(text[secret.start:secret.end], "*") == "" {
			continue
		}
		if secret.start >= done {
			shown.WriteString(text[done:secret.start])
			shown.WriteString("***")
		}
		done = max(done, secret.end)
	}
	return shown.String() + text[done:]
}

func inSQL(text string) []span {
	return inOrder(append(inURLs(text), inValues(text)...))
}

func inOrder(secrets []span) []span {
	slices.SortFunc(secrets, func(a, b span) int { return a.start - b.start })
	return secrets
}

// address matches a URL up to its closing quote, or else up to a space. Strings that stand side by side are one.
var address = lazy.Regexp(`(?i)` +
	`'https?://(?:[^'\\\n]|\\.|'\s*'[^\s'])*|` +
	`"https?://(?:[^"\\\n]|\\.|"\s*"[^\s"])*|` +
	"`https?://[^`\n]*|" +
	"https?://[^\\s'\"`]*")

func inURLs(text string) []span { return inOrder(append(inWebURLs(text), inDatabaseURLs(text)...)) }

// inWebURLs finds what storage.Shown leaves out.
func inWebURLs(text string) (secrets []span) {
	if !strings.Contains(text, "://") {
		return nil
	}
	for _, at := range address().FindAllStringIndex(text, -1) {
		start := at[0] + strings.Index(text[at[0]:], "://") + len("://")
		rest := text[start:at[1]]
		host := rest[:strings.IndexAny(rest+"/", "/?#")]
		if user := strings.LastIndexByte(host, '@'); user >= 0 {
			secrets = append(secrets, span{start, start + user})
		}
		if query := strings.IndexAny(rest, "?#"); query >= 0 {
			secrets = append(secrets, span{start + query + 1, at[1]})
		}
	}
	return secrets
}

const quoted = `'(?:[^'\\]|\\.)*'?|"(?:[^"\\]|\\.)*"?|` + "`[^`]*`?"

var (
	word       = lazy.Regexp(`[\w.-]*\w|;`)
	settingKey = lazy.Regexp(`^(fs|spark)\.`)
	// A setting's value is the rest of its statement, and an option's is a literal.
	settingValue = lazy.Regexp(`(?s)^['"` + "`" + `]?\s*=?\s*((?:` + quoted + `|[^;])*)`)
	optionValue  = lazy.Regexp(`(?s)^['"` + "`" + `]?\s*(?:=>?)?\s*([rR]?(?:` + quoted + `)+|\w*)`)
)

// inValues finds the values of secret keys, in SET and in lists of options and properties. A key that can only be a
// setting counts anywhere, since the SET before it may be misspelt.
func inValues(text string) (secrets []span) {
	previous := ""
	inOptions := false
	for done := 0; ; {
		at := word().FindStringIndex(text[done:])
		if at == nil {
			return secrets
		}
		key := strings.ToLower(text[done+at[0] : done+at[1]])
		done += at[1]
		var value *regexp.Regexp
		switch {
		case key == ";":
			inOptions = false
		case key == "options", strings.HasSuffix(key, "properties"):
			inOptions = true
		case (previous == "set" || !inOptions && settingKey().MatchString(key)) && IsSecret(key):
			value = settingValue()
		case inOptions && IsSecret(key):
			value = optionValue()
		}
		if value != nil {
			found := value.FindStringSubmatchIndex(text[done:])
			secrets = append(secrets, span{done + found[2], done + found[3]})
			done += found[3]
		}
		previous = key
	}
}
