package format

import (
	"slices"
	"strings"

	"github.com/flint/flint/internal/redact"
)

var stringEscaper = strings.NewReplacer(`\`, `\\`, `'`, `\'`)

// SQLString returns a text as a literal.
func SQLString(text string) string { return "'" + stringEscaper.Replace(text) + "'" }

// Call returns the read_files that reads the same files in a format, with these options and one more, which is written
// as name => value.
func (o *Options) Call(format, option string) string {
	args := []string{SQLString(o.Place)}
	if f := ByExtension(ParseFileName(o.Place).Extension); f == nil || f.Name != format {
		args = append(args, "format => "+SQLString(format))
	}
	added, _, _ := strings.Cut(option, " ")
	for _, name := range strings.Fields(commonOptions + byName[format].Options) {
		if o.Has(name) && !slices.Contains([]string{added, "path", "detect", ParsedHintsOption}, name) {
			args = append(args, name+" => "+SQLString(redact.Value(name, o.Text(name, ""))))
		}
	}
	return "read_files(" + strings.Join(append(args, option), ", ") + ")"
}
