package remote_test

import (
	"database/sql"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/flint/flint"

	fn "github.com/flint/flint/functions"
	"github.com/flint/flint/types"
)

// awkward is text that would mean something else if it were ever taken for SQL.
var awkward = []string{"", `'`, `''`, `\`, `\'`, `a\nb\\`, "` OR 1=1 --", "${x}", "${java.version}", "/*", "?", ":a", "%_", "\x00\n\t", `"é😀"`}

type everything struct {
	Flag   bool
	Tiny   int8
	Small  int16
	Int    *int32
	Big    int64
	Float  float32
	Double float64
	Text   string `flint:"te xt.x"`
	Bytes  []byte
	Day    time.Time `flint:"day,date"`
	At     time.Time
	Span   time.Duration
	Price  types.BigDecimal `flint:"price,decimal(30,2)"`
	List   []*string
	Map    map[string]int32
	Inner  *struct{ A, B int32 }
}

func sample() everything {
	at := time.Date(2024, 2, 29, 1, 2, 3, 456000, time.UTC)
	return everything{
		true, -128, 300, new(int32(math.MinInt32)), math.MinInt64, 1.1, math.Inf(-1), "x'", []byte{0, 255}, at.Truncate(24 * time.Hour), at,
		90 * time.Minute, types.NewBigDecimal(0, 12345, 2), []*string{nil, new("a")}, map[string]int32{"k": 1}, &struct{ A, B int32 }{1, 2},
	}
}

func constants() []any {
	v := sample()
	return []any{
		nil, v.Flag, false, v.Tiny, v.Small, v.Int, 0, v.Big, v.Float, v.Double, math.NaN(), math.Copysign(0, -1), -1e300, v.Bytes, []byte{},
		v.At, v.Price, (*int32)(nil),
	}
}

func nestedConstants() []any {
	v := sample()
	return []any{v.Span, v.List, [][]int64{{1}, nil}, v.Map, v.Inner}
}

func each[T any](values []T, f func(T) fn.Column) (columns []fn.Column) {
	for _, value := range values {
		columns = append(columns, f(value).As("c"))
	}
	return columns
}

func anys[T any](values []T) (list []any) {
	for _, value := range values {
		list = append(list, value)
	}
	return list
}

// frames returns DataFrames by name. One that is to fail has the class of its error after an exclamation mark.
func frames(s *flint.Session) map[string]*flint.DataFrame {
	one, ids, id, v := s.Range(0, 1), s.Range(0, 4), fn.Col("id"), fn.Col("v")
	gaps := s.SQL("SELECT * FROM VALUES (0, NULL), (1, 'a'), (2, NULL), (3, 'b') AS t(id, v)")
	next, cached, byID := ids.Select(id.Add(1).As("id")), ids.Filter(id.Gt(1)).Cache(), flint.Window{}.OrderBy(id)
	marks := func(n int) string { return "SELECT * FROM (SELECT ?" + strings.Repeat(", ?", n-1) + ")" }
	numbered := func(n int) (names []string) {
		for i := range n {
			names = append(names, strings.Repeat("c", i+1))
		}
		return names
	}
	bound := func(args []any) *flint.DataFrame {
		return s.SQL(marks(len(args)), args...).ToDF(numbered(len(args))...)
	}
	inClause := func(value any) fn.Column { return fn.First(fn.Lit(value)).Filter(id.Ge(0)) }
	deep := ids
	for i := range 100 {
		deep = deep.Filter(id.Ne(i + 2))
	}
	return map[string]*flint.DataFrame{
		"deep":                  deep,
		"same and other rows":   ids.Select(id.Mod(2).As("a")).Distinct().DropDuplicates().ExceptAll(one).WithColumn("a", fn.Col("a").EqNullSafe(1)),
		"constants":             one.Select(each(slices.Concat(constants(), nestedConstants(), []any{"\xff", []int32{}, sample()}), fn.Lit)...),
		"constants in a clause": one.Select(each(append(constants(), anys(awkward)...), inClause)...),
		"awkward constants":     one.Select(each(anys(awkward), fn.Lit)...),
		"parameters":            bound(constants()),
		"nested parameters":     bound(nestedConstants()),
		"awkward parameters":    bound(anys(awkward)),
		"awkward list":          bound([]any{awkward}),
		"awkward names": one.Select(each(anys(awkward), fn.Lit)...).ToDF(awkward...).
			Select(each(awkward, func(name string) fn.Column { return fn.Col("`" + strings.ReplaceAll(name, "`", "``") + "`") })...),
		"awkward fields": one.Select(fn.Lit(struct{ A int }{1}).Cast(types.Struct(types.Field{Name: "${x}`.", Type: types.Int})).Field("${x}`.").As("c")),
		"lists in parameters": s.SQL("SELECT id, '?' AS q FROM range(9) WHERE id > ? AND id IN (?) AND id NOT IN ( ? /* ? */) AND id < ?",
			3, []int{3, 5, 7, 8}, []int{}, 8),
		"named parameters": s.SQL("SELECT id FROM range(9) WHERE id IN (:a) AND id > :a_0", sql.Named("a", []int{3, 5}), sql.Named("a_0", 4)),
		"four parameters":  bound([]any{1, 2, 3, 4}),
		"five parameters":  s.SQL("SELECT ?, ?+1, id FROM range(9) WHERE id BETWEEN ? AND ? ORDER BY id LIMIT ?", "a", 2, 3, 8, 2),
		"two bindings":     s.SQL("SELECT ? AS a", 1).Union(s.SQL("SELECT ? AS a", 2)),
		"local data":       flint.FromSlice(s, []everything{sample(), {}}),
		"no local rows":    flint.FromSlice(s, []everything{}),
		"much local data":  flint.FromSlice(s, make([]int64, 150_000)).JoinUsing(ids.ToDF("value"), []string{"value"}, flint.Inner).GroupBy().Count(),
		"types": s.SQL(`SELECT INTERVAL 2 YEAR AS a, INTERVAL '1:30' HOUR TO MINUTE AS b, make_interval(1, 2, 3) AS c, NULL AS d,
			TIMESTAMP_NTZ '1500-01-01 00:00:00' AS e, map(1, array(named_struct('x', 1.5))) AS f, 1 AS f, array() AS g`),
		"no columns":     ids.Drop(id),
		"no rows":        ids.Limit(0),
		"self join":      ids.Join(next, ids.Col("id").Eq(next.Col("id").Add(1)), flint.LeftOuter).Select(next.Col("id"), ids.Col("*")),
		"drop one side":  ids.Join(next, ids.Col("id").Lt(next.Col("id")), flint.Inner).Drop(ids.Col("id")),
		"drop both":      ids.CrossJoin(gaps).Drop(id),
		"cached side":    cached.Join(next, cached.Col("id").Eq(next.Col("id")), flint.RightOuter),
		"qualified star": ids.Alias("a.b").CrossJoin(one).Select(fn.Col("`a.b`.*")),
		"default names": gaps.Select(id.Add(1), id.Neg(), id.Ne(1), id.Between(1, 2), id.In(1, 2), v.IsNull(), v.Like("a"), id.Div(2), id.Mod(2),
			fn.When(id.Gt(1), 1).Otherwise(2), id.Cast(types.String), fn.Upper(v), id.Gt(0).And(id.Lt(2)).Not(), fn.Expr("id * 2")),
		"aggregates' names": gaps.GroupBy(id.Mod(2)).Agg(fn.Count(fn.Col("*")), fn.CountDistinct(v), fn.Sum(id).Filter(id.Gt(1)), fn.Avg(id)),
		"constant keys":     gaps.GroupBy(fn.Lit(2)).Count().OrderBy(fn.Lit(7)),
		"subqueries":        ids.Filter(fn.Expr("id IN (SELECT 1)").Or(id.Eq(fn.Expr("(SELECT max(id) FROM range(3))")))),
		"text in a lambda": one.Select(fn.Transform(fn.Lit([]int{1, 2}),
			fn.Lambda([]string{"x"}, fn.Expr("CASE X WHEN 1 THEN x || 'a' ELSE CAST(DATE '2020-01-01' + INT(x div 2) AS STRING) END"))).As("c")),
		"text over a window": ids.Select(fn.Expr("sum(id)").Over(byID).As("c")),
		"within group": gaps.Select(flint.Call("listagg", v, fn.Lit(",")).WithinGroup(id.Desc()).As("a"),
			flint.Call("percentile_cont", fn.Lit(0.5)).WithinGroup(id).As("b")),
		"filters": gaps.Select(fn.Count(fn.Col("*")).Filter(v.IsNull().Or(v.In("a", "z"))).As("c"),
			fn.Sum(fn.When(id.Between(1, 2), id.Neg()).Otherwise(-1).TryCast(types.Int)).Distinct().Filter(fn.Expr("id > 0 -- why")).As("d"),
			fn.Max(fn.Transform(fn.Array(id), fn.Lambda([]string{"x"}, fn.Col("x").Add(1))).Item(0)).Filter(v.Like("_").Not().Not()).As("e")),
		"ignore nulls": gaps.Select(id, fn.Lag(v).IgnoreNulls().Over(byID).As("a"), fn.Last(v).IgnoreNulls().Over(byID).As("b"),
			fn.NthValue(v, fn.Lit(2)).IgnoreNulls().Over(byID).As("c"), fn.Lead(v, fn.Lit(2)).IgnoreNulls().Over(byID).As("d")),
		"frames": ids.Select(fn.Sum(id).Over(byID.Range(-2, -1)).As("a"), fn.Sum(id).Over(byID.Rows(1, flint.UnboundedFollowing)).As("b"),
			fn.Count(id).Over(flint.Window{}).As("c")),
		"pivot of two":    gaps.GroupBy().Pivot(v, fn.Lit("a").As("first"), "b").Agg(fn.Sum(id).As("s"), fn.Max(id).As("m")),
		"unpivot by name": gaps.Unpivot([]fn.Column{id}, []fn.Column{v.As("w")}, "k", "x"),
		"repartition":     ids.Repartition(0, id).Repartition(2).Hint("rebalance"),
		"describe":        gaps.FillNulls("1").DropNulls().Select(id).Describe(),

		"unknown column!UNRESOLVED_COLUMN":          ids.FillNulls(1, "di"),
		"unknown table!TABLE_OR_VIEW_NOT_FOUND":     s.Table("`no; such`"),
		"unknown function!UNRESOLVED_ROUTINE":       ids.Select(flint.Call("1 + abs", id)),
		"syntax!PARSE_SYNTAX_ERROR":                 s.SQL("SELEC 1"),
		"syntax in a column!PARSE_SYNTAX_ERROR":     ids.SelectExpr("1 +"),
		"both sides!AMBIGUOUS_COLUMN_REFERENCE":     ids.Join(ids, ids.Col("id").Eq(ids.Col("id")), flint.Inner),
		"stranger!CANNOT_RESOLVE_DATAFRAME_COLUMN":  ids.Select(one.Col("id")),
		"in a task!DIVIDE_BY_ZERO":                  ids.Select(fn.Lit(1).Div(id)),
		"unbound!UNBOUND_SQL_PARAMETER":             s.SQL("SELECT ?, ?", 1),
		"large limit!INVALID_LIMIT_LIKE_EXPRESSION": ids.Limit(1 << 40),
		"no files!PATH_NOT_FOUND":                   s.Read().Parquet("/no/such/folder"),
		"zero value!INVALID_ARGUMENT":               ids.Select(flint.Column{}),
	}
}

func TestBothEnginesAgree(t *testing.T) {
	// Spark resolves about one step of a DataFrame in each round.
	spark, local := frames(onSpark(t, flint.Conf("spark.sql.analyzer.maxIterations", "500"))), frames(open(t))
	for key := range spark {
		name, class, _ := strings.Cut(key, "!")
		t.Run(name, func(t *testing.T) { compare(t, local[key], spark[key], class) })
	}
}

func TestTimesOfDay(t *testing.T) {
	type alarm struct {
		At time.Duration `flint:"at,time"`
	}
	query := func(s *flint.Session) *flint.DataFrame {
		return flint.FromSlice(s, []alarm{{At: 90*time.Minute + 123456*time.Microsecond}}).Select(
			fn.Col("at"), fn.Col("at").Cast(types.Time(2)).As("short"), fn.Lit(alarm{At: time.Hour}).As("constant"),
			fn.Expr("array(at + INTERVAL 1 HOUR) AS later"))
	}
	compare(t, query(open(t)), query(onSpark(t, flint.Conf("spark.sql.timeType.enabled", "true"))), "")
}

func TestArrowGoesBothWays(t *testing.T) {
	local, spark := open(t), onSpark(t)
	rows := flint.FromSlice(local, []everything{sample(), {}}).Select(fn.Col("*"), fn.Lit(nil).As("flag"), fn.Expr("INTERVAL '1-2' YEAR TO MONTH AS m"))
	through := func(from *flint.DataFrame, to *flint.Session) *flint.DataFrame {
		reader, err := from.Arrow(t.Context())
		check(t, err)
		defer reader.Release()
		df, err := flint.FromArrow(to, reader)
		check(t, err)
		return df
	}
	compare(t, rows, through(through(rows, spark), local), "")
}
