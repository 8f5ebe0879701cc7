package all_test

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/flint/flint/builtin"
)

var rewrite = flag.Bool("rewrite", false, "write docs/functions.md from the declarations")

const (
	referencePath = "../../docs/functions.md"
	// referenceStart ends the part of the page that is written by hand.
	referenceStart = "<!-- The rest is generated: go test ./builtin/all -run TestReference -rewrite -->\n"
)

var sections = []struct {
	title string
	kinds []builtin.Kind
}{
	{"Scalar functions and operators", []builtin.Kind{builtin.Scalar, builtin.Special}},
	{"Aggregates", []builtin.Kind{builtin.Aggregate}},
	{"Window functions", []builtin.Kind{builtin.WindowOnly}},
	{"Generators", []builtin.Kind{builtin.Generator}},
}

var markdownEscapes = strings.NewReplacer("*", `\*`, "<", `\<`, "[", `\[`, "$", `\$`, `\`, `\\`)

func reference() string {
	var page []byte
	for _, section := range sections {
		page = fmt.Appendf(page, "\n## %s\n", section.title)
		for _, f := range functions() {
			if !slices.Contains(section.kinds, f.Kind) {
				continue
			}
			page = fmt.Appendf(page, "\n### `%s`\n%s\n```\n%s\n", strings.Join(append([]string{f.Name}, f.Aliases...), "`, `"),
				markdownEscapes.Replace(f.Doc), f.Sig)
			for _, example := range f.Examples {
				page = fmt.Appendf(page, "%s  => %s\n", example.SQL, example.Result)
			}
			page = append(page, "```\n"...)
		}
	}
	return string(page)
}

func TestReferenceFollowsTheDeclarations(t *testing.T) {
	page, err := os.ReadFile(referencePath)
	if err != nil {
		t.Fatal(err)
	}
	introduction, generated, _ := strings.Cut(strings.ReplaceAll(string(page), "\r\n", "\n"), referenceStart)
	if *rewrite {
		if err := os.WriteFile(referencePath, []byte(introduction+referenceStart+reference()), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if generated != reference() {
		t.Error("docs/functions.md is out of date; run go test ./builtin/all -run TestReference -rewrite")
	}
}
