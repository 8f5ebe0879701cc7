package frametest

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/flint/flint"
	fn "github.com/flint/flint/functions"
	"github.com/flint/flint/types"
)

// Case is a DataFrame with its columns and rows, which are sorted as text unless it is Ordered.
type Case struct {
	Name    string
	Frame   *flint.DataFrame
	Want    string
	Ordered bool
	// SQL, if set, has the same plan, over the views staff and teams.
	SQL string
}

type person struct {
	Name string
	Team *int32
	Pay  int64
}

type team struct {
	ID    int32
	Title string
}

// Cases makes the views staff and teams in a session, and returns the cases over them.
func Cases(t *testing.T, s *flint.Session) []Case {
	t.Helper()
	for name, df := range map[string]*flint.DataFrame{
		"staff": flint.FromSlice(s, []person{{"ann", new(int32(1)), 30}, {"bo", new(int32(1)), 20}, {"cy", new(int32(2)), 20}, {"di", nil, 10}}),
		"teams": flint.FromSlice(s, []team{{1, "red"}, {2, "blue"}, {3, "green"}}),
	} {
		if err := df.CreateOrReplaceTempView(t.Context(), name); err != nil {
			t.Fatal(err)
		}
	}
	return slices.Concat(rowCases(s), joinCases(s), groupCases(s))
}

var name, pay, teamID = fn.Col("name"), fn.Col("pay"), fn.Col("team")

