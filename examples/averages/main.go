package main

import (
	"context"
	"fmt"
	"io"
	"log"
	"os"
	"strings"

	"github.com/flint/flint/rdd"
)

type score = rdd.Pair[string, float64]

// tally is all that crosses the shuffle for one user and one partition.
type tally struct {
	sum float64
	n   int
}

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: averages SCORES")
	}
	if err := run(context.Background(), os.Args[1], os.Stdout); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, path string, out io.Writer) error {
	c, err := rdd.Open()
	if err != nil {
		return err
	}
	defer func() { _ = c.Close() }()

	scores := rdd.Map(rdd.TextFile(c, path, 0), func(line string) (s score, err error) {
		if _, err := fmt.Sscan(line, &s.Key, &s.Value); err != nil {
			return s, fmt.Errorf("%q is not a user and a score: %w", line, err)
		}
		return s, nil
	})
	tallies := rdd.AggregateByKey(scores,
		func() tally { return tally{} },
		func(t tally, value float64) (tally, error) { return tally{t.sum + value, t.n + 1}, nil },
		func(a, b tally) (tally, error) { return tally{a.sum + b.sum, a.n + b.n}, nil })
	means := rdd.MapValues(tallies, func(t tally) (float64, error) { return t.sum / float64(t.n), nil })
	for mean, err := range rdd.SortByKey(means, strings.Compare, 0).Rows(ctx) {
		if err == nil {
			_, err = fmt.Fprintf(out, "%s %.2f\n", mean.Key, mean.Value)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
