package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"os"

	"github.com/flint/flint"

	fn "github.com/flint/flint/functions"
)

type employee struct {
	Name, Department string
	Salary           int64
}

var staff = []employee{
	{"A1", "sales", 5000}, {"A2", "sales", 4800}, {"A3", "sales", 4800}, {"A4", "sales", 3000},
	{"B1", "research", 6000}, {"B2", "research", 5200}, {"B3", "research", 4200},
}

func main() {
	if err := run(context.Background(), os.Stdout); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, out io.Writer) (err error) {
	s, err := flint.Open()
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.Close()) }()

	bySalary := flint.PartitionBy(fn.Col("department")).OrderBy(fn.Col("salary").Desc())
	top := flint.FromSlice(s, staff).
		WithColumn("place", fn.DenseRank().Over(bySalary)).
		Filter(fn.Col("place").Le(2)).
		OrderBy(fn.Col("department"), fn.Col("place"), fn.Col("name"))
	if err := top.Print(ctx, out, flint.PrintOptions{Format: "csv"}); err != nil {
		return err
	}
	plan, err := top.Explain(ctx, flint.ExplainSimple)
	if err != nil {
		return err
	}
	_, err = fmt.Fprint(out, "\n", plan)
	return err
}
