package e2e

import (
	"fmt"
	"iter"
	"runtime"
	"strings"
	"testing"

	"github.com/flint/flint"
	fn "github.com/flint/flint/functions"
	"github.com/flint/flint/sqldriver"
	"github.com/flint/flint/types"
)

// mistake is a DataFrame with the line that it was built on.
type mistake struct {
	df    *flint.DataFrame
	class types.ErrorClass
	place string
}

func builtHere(class types.ErrorClass, df *flint.DataFrame) mistake {
	_, _, line, _ := runtime.Caller(1)
	return mistake{df, class, fmt.Sprintf("] e2e/call_site_test.go:%d: ", line)}
}

func TestMistakesNameTheLineThatMadeThem(t *testing.T) {
	s, ctx := open(t), t.Context()
	id, absent := fn.Col("id"), fn.Col("absent")
	ids := s.Range(0, 3)
	sorted := ids.Select(id).OrderBy(id)
	groups := flint.GroupByKey(flint.As[int64](ids), func(n int64) (int64, error) { return n, nil })
	const unknown = "UNRESOLVED_COLUMN"
	for i, m := range []mistake{
		builtHere(unknown, ids.Select(absent)),
		builtHere(unknown, sorted.Filter(absent.Gt(1))),
		builtHere(unknown, ids.OrderBy(absent)),
		builtHere(unknown, ids.WithColumns(absent.As("a"))),
		builtHere(unknown, ids.Join(sorted, absent, flint.Inner)),
		builtHere(unknown, ids.FillNulls(1, "absent")),
		builtHere(unknown, s.SQL("SELECT absent FROM range(1) ORDER BY 1")),
		builtHere(unknown, s.SQL("SELECT absent, ?", 1)),
		builtHere("MISSING_AGGREGATION", ids.GroupBy(id.Gt(1)).Agg(id)),
		builtHere("DATATYPE_MISMATCH", sorted.Filter(fn.Array(id))),
		builtHere("PARSE_SYNTAX_ERROR", ids.SelectExpr("1 +")),
		builtHere("PARSE_SYNTAX_ERROR", s.SQL("SELECT 1 +")),
		builtHere("TABLE_OR_VIEW_NOT_FOUND", s.Table("absent")),
		builtHere("PATH_NOT_FOUND", s.Read().Parquet("absent")),
		builtHere("INVALID_ARGUMENT", ids.WithColumns(id)),
		builtHere("ENCODER_NOT_FOUND", flint.MapGroups(groups, func(int64, iter.Seq[int64]) (chan int, error) { return nil, nil }).DataFrame()),
	} {
		t.Run(fmt.Sprint(i), func(t *testing.T) {
			later := m.df.Filter(fn.Lit(true)).OrderBy(fn.Lit("a")).Cache().Limit(1)
			wantError(t, later, m.class, m.place)
			wantError(t, ids.CrossJoin(later), m.class, m.place)
			_, err := later.Write().Parquet(ctx, t.TempDir()+"/out")
			wantClass(t, err, m.class, m.place)
			if n := strings.Count(err.Error(), ".go:"); n != 1 {
				t.Errorf("%d lines are named in %v", n, err)
			}
		})
	}
}

func TestOtherErrorsNameNoLine(t *testing.T) {
	s := open(t)
	failing := s.Range(0, 1).SelectExpr("1 / id")
	db := sqldriver.Open(s)
	defer func() { _ = db.Close() }()
	_, relayed := db.ExecContext(t.Context(), "SELECT absent")
	for _, err := range []error{failureOf[flint.Row](t, failing), failureOf[flint.Row](t, failing.Cache()), relayed} {
		if err == nil || strings.Contains(err.Error(), ".go:") {
			t.Errorf("got %v", err)
		}
	}
}
