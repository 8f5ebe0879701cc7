package profile

import (
	"crypto/sha256"
	"strings"

	_ "embed"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
)

// for the page's parts

var (
	//go:embed page.css
	style string
	//go:embed page.js
	script string
)

const frame = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src '%s'; script-src '%s'; img-src data:">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>Flint profile</title>
<style>%s</style>
<body>
<noscript>This profile is drawn by a script, which your browser has turned off.</noscript>
<script id="data" type="application/json">%s</script>
<script>%s</script>
</html>
`

// Write writes the page as one HTML file.
func (p *Page) Write(w io.Writer) error {
	data, err := json.Marshal(p) // which escapes < and >, so no name can end the element
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(w, frame, digest(style), digest(script), style, data, script)
	return err
}

// digest names some text in a policy. A browser reads CRLF as LF before it checks, and a checkout may have either.
func digest(text string) string {
	sum := sha256.Sum256([]byte(strings.ReplaceAll(text, "\r\n", "\n")))
	return "sha256-" + base64.StdEncoding.EncodeToString(sum[:])
}
