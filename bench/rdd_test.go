package bench

import (
	"bufio"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/flint/flint/rdd"
)

// BenchmarkWordCount counts ten million words, drawn by Zipf's law from 200,000, in a file: with an RDD on two cores,
// and with a loop over a map on one.
func BenchmarkWordCount(b *testing.B) {
	check := func(err error) {
		if b.Helper(); err != nil {
			b.Fatal(err)
		}
	}
	path, zipf := filepath.Join(b.TempDir(), "words"), rand.NewZipf(rand.New(rand.NewPCG(1, 2)), 1.1, 1, 200_000)
	var text []byte
	for i := range 10_000_000 {
		text = fmt.Appendf(text, "w%x%c", zipf.Uint64()*31, "         \n"[i%10])
	}
	check(os.WriteFile(path, text, 0o600))
	c, err := rdd.Open(rdd.Cores(2))
	check(err)
	defer func() { check(c.Close()) }()

	var inLoop, inRDD time.Duration
	for b.Loop() {
		start := time.Now()
		file, err := os.Open(path)
		check(err)
		want, lines := map[string]int{}, bufio.NewScanner(file)
		for lines.Scan() {
			for word := range strings.FieldsSeq(lines.Text()) {
				want[word]++
			}
		}
		check(file.Close())
		inLoop, start = inLoop+time.Since(start), time.Now()

		type count = rdd.Pair[string, int]
		words := rdd.FlatMap(rdd.TextFile(c, path, 0), func(line string) ([]string, error) { return strings.Fields(line), nil })
		ones := rdd.Map(words, func(word string) (count, error) { return count{Key: word, Value: 1}, nil })
		counts, err := rdd.ReduceByKey(ones, func(a, b int) (int, error) { return a + b, nil }).Collect(b.Context())
		check(err)
		inRDD += time.Since(start)

		got := map[string]int{}
		for _, p := range counts {
			got[p.Key] = p.Value
		}
		if !maps.Equal(got, want) {
			b.Fatal("the counts differ")
		}
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(inRDD.Seconds()/float64(b.N), "rdd-s")
	b.ReportMetric(inRDD.Seconds()/inLoop.Seconds(), "rdd/loop")
}
