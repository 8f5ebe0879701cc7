package optimizer_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/flint/flint"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/optimizer"
)

// dropping returns a rule that is wrong on purpose: it removes every node of a type.
func dropping[N logical.Plan](p logical.Plan) logical.Plan {
	if _, ok := p.(N); ok {
		return logical.Inputs(p)[0]
	}
	return logical.MapInputs(p, dropping[N])
}

func TestVerifyNamesTheWrongRule(t *testing.T) {
	const filtered = "FROM (SELECT id, id + 1 AS n FROM range(10)) WHERE id > 2 + 4"
	dropFilters, dropSorts := dropping[*logical.Filter], dropping[*logical.Sort]
	for _, c := range []struct {
		rule        func(logical.Plan) logical.Plan
		query, want string
	}{
		{dropFilters, "SELECT n " + filtered, "the rule Wrong changes the answer, which has 10 rows in place of 3"},
		{dropFilters, "SELECT array(avg(n)) " + filtered, "the rule Wrong changes the answer, which has the row"},
		{dropSorts, "SELECT id FROM range(5) ORDER BY id DESC", "Wrong changes the answer, which has the rows in"},
		// These are right all the same, or may be, or cannot be compared.
		{dropSorts, "SELECT n " + filtered, "[[8] [9] [10]] <nil>"},
		{dropSorts, "SELECT sum(1e0 / (id + 1)) > 9 FROM range(0, 9999, 1, 7)", "[[true]] <nil>"},
		{dropFilters, "SELECT n " + filtered + " LIMIT 1", "[[1]] <nil>"},
		{dropSorts, "SELECT rand() < 2", "[[true]] <nil>"},
		{dropSorts, "SELECT id FROM range(3) WHERE false AND 1 / id > 0", "[] <nil>"},
	} {
		t.Run(c.query, func(t *testing.T) {
			optimizer.AddRule(t, "Wrong", c.rule)
			s, err := flint.Open(flint.Warehouse(t.TempDir()), flint.Conf("flint.optimizer.verify", "true"))
			if err != nil {
				t.Fatal(err)
			}
			defer func() { _ = s.Close() }()
			if got := fmt.Sprint(flint.Collect[flint.Row](t.Context(), s.SQL(c.query))); !strings.Contains(got, c.want) {
				t.Errorf("got %s, want %s", got, c.want)
			}
		})
	}
}
