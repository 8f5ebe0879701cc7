package main

import (
	"context"
	"fmt"
	"log"

	"github.com/flint/flint"
	fn "github.com/flint/flint/functions"
)

type Shop struct {
	ID   int64  `flint:"shop_id"`
	City string // matched without regard to case; a pointer field takes NULL
}

type Total struct {
	City  string
	Total int64
}

func main() {
	if err := run(context.Background()); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context) error {
	s, err := flint.Open(flint.MemoryLimit(1<<30), flint.Warehouse("warehouse"), flint.Conf("spark.sql.shuffle.partitions", "8"))
	if err != nil {
		return err
	}
	defer s.Close()

	_, err = s.Exec(ctx, `INSERT OVERWRITE DIRECTORY 'sales' USING parquet
		SELECT * FROM VALUES (1L, 200L), (1L, 120L), (2L, 150L), (2L, 40L) AS t(shop, amount)`)
	if err != nil {
		return err
	}
	shops := flint.FromSlice(s, []Shop{{1, "Oslo"}, {2, "Lima"}})
	df := s.Read().Parquet("sales").
		Filter(fn.Col("amount").Gt(100)).
		Join(shops, fn.Col("shop").Eq(fn.Col("shop_id")), flint.Inner).
		GroupBy(fn.Col("city")).Agg(fn.Sum(fn.Col("amount")).As("total")).
		OrderBy(fn.Col("total").Desc())
	totals, err := flint.Collect[Total](ctx, df)
	if err != nil {
		return err
	}
	fmt.Println(totals)

	if err := df.CreateTempView(ctx, "totals"); err != nil {
		return err
	}
	for row, err := range flint.Rows[Total](ctx, s.SQL("SELECT * FROM totals WHERE total > ?", 300)) {
		if err != nil {
			return err
		}
		fmt.Println(row.City)
	}
	return nil
}
