package rdd_test

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"go.uber.org/goleak"

	"github.com/flint/flint/rdd"
	"github.com/flint/flint/types"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

type pair = rdd.Pair[int, int]

var alwaysSpill = rdd.Conf("flint.spill.threshold", "0")

// open returns a context of two cores, and its temporary folder, which must be empty once it is closed.
func open(t *testing.T, options ...rdd.Option) (*rdd.Context, string) {
	t.Helper()
	dir := t.TempDir()
	c := must(rdd.Open(append([]rdd.Option{rdd.Cores(2), rdd.TempDir(dir), rdd.MemoryLimit(256 << 20)}, options...)...))(t)
	t.Cleanup(func() {
		equal(t, c.Close(), nil)
		equal(t, filesIn(dir, ""), nil)
	})
	return c, dir
}

type fataler interface {
	Helper()
	Fatalf(string, ...any)
}

func must[T any](value T, err error) func(fataler) T {
	return func(t fataler) T {
		if t.Helper(); err != nil {
			t.Fatalf("%v", err)
		}
		return value
	}
}

func equal[T any](t fataler, got, want T) {
	if t.Helper(); !reflect.DeepEqual(got, want) {
		t.Fatalf("got %.600s, want %.600s", fmt.Sprint(got), fmt.Sprint(want))
	}
}

func failsWith(t *testing.T, class types.ErrorClass, err error) {
	if t.Helper(); !errors.Is(err, class) {
		t.Fatalf("got %v, want %s", err, class)
	}
}

func second[T any](_ T, err error) error { return err }

func filesIn(dir, suffix string) (paths []string) {
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && strings.HasSuffix(path, suffix) {
			paths = append(paths, path)
		}
		return nil
	})
	return paths
}

func upTo(n int) (numbers []int) {
	for i := range n {
		numbers = append(numbers, i)
	}
	return numbers
}

func sum(a, b int) (int, error) { return a + b, nil }

func keyed(r *rdd.RDD[int], keys int) *rdd.RDD[pair] {
	return rdd.Map(r, func(i int) (pair, error) { return pair{i % keys, i}, nil })
}

func byKey[V any](a, b rdd.Pair[int, V]) int { return cmp.Compare(a.Key, b.Key) }

func sorted(pairs []pair) []pair {
	return slices.SortedFunc(slices.Values(pairs), func(a, b pair) int { return cmp.Or(byKey(a, b), cmp.Compare(a.Value, b.Value)) })
}

func passOn[T any](in iter.Seq[T]) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) { in(func(record T) bool { return yield(record, nil) }) }
}

// counted also returns how many partitions have been computed.
func counted[T any](r *rdd.RDD[T]) (*rdd.RDD[T], *atomic.Int64) {
	n := new(atomic.Int64)
	return rdd.MapPartitions(r, func(_ *rdd.Task, in iter.Seq[T]) iter.Seq2[T, error] { n.Add(1); return passOn(in) }), n
}

// glom gives each partition as one record.
func glom[T any](r *rdd.RDD[T]) *rdd.RDD[[]T] {
	return rdd.MapPartitions(r, func(_ *rdd.Task, in iter.Seq[T]) iter.Seq2[[]T, error] {
		return func(yield func([]T, error) bool) { yield(slices.Collect(in), nil) }
	})
}
