package e2e

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/flint/flint"
	fn "github.com/flint/flint/functions"
)

func TestReshapingAndStatistics(t *testing.T) {
	s, err := flint.Open()
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = s.Close() }()
	ctx := t.Context()
	sales := s.SQL("FROM VALUES ('n', 'tent', 1, 2), ('n', 'rope', 2, 4), ('s', 'tent', 3, 6), ('s', 'tent', 6, 12) AS t(shop, product, n, price)")
	nested := s.SQL("SELECT named_struct('a', 1, 'b', named_struct('c', 2)) AS s")
	splits := s.Range(0, 100).RandomSplit(1, 1, 2)
	for want, df := range map[string]*flint.DataFrame{
		"[[n 1 1] [s 0 2]]":            sales.Crosstab(ctx, "shop", "product"),
		"[[n 2 1] [s <nil> 9]]":        sales.GroupBy(fn.Col("shop")).PivotAll(ctx, fn.Col("product")).Agg(fn.Sum(fn.Col("n"))),
		"[[n 2 1] [price 4 2]]":        sales.Limit(2).Drop(fn.Col("shop")).Transpose(ctx, fn.Col("product")),
		"[[50% 2] [count_distinct 4]]": sales.SelectExpr("n").Summary("50%", "count_distinct"),
		"[[[tent]]]":                   sales.FrequentItems(0.5, "product"),
		"[[n rope 0 4] [n tent 1 0]]":  sales.Limit(2).Replace(2, 0),
		"[[3] [6]]":                    flint.SampleBy(sales, fn.Col("shop"), map[string]float64{"n": 0, "s": 1}, 1).SelectExpr("n"),
		`[[{"b":{"c":2,"d":3}}]]`:      nested.Select(fn.ToJSON(fn.Col("s").WithField("b.d", fn.Lit(3)).DropField("a"))),
		"[[100 100]]":                  splits[0].Union(splits[1]).SelectExpr("count(*)", "count(DISTINCT id)"),
	} {
		rows, err := flint.Collect[flint.Row](ctx, df)
		texts := make([]string, len(rows))
		for i, row := range rows {
			texts[i] = fmt.Sprint(row)
		}
		if slices.Sort(texts); err != nil || fmt.Sprint(texts) != want {
			t.Errorf("got %v, %v; want %s", texts, err, want)
		}
	}
	// The squares of n's distances from its mean add up to 14, and price is twice n.
	if got, err := sales.Covariance(ctx, "n", "price"); err != nil || math.Abs(got-28.0/3) > 1e-9 {
		t.Errorf("the covariance is %v, %v", got, err)
	}
	if got, err := sales.Correlation(ctx, "n", "price"); err != nil || math.Abs(got-1) > 1e-9 {
		t.Errorf("the correlation is %v, %v", got, err)
	}
	if got, err := sales.Quantiles(ctx, "n", 0, 0.75, 1); err != nil || !slices.Equal(got, []float64{1, 3, 6}) {
		t.Errorf("the quantiles are %v, %v", got, err)
	}
}

func TestAFilterAndASortReadTheColumnsOfTheFramesBelowThem(t *testing.T) {
	s, err := flint.Open()
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = s.Close() }()
	doubled := s.Range(0, 4).SelectExpr("id * 2 AS twice")
	large := doubled.Filter(doubled.Col("twice").Gt(1))
	got, err := flint.Collect[int64](t.Context(), large.Filter(large.Col("twice").Lt(5)).OrderBy(doubled.Col("twice").Desc()))
	if err != nil || !slices.Equal(got, []int64{4, 2}) {
		t.Errorf("got %v, %v", got, err)
	}
}
