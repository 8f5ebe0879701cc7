package e2e

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/flint/flint"

	fn "github.com/flint/flint/functions"
)

var errMine = errors.New("mine")

func TestGoFunctions(t *testing.T) {
	type mean struct {
		Sum  float64
		Seen []int64
	}
	type word struct {
		Text string
		At   int32
	}
	type hidden struct{ n int64 }
	functions := map[string]flint.Function{
		"Twice":   flint.Func1(func(x float64) (float64, error) { return 2 * x, nil }),
		"or_else": flint.Func2(func(x *string, other string) (string, error) { return *cmp.Or(x, &other), nil }),
		"upper":   flint.Func3(func(a, b, c int64) (*int64, error) { return new(a + b + c), nil }),
		"fail":    flint.Func1(func(int64) (int64, error) { return 0, errMine }),
		"crash":   flint.Func1(func(i int64) (int64, error) { return []int64{}[i], nil }),
		"words": flint.Func1(func(text string) (words []word, _ error) {
			for i, w := range strings.Fields(text) {
				words = append(words, word{w, int32(i)})
			}
			return words, nil
		}).Table(),
		"my_mean": flint.AggregateFunc(
			func(m mean, x int64) (mean, error) { return mean{m.Sum + float64(x), append(m.Seen, x)}, nil },
			func(a, b mean) (mean, error) { return mean{a.Sum + b.Sum, append(a.Seen, b.Seen...)}, nil },
			func(m mean) (float64, error) { return m.Sum / float64(len(m.Seen)), nil }),
		"lossy": flint.AggregateFunc(func(h hidden, _ int64) (hidden, error) { return h, nil },
			func(h, _ hidden) (hidden, error) { return h, nil }, func(h hidden) (int64, error) { return h.n, nil }),
	}
	for _, options := range [][]flint.Option{nil, {flint.Conf("flint.batch.rows", "2"), flint.Conf("flint.spill.threshold", "0")}} {
		s := open(t, options...)
		for name, f := range functions {
			must(0, s.Register(name, f))(t)
		}
		wantRows(t, s.SQL("SELECT twice(x), or_else(string(x), '-'), upper(x, 1, 1) FROM VALUES (1), (NULL), (3) t(x)"),
			"[[2 1 3] [<nil> - <nil>] [6 3 5]]")
		wantRows(t, s.SQL("SELECT * FROM words('a b')"), "[[a 0] [b 1]]")
		wantRows(t, s.SQL("SELECT at FROM VALUES ('x y'), (NULL), ('z') t(s) LATERAL VIEW words(s) w"), "[[0] [1] [0]]")
		wantRows(t, s.Range(0, 1).Select(functions["words"].Call(fn.Lit("q"))), "[[q 0]]")
		wantRows(t, s.SQL("SELECT id % 2 AS k, my_mean(nullif(id, 0)) FROM range(0, 100, 1, 7) GROUP BY k ORDER BY k"), "[[0 50] [1 50]]")
		wantRows(t, s.SQL("SELECT my_mean(id) OVER (ORDER BY id ROWS 1 PRECEDING) FROM range(3)"), "[[0] [0.5] [1.5]]")
		wantRows(t, s.SQL("SELECT if(id < 5, id, fail(1)) FROM range(1)"), "[[0]]")
		wantError(t, s.SQL("SELECT crash(id) FROM range(3)"), "FAILED_EXECUTE_UDF", "out of range", "extension_test.go")
		wantError(t, s.SQL("SELECT twice(array(1))"), "CANNOT_UP_CAST_DATATYPE", "argument 1 of twice")
		wantError(t, s.SQL("SELECT twice()"), "WRONG_NUM_ARGS")
		wantError(t, s.SQL("SELECT lossy(id) FROM range(3)"), "ENCODER_NOT_FOUND", "not exported")
		if _, err := s.Exec(t.Context(), "SELECT fail(1)"); !errors.Is(err, errMine) {
			t.Errorf("got %v", err)
		}
	}
}

type square struct{ N, Square int64 }

// squares has a partition for each number, and leaves out those that an upper bound rules out.
type squares struct{ asked flint.Pushdown }