func rowCases(s *flint.Session) []Case {
	staff := s.Table("staff")
	gaps := s.SQL("SELECT * FROM VALUES (1, ?, 'a'), (NULL, 2.5D, NULL), (3, 1.5D, 'c') AS t(i, d, s)", math.NaN())
	return []Case{
		{Name: "select", Frame: staff.Filter(pay.Gt(15).And(name.Ne("bo"))).Select(fn.Upper(name).As("n"), pay.Add(1).Mul(2).As("p")),
			SQL: "SELECT upper(name) AS n, (pay + 1) * 2 AS p FROM staff WHERE pay > 15 AND name <> 'bo'", Want: "n p: [ANN 62] [CY 42]"},
		{Name: "select in SQL", Frame: staff.SelectExpr("pay div 20 AS d").Distinct(), Want: "d: [0] [1]"},
		{Name: "a string is a literal", Frame: staff.Filter(name.Eq("name")).Select(pay), Want: "pay:"},
		{Name: "quotes stay data", Frame: s.Range(0, 1).Select(fn.Lit(`a'b\c${x}`).As("x`y.z")), Want: "x`y.z: [a'b\\c${x}]"},
		{Name: "in", Frame: staff.Filter(pay.In([]int{10, 30}).Or(pay.In())).Select(name), Want: "name: [ann] [di]"},
		{Name: "patterns", Frame: staff.Filter(name.Like("_o").Or(name.RLike("^c")).Or(name.ILike("D%"))).Select(pay), Want: "pay: [10] [20] [20]"},
		{Name: "case", Frame: staff.Select(fn.When(teamID.IsNull(), "none").When(pay.Between(15, 25), "mid").Otherwise("top").As("k")),
			Want: "k: [mid] [mid] [none] [top]"},
		{Name: "casts", Frame: staff.Filter(teamID.EqNullSafe(nil)).Select(pay.Cast(types.String).As("a"), name.TryCast(types.Int).As("b")),
			Want: "a b: [10 <nil>]"},
		{Name: "columns", Frame: staff.WithColumn("Pay", pay.Neg()).WithColumn("one", fn.Lit(1)).WithColumnRenamed("name", "who").
			Drop(teamID, fn.Col("absent")).Filter(pay.Lt(-25)), Want: "who Pay one: [ann -30 1]"},
		{Name: "several columns", Frame: staff.Filter(pay.Eq(30)).WithColumns(name.As("pay"), fn.Expr("pay + 1 AS more"), pay.As("name")).WithColumns(),
			Want: "name Team pay more: [30 1 ann 31]"},
		{Name: "rows with a schema", Frame: flint.FromRows(s, types.Schema{{Name: "n", Type: types.Int}, {Name: "tags", Type: types.Array(types.String)}},
			[]flint.Row{{1, []string{"a"}}, {nil, nil}}), Want: "n tags: [1 [a]] [<nil> <nil>]"},
		{Name: "order", Frame: staff.OrderBy(teamID.Desc().NullsFirst(), pay).Select(name).Limit(3), Ordered: true, Want: "name: [di] [cy] [bo]"},
		{Name: "offset", Frame: staff.Select(name).OrderBy(name).Offset(3), Want: "name: [di]"},
		{Name: "drop duplicates", Frame: staff.DropDuplicates("pay").Select(pay), Want: "pay: [10] [20] [30]"},
		{Name: "sample", Frame: staff.Sample(1, 7).Union(staff.Sample(0, 7)).Select(name), Want: "name: [ann] [bo] [cy] [di]"},
		{Name: "partitions", Frame: staff.Repartition(3, name).Coalesce(1).SortWithinPartitions(name.Desc()).Select(name), Ordered: true,
			Want: "name: [di] [cy] [bo] [ann]"},
		{Name: "fill", Frame: gaps.FillNulls(0).FillNulls("?", "s"), Want: "i d s: [0 2.5 ?] [1 0 a] [3 1.5 c]"},
		{Name: "drop nulls", Frame: gaps.DropNulls().Union(gaps.DropNulls("i", "s")).Select(fn.Col("i")), Want: "i: [1] [3] [3]"},
		{Name: "describe", Frame: staff.Filter(name.Ne("bo")).Describe("pay", "name"), Ordered: true,
			Want: "summary pay name: [count 3 3] [mean 20.0 <nil>] [stddev 10.0 <nil>] [min 10 ann] [max 30 di]"},
		{Name: "generator and lambda", Frame: s.Range(1, 2).Select(fn.Posexplode(fn.Transform(fn.Array(fn.Col("id"), fn.Lit(5)),
			fn.Lambda([]string{"x"}, fn.Col("x").Mul(10)))).As("at", "v")), Want: "at v: [0 10] [1 50]"},
		{Name: "nested", Frame: s.SQL("SELECT named_struct('a', array(4, 5)) AS s, map('k', 6) AS m").
			Select(fn.Col("s.a").Item(1).As("x"), fn.Col("m").Item("k").As("y"), fn.Col("s").Field("a").As("z")), Want: "x y z: [5 6 [4 5]]"},
		{Name: "unpivot", Frame: s.SQL("SELECT 1 AS id, 2 AS a, 3 AS b").Unpivot([]fn.Column{fn.Col("id")}, nil, "k", "v"),
			Want: "id k v: [1 a 2] [1 b 3]"},
		{Name: "window", Frame: staff.Select(name, fn.DenseRank().Over(flint.Window{}.OrderBy(pay.Desc())).As("r"),
			fn.Sum(pay).Over(flint.PartitionBy(teamID).OrderBy(name).Rows(-1, flint.CurrentRow)).As("s")),
			SQL: "SELECT name, dense_rank() OVER (ORDER BY pay DESC) AS r, " +
				"sum(pay) OVER (PARTITION BY team ORDER BY name ROWS BETWEEN 1 PRECEDING AND CURRENT ROW) AS s FROM staff",
			Want: "name r s: [ann 1 30] [bo 2 50] [cy 2 20] [di 3 10]"},
	}
}

