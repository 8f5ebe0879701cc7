package rdd_test

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"log"
	"strconv"
	"strings"

	"github.com/flint/flint/rdd"
)

func Example() {
	c, err := rdd.Open()
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = c.Close() }()

	type count = rdd.Pair[string, int]
	lines := rdd.Parallelize(c, []string{"to be or", "not to be"}, 2)
	words := rdd.FlatMap(lines, func(line string) ([]string, error) { return strings.Fields(line), nil })
	ones := rdd.Map(words, func(word string) (count, error) { return count{Key: word, Value: 1}, nil })
	counts := rdd.ReduceByKey(ones, func(a, b int) (int, error) { return a + b, nil })
	fmt.Println(rdd.SortByKey(counts, cmp.Compare[string], 1).Collect(context.Background()))
	// Output: [{be 2} {not 1} {or 1} {to 2}] <nil>
}

func ExampleRDD_DebugString() {
	c, err := rdd.Open()
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = c.Close() }()

	// The shops are placed once, so the join shuffles only the sales.
	shops := rdd.Parallelize(c, []rdd.Pair[int, string]{{1, "Oslo"}, {2, "Lima"}}, 1)
	shops = rdd.PartitionBy(shops, rdd.HashPartitioner[int](4)).Cache()
	sales := rdd.Parallelize(c, []rdd.Pair[int, float64]{{1, 9.5}, {1, 3}}, 2)
	text, err := rdd.Join(shops, sales).DebugString(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(text)
	// Output:
	// (4) Join #8 by hash(4)
	//  |  Cogroup #7 by hash(4)
	//  |  Shuffle #3 by hash(4) [MEMORY_ONLY]
	//  +-(1) PartitionBy #2
	//     |  Parallelize #1
	//  |  Shuffle #6 by hash(4)
	//  +-(2) Cogroup #5
	//     |  Parallelize #4
}

func ExampleAccumulator() {
	c, err := rdd.Open()
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = c.Close() }()

	bad := rdd.NewAccumulator(c, func(a, b int) int { return a + b })
	texts := rdd.Parallelize(c, []string{"1", "two", "3", ""}, 2)
	numbers := rdd.MapPartitions(texts, func(task *rdd.Task, texts iter.Seq[string]) iter.Seq2[int, error] {
		return func(yield func(int, error) bool) {
			for text := range texts {
				if n, err := strconv.Atoi(text); err != nil {
					bad.Add(task, 1)
				} else if !yield(n, nil) {
					return
				}
			}
		}
	})
	fmt.Println(numbers.Collect(context.Background()))
	fmt.Println(bad.Value(), "were not numbers")
	// Output:
	// [1 3] <nil>
	// 2 were not numbers
}
