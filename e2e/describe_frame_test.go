package e2e

import (
	"encoding/json"
	"regexp"
	"strings"
	"testing"

	"github.com/flint/flint"
)

func TestPrintSchema(t *testing.T) {
	df := open(t).SQL("SELECT 1L AS id, 1.5 AS `a\x1b`, array(named_struct('n', 1, 'm', map('k', 1Y))) AS items")
	var tree strings.Builder
	must(0, df.PrintSchema(t.Context(), &tree))(t)
	const want = `root
 |-- id: long (nullable = true)
 |-- a\x1b: decimal(2,1) (nullable = true)
 |-- items: array (nullable = true)
 |    |-- element: struct (containsNull = true)
 |    |    |-- n: integer (nullable = true)
 |    |    |-- m: map (nullable = true)
 |    |    |    |-- key: string
 |    |    |    |-- value: byte (valueContainsNull = true)
`
	if tree.String() != want {
		t.Errorf("got\n%s", &tree)
	}
}

func TestExplainHasTheModesOfSQL(t *testing.T) {
	s, ctx := open(t), t.Context()
	const query = "SELECT id + (1 + 1) FROM range(5) WHERE id > 1"
	times := regexp.MustCompile(`[\d.]+ ?[nµm]?s\b`)
	for mode, words := range map[flint.ExplainMode]string{
		flint.ExplainFormatted: "FORMATTED", flint.ExplainCost: "COST", flint.ExplainRules: "RULES", flint.ExplainJSON: "JSON",
		flint.ExplainCost | flint.ExplainJSON: "COST JSON",
	} {
		got := must(s.SQL(query).Explain(ctx, mode))(t)
		want := must(flint.Collect[string](ctx, s.SQL("EXPLAIN "+words+" "+query)))(t)[0]
		if times.ReplaceAllString(got, "") != times.ReplaceAllString(want, "") {
			t.Errorf("%s: got\n%s\nwant\n%s", words, got, want)
		}
	}
	if text := must(s.SQL(query).Explain(ctx, flint.ExplainAnalyze|flint.ExplainJSON))(t); !json.Valid([]byte(text)) {
		t.Errorf("got %s", text)
	}
	_, err := s.SQL(query).Explain(ctx, flint.ExplainRules+1)
	wantClass(t, err, "INVALID_ARGUMENT")
}
