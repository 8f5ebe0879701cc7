package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"log"
	"math"
	"os"
	"strings"

	"github.com/flint/flint/rdd"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: segments FILE")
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

	all := lines(c, path, 1<<20)
	longest, err := all.TakeOrdered(ctx, 1, func(a, b string) int { return len(b) - len(a) })
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(out, "%q\n", longest)
	return err
}

// segment is a partition: the lines that start from one offset up to another.
type segment struct{ from, to int64 }

// open is os.Open, unless a test watches the files.
var open = os.Open

func lines(c *rdd.Context, path string, size int64) *rdd.RDD[string] {
	return rdd.New(c, rdd.Definition[segment, string]{
		Name: "Segments of " + path,
		Partitions: func(context.Context) (segments []segment, _ error) {
			info, err := os.Stat(path)
			for from := int64(0); err == nil && from < info.Size(); from += size {
				segments = append(segments, segment{from, from + size})
			}
			return segments, err
		},
		Compute: func(task *rdd.Task, s segment) iter.Seq2[string, error] {
			file, err := open(path)
			if err != nil {
				return func(yield func(string, error) bool) { yield("", err) }
			}
			// The reader may stop early, or fail, or never start. The task closes the file in every case.
			task.OnCompletion(file.Close)
			return s.read(file)
		},
	})
}

func (s segment) read(file *os.File) iter.Seq2[string, error] {
	return func(yield func(string, error) bool) {
		// The line that holds the byte before the segment belongs to an earlier one.
		at := max(s.from-1, 0)
		for text := bufio.NewReader(io.NewSectionReader(file, at, math.MaxInt64)); at < s.to; {
			line, err := text.ReadString('\n')
			if err != nil && !errors.Is(err, io.EOF) {
				yield("", err)
				return
			} else if line == "" || at >= s.from && !yield(strings.TrimRight(line, "\r\n"), nil) {
				return
			}
			at += int64(len(line))
		}
	}
}
