package e2e

import (
	"encoding/json"
	"regexp"
	"testing"

	"github.com/flint/flint"
	"github.com/flint/flint/engine/explain"
)

// badlyOrdered joins its two large tables first, on a key of few values.
const badlyOrdered = `SELECT count(*) FROM range(10000) a JOIN range(20000) b ON a.id % 10 = b.id % 10
	JOIN range(1 + 2) c ON b.id = c.id`

func explained(t *testing.T, s *flint.Session, modeAndQuery string) string {
	t.Helper()
	return must(flint.Collect[string](t.Context(), s.SQL("EXPLAIN "+modeAndQuery)))(t)[0]
}

func TestExplainModes(t *testing.T) {
	s := open(t)
	for _, c := range [][2]string{
		{"RULES SELECT id FROM range(9) WHERE id > 1 + 2", `Step 1: .*\n(  .*\n)*- +Filter .*1 \+ 2.*\n\+ +Filter .*> 3`},
		{"RULES " + badlyOrdered, `as written, at a cost of \d+: \(\(Range\S+ JOIN Range\S+\) JOIN Range`},
		{"COST FROM range(1000)", `Range .*, Statistics\(sizeInBytes=7.8 KiB, rowCount=1000\)`},
		{"FORMATTED SELECT -id FROM range(9)", `Project \(2\)\n\+- Range \(1\)\n\n\(1\) Range\nOutput \[1\]: \[id#\d+: `},
		{"RULES SHOW TABLES", `runs no query`},
	} {
		statement, want := c[0], c[1]
		if text := explained(t, s, statement); !regexp.MustCompile(want).MatchString(text) {
			t.Errorf("EXPLAIN %s does not match %s:\n%s", statement, want, text)
		}
	}
}

func TestExplainAsJSON(t *testing.T) {
	s := open(t)
	reportOf := func(statement string) (report explain.Report) {
		if err := json.Unmarshal([]byte(explained(t, s, statement)), &report); err != nil {
			t.Fatal(err)
		}
		return report
	}
	if root := reportOf("JSON FROM range(7)").Plans[0].Root; root.Statistics.Rows != 7 || len(root.Output) != 1 {
		t.Errorf("the plan is %+v", root)
	}
	run := reportOf("ANALYZE JSON SELECT id FROM range(7) WHERE id > 4")
	if run.Plans[0].Root.Figures.Rows != 2 || run.Totals == nil {
		t.Errorf("the run is %+v", run)
	}
	rules := reportOf("RULES JSON " + badlyOrdered)
	order := rules.JoinOrders[0]
	if order.Chosen.Cost >= order.Written.Cost || order.Chosen.Order == order.Written.Order {
		t.Errorf("the join order is %+v", order)
	}
	mustExec(t, s, badlyOrdered)
	if page := profileOf(t, s).Rewrites; len(page.Steps) == 0 || page.Text() != rules.Rewrites.Text() {
		t.Errorf("the profile has\n%s\nand EXPLAIN\n%s", page.Text(), rules.Rewrites.Text())
	}
}