func (s *squares) Partitions(_ context.Context, wanted flint.Pushdown) (parts []iter.Seq2[square, error], _ error) {
	s.asked = wanted
	for n := range int64(5) {
		if !slices.ContainsFunc(wanted.Predicates, func(p flint.Predicate) bool { return p.Operator == "<" && n >= p.Values[0].(int64) }) {
			parts = append(parts, func(yield func(square, error) bool) { yield(square{n, n * n}, nil) })
		}
	}
	return parts, nil
}

func TestSources(t *testing.T) {
	s, source := open(t), &squares{}
	wantRows(t, flint.FromSource(s, source).Filter(fn.Col("n").Lt(3)).Select(fn.Col("n")), "[[0] [1] [2]]")
	if got := fmt.Sprint(source.asked); got != "{[N] [{N < [3]}]}" {
		t.Errorf("the source was asked for %s", got)
	}
	wantRows(t, flint.FromSource(s, source).Filter(fn.Col("square").Gt(5)), "[[3 9] [4 16]]")

	var running atomic.Int64
	endless := flint.FromSeq(s, func(yield func(int32, error) bool) {
		running.Add(1)
		defer running.Add(-1)
		for i := int32(0); yield(i, nil); i++ {
		}
	})
	if wantRows(t, endless.Limit(2), "[[0] [1]]"); running.Load() != 0 {
		t.Error("the iterator was left running")
	}
	broken := flint.FromSeq(s, func(yield func(int32, error) bool) { _ = yield(1, nil) && yield(0, errMine) })
	if _, err := broken.Count(t.Context()); !errors.Is(err, errMine) {
		t.Errorf("got %v", err)
	}
}

func TestDatasets(t *testing.T) {
	for _, options := range [][]flint.Option{nil, {flint.Conf("flint.batch.rows", "3"), flint.Conf("flint.spill.threshold", "0")}} {
		s := open(t, options...)
		ids := flint.As[int64](s.SQL("SELECT id FROM range(0, 20, 1, 4)"))
		odd := ids.Filter(func(n int64) (bool, error) { return n%2 == 1, nil })
		doubled := flint.FlatMap(odd, func(n int64) ([]square, error) { return []square{{n, n * n}, {n, n * n}}, nil })
		wantRows(t, doubled.DataFrame().Filter(fn.Col("n").Lt(4)).Select(fn.Col("square")), "[[1] [1] [9] [9]]")

		groups := flint.GroupByKey(ids, func(n int64) (place, error) { return place{City: strconv.Itoa(int(n % 3))}, nil })
		sums := flint.MapGroups(groups, func(_ place, values iter.Seq[int64]) (sum int64, _ error) {
			for n := range values {
				sum += n
			}
			return sum, nil
		})
		wantRows(t, sums.DataFrame().OrderBy(fn.Col("value")), "[[57] [63] [70]]")
		unread := flint.MapGroups(groups, func(key place, _ iter.Seq[int64]) (string, error) { return key.City, nil })
		wantRows(t, unread.DataFrame().OrderBy(fn.Col("value")), "[[0] [1] [2]]")

		most := flint.ReduceGroups(groups, func(a, b int64) (int64, error) { return max(a, b), nil })
		wantRows(t, most.DataFrame().OrderBy(fn.Col("key")).SelectExpr("key.city", "value"), "[[0 18] [1 19] [2 17]]")

		var completed atomic.Int64
		sizes := func(failure error) *flint.DataFrame {
			return flint.MapPartitions(ids, func(task *flint.Task, values iter.Seq[int64]) iter.Seq2[square, error] {
				task.OnCompletion(func() error { completed.Add(1); return failure })
				return func(yield func(square, error) bool) {
					yield(square{int64(task.Partition()), int64(len(slices.Collect(values)))}, nil)
				}
			}).DataFrame()
		}
		if wantRows(t, sizes(nil), "[[0 5] [1 5] [2 5] [3 5]]"); completed.Load() != 4 {
			t.Errorf("%d listeners were called", completed.Load())
		}
		wantError(t, sizes(errMine), "FAILED_EXECUTE_UDF", "mine")

		wantError(t, flint.Map(ids, func(int64) (int64, error) { panic("oh") }).DataFrame(), "FAILED_EXECUTE_UDF", "oh")
		failing := flint.As[int64](s.SQL("SELECT 1 div (id - 7) FROM range(20)"))
		wantError(t, failing.Filter(func(int64) (bool, error) { return false, nil }).DataFrame(), "DIVIDE_BY_ZERO")
	}
}
