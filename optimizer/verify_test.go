package optimizer_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/flint/flint"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/optimizer"
	"github.com/flint/flint/types"
)

const errChanged types.ErrorClass = "OPTIMIZER_CHANGED_ANSWER"

func openVerifying(t *testing.T) *flint.Session {
	s, err := flint.Open(flint.Warehouse(t.TempDir()), flint.Conf("flint.optimizer.verify", "true"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = s.Close() })
	return s
}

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
			s := openVerifying(t)
			if got := fmt.Sprint(flint.Collect[flint.Row](t.Context(), s.SQL(c.query))); !strings.Contains(got, c.want) {
				t.Errorf("got %s, want %s", got, c.want)
			}
		})
	}
}

func TestVerifyStopsAWrongWrite(t *testing.T) {
	dir := filepath.ToSlash(t.TempDir())
	s := openVerifying(t)
	run := func(statement string) error {
		_, err := s.Exec(t.Context(), strings.ReplaceAll(statement, "DIR", dir))
		return err
	}
	for _, statement := range []string{
		"CREATE TABLE plain AS FROM range(3)",
		"CREATE TABLE lake USING delta AS SELECT id, 0 AS n FROM range(4)",
		"MERGE INTO lake USING range(2, 5) s ON lake.id = s.id WHEN MATCHED THEN UPDATE SET n = 1 " +
			"WHEN NOT MATCHED THEN INSERT (id, n) VALUES (s.id, 2)",
		"DELETE FROM lake WHERE id = 0",
	} {
		if err := run(statement); err != nil {
			t.Fatal(err)
		}
	}
	t.Run("with a wrong rule", func(t *testing.T) {
		optimizer.AddRule(t, "Wrong", dropping[*logical.Filter])
		const few = "(SELECT * FROM range(10) WHERE id > 2 + 1)"
		for _, statement := range []string{
			"INSERT INTO plain " + few,
			"INSERT OVERWRITE lake SELECT id, 9 FROM " + few,
			"CREATE TABLE made AS " + few,
			"COPY " + few + " TO 'DIR/out.csv'",
			"MERGE INTO lake USING " + few + " s ON lake.id = s.id WHEN MATCHED THEN UPDATE SET n = 9",
			"MERGE INTO lake USING " + few + " s ON lake.id = s.id WHEN MATCHED THEN DELETE",
			"UPDATE lake SET n = 9 WHERE id = 1",
		} {
			if err := run(statement); !errors.Is(err, errChanged) || !strings.Contains(err.Error(), "the rule Wrong") {
				t.Errorf("%s: %v", statement, err)
			}
		}
	})
	for query, want := range map[string]string{
		"SELECT * FROM plain ORDER BY id": "[[0] [1] [2]] <nil>",
		"SELECT * FROM lake ORDER BY id":  "[[1 0] [2 1] [3 1] [4 2]] <nil>",
		"SHOW TABLES LIKE 'made'":         "[] <nil>",
	} {
		if got := fmt.Sprint(flint.Collect[flint.Row](t.Context(), s.SQL(query))); got != want {
			t.Errorf("%s gives %s, want %s", query, got, want)
		}
	}
	if left, err := os.ReadDir(dir); len(left) > 0 || err != nil {
		t.Errorf("COPY left %v, %v", left, err)
	}
}

func TestVerifyBlamesAdaptiveExecution(t *testing.T) {
	optimizer.AddAdaptiveFault(t, dropping[*logical.Filter])
	_, err := openVerifying(t).Exec(t.Context(), "SELECT * FROM range(10) WHERE id > 6")
	const want = "adaptive execution changes the answer, which has 10 rows in place of 3"
	if !errors.Is(err, errChanged) || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want %s", err, want)
	}
}