func joinCases(s *flint.Session) []Case {
	staff, teams := s.Table("staff"), s.Table("teams")
	on, richer := teamID.Eq(fn.Col("id")), staff.Alias("richer")
	pays, twenty := staff.Select(pay), s.SQL("SELECT 20L AS pay")
	return []Case{
		{Name: "inner", Frame: staff.Join(teams, on, flint.Inner).Select(name, fn.Col("title")),
			SQL: "SELECT name, title FROM staff JOIN teams ON team = id", Want: "name title: [ann red] [bo red] [cy blue]"},
		{Name: "full", Frame: staff.Join(teams.Hint("merge"), on, flint.FullOuter).Filter(teamID.IsNull()).Select(name, fn.Col("title")),
			Want: "name title: [<nil> green] [di <nil>]"},
		{Name: "semi", Frame: teams.Join(staff.Hint("broadcast"), on, flint.LeftSemi), Want: "ID Title: [1 red] [2 blue]"},
		{Name: "anti", Frame: teams.Join(staff, on, flint.LeftAnti), Want: "ID Title: [3 green]"},
		{Name: "using", Frame: staff.Filter(pay.Ne(20)).JoinUsing(teams.ToDF("team", "title"), []string{"team"}, flint.LeftOuter).Drop(pay),
			Want: "Team Name title: [1 ann red] [<nil> di <nil>]"},
		{Name: "cross", Frame: s.Range(0, 2).CrossJoin(twenty), Want: "id pay: [0 20] [1 20]"},
		{Name: "self", Frame: staff.Alias("p").Join(richer, richer.Col("pay").Gt(fn.Col("p.pay").Add(10)), flint.Inner).
			Select(fn.Col("p.name").As("poor"), richer.Col("name").As("rich")), Want: "poor rich: [di ann]"},
		{Name: "union by name", Frame: twenty.UnionByName(s.SQL("SELECT 'x' AS k, 1L AS pay"), true), Want: "pay k: [1 x] [20 <nil>]"},
		{Name: "intersect", Frame: pays.Intersect(twenty).Union(pays.IntersectAll(twenty.Union(twenty))), Want: "pay: [20] [20] [20]"},
		{Name: "except", Frame: pays.Except(twenty).Union(pays.ExceptAll(twenty)), Want: "pay: [10] [10] [20] [30] [30]"},
	}
}

func groupCases(s *flint.Session) []Case {
	staff := s.Table("staff")
	known := staff.Filter(teamID.IsNotNull())
	return []Case{
		{Name: "group", Frame: staff.GroupBy(teamID).Agg(fn.Sum(pay).As("s")).Filter(fn.Col("s").Gt(10)).OrderBy(teamID), Ordered: true,
			SQL: "SELECT team, sum(pay) AS s FROM staff GROUP BY team HAVING s > 10 ORDER BY team", Want: "team s: [1 50] [2 20]"},
		{Name: "group by an expression", Frame: staff.GroupBy(pay.Gt(15).As("high")).Count(), Want: "high count: [false 1] [true 3]"},
		{Name: "no keys", Frame: staff.GroupBy().Agg(fn.CountDistinct(pay).As("d"), fn.Max(name).Filter(pay.Eq(20)).As("m")), Want: "d m: [3 cy]"},
		{Name: "rollup", Frame: known.Rollup(teamID).Count(), Want: "team count: [1 2] [2 1] [<nil> 3]"},
		{Name: "cube", Frame: known.Filter(pay.Eq(30)).Cube(teamID, pay).Count(),
			Want: "team pay count: [1 30 1] [1 <nil> 1] [<nil> 30 1] [<nil> <nil> 1]"},
		{Name: "pivot", Frame: known.GroupBy(teamID).Pivot(pay, 20, fn.Lit(30).As("top")).Agg(fn.Max(name)),
			Want: "team 20 top: [1 bo ann] [2 cy <nil>]"},
	}
}

// Check runs a case.
func (c Case) Check(t *testing.T) {
	t.Helper()
	schema, err := c.Frame.Schema(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	rows, err := flint.Collect[flint.Row](t.Context(), c.Frame)
	if err != nil {
		t.Fatal(err)
	}
	var names, texts []string
	for _, f := range schema {
		names = append(names, f.Name)
	}
	for _, row := range rows {
		texts = append(texts, fmt.Sprint(" ", row))
	}
	if !c.Ordered {
		slices.Sort(texts)
	}
	if got := strings.Join(names, " ") + ":" + strings.Join(texts, ""); got != c.Want {
		t.Errorf("got  %s\nwant %s", got, c.Want)
	}
}
