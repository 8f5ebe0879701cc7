package optimizer_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/cockroachdb/datadriven"
	"github.com/pmezard/go-difflib/difflib"

	"github.com/flint/flint/engine/explain"
	"github.com/flint/flint/internal/conf"
	"github.com/flint/flint/internal/kernel"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/logical/analyzer"
	"github.com/flint/flint/logical/unresolved"
	"github.com/flint/flint/optimizer"
	"github.com/flint/flint/sql"
)

// In testdata/rules, "fires rule=R" shows the first change that R makes. "declines rule=R" checks that it makes none,
// and shows the optimized plan, as "plan" does alone. The flag -rewrite refreshes the plans.
func TestRules(t *testing.T) {
	datadriven.Walk(t, "../testdata/rules", func(t *testing.T, path string) { datadriven.RunTest(t, path, runCase) })
}

func runCase(t *testing.T, d *datadriven.TestData) string {
	var rule, change string
	switch d.Cmd {
	case "fires", "declines":
		d.ScanArgs(t, "rule", &rule)
	case "plan":
	default:
		d.Fatalf(t, "the commands are fires, declines and plan, not %s", d.Cmd)
	}
	analyzed, q := analyze(t, d.Input)
	q.Trace = func(name string, before, after logical.Plan) {
		if name == rule && change == "" {
			change = diff(explain.Logical(before).String(), explain.Logical(after).String())
		}
	}
	optimized, err := q.Optimize(t.Context(), analyzed)
	switch {
	case err != nil:
		d.Fatalf(t, "%v", err)
	case d.Cmd == "fires" && change == "":
		d.Fatalf(t, "%s did not fire; these did: %v", rule, q.Fired)
	case d.Cmd == "fires":
		return change
	case change != "":
		d.Fatalf(t, "%s fired:\n%s", rule, change)
	}
	return explain.Logical(optimized).String()
}

func analyze(t testing.TB, text string) (logical.Plan, *optimizer.Query) {
	settings, err := conf.Settings{}.With(conf.ValidatePlans.Name, "true")
	if err != nil {
		t.Fatal(err)
	}
	statement, err := sql.Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	query := &analyzer.Query{Env: kernel.NewEnv(settings), IDs: &logical.IDs{}, Catalog: testCatalog{}}
	analyzed, err := analyzer.Analyze(t.Context(), statement.(*unresolved.Query).Plan, query)
	if err != nil {
		t.Fatal(text, err)
	}
	return analyzed, optimizer.NewQuery(query.Env, query.IDs, func(string) {})
}

// diff returns "" if the plans read the same.
func diff(before, after string) (text string) {
	if before == after {
		return ""
	}
	plain := strings.NewReplacer("+- ", "  ", ":- ", "  ", ":  ", "  ", "   ", "  ")
	a, b := slices.Collect(strings.Lines(plain.Replace(before))), slices.Collect(strings.Lines(plain.Replace(after)))
	add := func(mark string, lines []string) {
		for _, line := range lines {
			text += mark + line
		}
	}
	for _, op := range difflib.NewMatcher(a, b).GetOpCodes() {
		if op.Tag == 'e' {
			add(" ", a[op.I1:op.I2])
		} else {
			add("-", a[op.I1:op.I2])
			add("+", b[op.J1:op.J2])
		}
	}
	return text
}
