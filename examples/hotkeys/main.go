package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"log"
	"os"
	"strings"

	"github.com/flint/flint/rdd"
)

// A key is hot if it has this share of the sample.
const hotShare, fraction = 0.05, 0.1

type count = rdd.Pair[string, int64]

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: hotkeys FILE")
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

	// A sample is enough: a key that matters cannot hide from it.
	ones := rdd.Map(rdd.TextFile(c, path, 0).Sample(fraction, 1), func(line string) (count, error) {
		key, _, _ := strings.Cut(line, " ")
		return count{Key: key, Value: 1}, nil
	}).Cache()
	total, err := ones.Count(ctx)
	if err != nil {
		return err
	}
	// ReduceByKey merges before it shuffles, so a hot key does not slow this job as it would GroupByKey.
	counts := rdd.ReduceByKey(ones, func(a, b int64) (int64, error) { return a + b, nil })
	top, err := counts.TakeOrdered(ctx, 1/hotShare, func(a, b count) int { return cmp.Compare(b.Value, a.Value) })
	for _, key := range top {
		if share := float64(key.Value) / float64(total); share >= hotShare && err == nil {
			_, err = fmt.Fprintf(out, "%s has about %.0f%% of the lines\n", key.Key, 100*share)
		}
	}
	return err
}
