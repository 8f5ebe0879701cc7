package conf

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"
)

var rewrite = flag.Bool("rewrite", false, "write the table of keys in docs/configuration.md anew")

func TestReferenceIsCurrent(t *testing.T) {
	const path, heading = "../../docs/configuration.md", "| Key | Default | Meaning |\n|---|---|---|\n"
	page, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	want, _, _ := strings.Cut(string(page), heading)
	want += heading
	for _, d := range Declarations() {
		value, _ := Settings{}.Text(d.Name)
		want += fmt.Sprintf("| `%s` | %s | %s |\n", d.Name, value, strings.NewReplacer("*", `\*`, "|", `\|`).Replace(d.Doc))
	}
	if *rewrite {
		err = os.WriteFile(path, []byte(want), 0o644)
	} else if string(page) != want {
		t.Error("docs/configuration.md is out of date; run go test ./internal/conf -rewrite")
	}
	if err != nil {
		t.Fatal(err)
	}
}
