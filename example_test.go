package flint_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/flint/flint"

	fn "github.com/flint/flint/functions"
)

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func Example() {
	type Sale struct {
		City   string
		Amount int64
	}
	s, err := flint.Open()
	check(err)
	defer func() { check(s.Close()) }()

	df := flint.FromSlice(s, []Sale{{"Oslo", 200}, {"Lima", 150}, {"Oslo", 120}, {"Lima", 40}}).
		Filter(fn.Col("amount").Gt(100)).
		GroupBy(fn.Col("city")).Agg(fn.Sum(fn.Col("amount")).As("amount")).
		OrderBy(fn.Col("amount").Desc())
	totals, err := flint.Collect[Sale](context.Background(), df)
	check(err)
	fmt.Println(totals)
	// Output: [{Oslo 320} {Lima 150}]
}

func ExampleRows() {
	s, err := flint.Open()
	check(err)
	defer func() { check(s.Close()) }()

	for square, err := range flint.Rows[int64](context.Background(), s.SQL("SELECT id * id FROM range(9) WHERE id IN (?)", []int{2, 5})) {
		check(err)
		fmt.Println(square)
	}
	// Output:
	// 4
	// 25
}

func ExampleDataFrame_MergeInto() {
	type Stock struct {
		Item  string
		Count int64
	}
	ctx := context.Background()
	warehouse, err := os.MkdirTemp("", "warehouse")
	check(err)
	defer func() { check(os.RemoveAll(warehouse)) }()
	s, err := flint.Open(flint.Warehouse(warehouse))
	check(err)
	defer func() { check(s.Close()) }()

	_, err = flint.FromSlice(s, []Stock{{"fig", 3}, {"yam", 5}}).Write().Format("delta").SaveAsTable(ctx, "stock")
	check(err)
	changes, err := flint.FromSlice(s, []Stock{{"fig", 4}, {"plum", 1}}).Alias("delivery").
		MergeInto("stock", fn.Expr("stock.item = delivery.item")).
		WhenMatched().Update(map[string]flint.Column{"count": fn.Expr("stock.count + delivery.count")}).
		WhenNotMatched().InsertAll().
		Merge(ctx)
	check(err)
	fmt.Printf("%+v\n", changes)

	now, err := flint.Collect[Stock](ctx, s.Table("stock").OrderBy(fn.Col("item")))
	check(err)
	before, err := flint.Collect[Stock](ctx, s.Read().Option("versionAsOf", "0").Table("stock").OrderBy(fn.Col("item")))
	check(err)
	fmt.Println(now, before)
	// Output:
	// {Affected:2 Updated:1 Deleted:0 Inserted:1}
	// [{fig 7} {plum 1} {yam 5}] [{fig 3} {yam 5}]
}

func ExampleSession_Register() {
	s, err := flint.Open()
	check(err)
	defer func() { check(s.Close()) }()

	check(s.Register("extension", flint.Func1(func(path string) (string, error) { return filepath.Ext(path), nil })))
	found, err := flint.Collect[string](context.Background(), s.SQL("SELECT extension('report.pdf')"))
	check(err)
	fmt.Println(found)
	// Output: [.pdf]
}

func ExampleReduceGroups() {
	s, err := flint.Open()
	check(err)
	defer func() { check(s.Close()) }()

	words := flint.As[string](flint.FromSlice(s, []string{"fig", "plum", "pear", "date", "yam"}))
	byLength := flint.GroupByKey(words, func(word string) (int, error) { return len(word), nil })
	first := flint.ReduceGroups(byLength, func(a, b string) (string, error) { return min(a, b), nil })
	rows, err := flint.Collect[flint.Row](context.Background(), first.DataFrame().OrderBy(fn.Col("key")))
	check(err)
	fmt.Println(rows)
	// Output: [[3 fig] [4 date]]
}
