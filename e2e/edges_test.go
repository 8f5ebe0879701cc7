package e2e

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"iter"
	"runtime"
	"testing"
	"time"

	"github.com/flint/flint"
	"github.com/flint/flint/types"

	fn "github.com/flint/flint/functions"
)

func TestAViewMayTakeTheNameOfOneThatItReads(t *testing.T) {
	s := open(t)
	must(s.Exec(t.Context(), "CREATE TEMP VIEW v AS SELECT 1 AS a"))(t)
	for range 3 {
		must(0, s.SQL("SELECT a * ? AS a FROM v", 2).CreateOrReplaceTempView(t.Context(), "v"))(t)
	}
	wantRows(t, s.Table("v"), "[[8]]")
	wantError(t, s.SQL("CREATE VIEW w AS SELECT ?", 1), "UNBOUND_SQL_PARAMETER", "cannot have parameters")
}

func TestSummariesOfRepeatedNames(t *testing.T) {
	s := open(t)
	left, right := s.Range(1, 3), s.Range(2, 3)
	joined := left.Join(right, left.Col("id").Eq(right.Col("id")), flint.LeftOuter).OrderBy(left.Col("id"))
	wantRows(t, joined.FillNulls(0), "[[1 0] [2 2]]")
	wantRows(t, joined.DropNulls(), "[[2 2]]")
	wantRows(t, joined.Describe().Limit(1), "[[count 2 1]]")
	wantRows(t, joined.Limit(1).Select(fn.Struct(fn.Col("*"))), "[[map[id:1 id#1:<nil>]]]")
	if got := must(joined.FillNulls(0).Schema(t.Context()))(t).String(); got != "struct<id:bigint,id:bigint>" {
		t.Error(got)
	}
}

func TestListsOfValues(t *testing.T) {
	s := open(t)
	ids, id := s.Range(1, 3), fn.Col("id")
	wantRows(t, s.SQL("SELECT 1 IN (:none), 1 NOT IN (:none)", sql.Named("none", []int(nil))), "[[false true]]")
	wantRows(t, s.SQL("SELECT 1 IN (?), 1 IN (?), 1 IN (?)", []any{2, 1}, []any{nil, 2}, []any{}), "[[true <nil> false]]")
	wantError(t, s.SQL("SELECT 1 IN (?)", []any{1, "a"}), "ENCODER_NOT_FOUND", "int and string")
	wantRows(t, ids.Filter(id.In([2]int{2, 3})), "[[2]]")
	wantRows(t, ids.GroupBy().Pivot(id, []int{2, 1}).Agg(fn.Sum(id)), "[[2 1]]")
	wantError(t, ids.GroupBy().Pivot(id).Count(), "INVALID_ARGUMENT", "values")
}

func TestConstantsKeepTheirDigits(t *testing.T) {
	s := open(t)
	const text = "1.00000000000000000001"
	fine, large := must(types.ParseBigDecimal(text))(t), must(types.ParseBigDecimal("123456789012345678901234"))(t)
	for _, value := range []any{&fine, sql.Null[types.BigDecimal]{V: fine, Valid: true}} {
		wantRows(t, s.SQL("SELECT ?", value), "[["+text+"]]")
	}
	wantRows(t, s.SQL("SELECT 1 IN (?), ? IN (?)", []types.BigDecimal{fine}, large, []types.BigDecimal{large}), "[[false true]]")
	wantError(t, s.SQL("SELECT ?", []types.BigDecimal{fine, large}), "CAST_OVERFLOW")
	wantError(t, s.SQL("SELECT ?", time.Unix(1<<50, 0)), "CAST_OVERFLOW")
}

