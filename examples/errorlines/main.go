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

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: errorlines LOG")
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

	// The lines are cached, so the second action does not read the log again.
	errorLines := rdd.TextFile(c, path, 0).
		Filter(func(line string) (bool, error) { return strings.Contains(line, "ERROR"), nil }).
		Cache()
	count, err := errorLines.Count(ctx)
	if err != nil {
		return err
	}
	first, err := errorLines.Take(ctx, 2)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(out, "%d ERROR lines; the first are %q\n", count, first)
	return err
}