func TestEmbeddedFieldsAndPointersToRows(t *testing.T) {
	s := open(t)
	type base struct{ ID, N int }
	type outer struct {
		base
		ID string
	}
	df := flint.FromSlice(s, []*outer{{base{1, 2}, "a"}})
	wantRows(t, df, "[[2 a]]")
	if got := must(flint.Collect[*outer](t.Context(), df))(t); len(got) != 1 || *got[0] != (outer{base{0, 2}, "a"}) {
		t.Error(got)
	}
	wantError(t, flint.FromSlice(s, []*outer{nil}), "NOT_NULL_ASSERT_VIOLATION")
	type pointing struct {
		*base
		Z int
	}
	wantRows(t, flint.FromSlice(s, []pointing{{&base{1, 2}, 3}}), "[[map[ID:1 N:2] 3]]")
	type twice struct {
		A int `flint:"B"`
		B int
	}
	wantError(t, flint.FromSlice(s, []twice{{1, 2}}), "AMBIGUOUS_REFERENCE", "A and B")
}

func TestATypedFilterKeepsItsColumns(t *testing.T) {
	s := open(t, flint.Conf("spark.sql.session.timeZone", "America/Los_Angeles"))
	type day struct{ D time.Time }
	days := flint.As[day](s.SQL("SELECT DATE '2020-01-01' + int(id) AS d, id FROM range(3)"))
	kept := days.Filter(func(v day) (bool, error) { return v.D.Day() == 2, nil })
	wantRows(t, kept.DataFrame().SelectExpr("string(d)", "id"), "[[2020-01-02 1]]")
	wantError(t, days.Filter(nil).DataFrame(), "FAILED_EXECUTE_UDF")
}

func TestAKeyMustBeWhole(t *testing.T) {
	type key struct{ A, b int }
	groups := flint.GroupByKey(flint.As[int](open(t).Range(0, 4)), func(i int) (key, error) { return key{0, i}, nil })
	wantError(t, flint.MapGroups(groups, func(k key, _ iter.Seq[int]) (int, error) { return k.b, nil }).DataFrame(), "ENCODER_NOT_FOUND", "b")
}

func TestAnOpenCursorHoldsNothingUp(t *testing.T) {
	for _, closing := range []bool{false, true} {
		t.Run(fmt.Sprint(closing), func(t *testing.T) {
			s := open(t)
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			cursor := must(s.Range(0, 1<<40).Open(ctx))(t)
			defer func() { _ = cursor.Close() }()
			want := context.Canceled
			if closing {
				want = types.ErrorClass("SESSION_CLOSED")
				must(0, s.Close())(t)
			} else {
				cancel()
			}
			var err error
			for err == nil {
				_, err = cursor.Next()
			}
			if !errors.Is(err, want) {
				t.Errorf("got %v, want %v", err, want)
			}
		})
	}
}

func TestMistakesAreNamed(t *testing.T) {
	s := open(t)
	wantError(t, s.Range(0, 1).Drop(fn.Col("a`")), "INVALID_ATTRIBUTE_NAME_SYNTAX")
	_, err := s.Range(0, 1).Explain(t.Context(), 99)
	wantClass(t, err, "INVALID_ARGUMENT")
	_, err = flint.Open(nil)
	wantClass(t, err, "INVALID_ARGUMENT")
	_, err = flint.FromArrow(s, nil)
	wantClass(t, err, "INVALID_ARGUMENT")
	child := s.NewSession()
	must(0, child.Close())(t)
	wantError(t, child.NewSession().Range(0, 1), "SESSION_CLOSED")
}

func TestAFunctionThatEndsItsGoroutineFailsTheQuery(t *testing.T) {
	exit := flint.Func1(func(int) (int, error) { runtime.Goexit(); return 0, nil })
	df := open(t).Range(0, 3).Select(exit.Call(fn.Col("id")).As("n"))
	wantError(t, df, "FAILED_EXECUTE_UDF", "Goexit")
	wantError(t, df.GroupBy(fn.Col("n")).Count(), "FAILED_EXECUTE_UDF", "Goexit")
}

func TestAPartitionCanBeReadInTwoLoops(t *testing.T) {
	rest := flint.MapPartitions(flint.As[int](open(t).Range(0, 3).Coalesce(1)), func(_ *flint.Task, values iter.Seq[int]) iter.Seq2[int, error] {
		return func(yield func(int, error) bool) {
			values(func(int) bool { return false })
			values(func(value int) bool { return yield(value, nil) })
		}
	})
	wantRows(t, rest.DataFrame(), "[[1] [2]]")
}
