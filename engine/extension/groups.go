package extension

import (
	"cmp"
	"iter"
	"time"

	"github.com/flint/flint/internal/encode"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/rdd/core"
	"github.com/flint/flint/types"
)

// Keyed is a value with its key: the rows that MapGroups reads.
type Keyed[K, T any] struct {
	Key   K
	Value T
}

// MapGroups returns the transform that passes each run of rows with one key through f. Keys are equal if they are in
// SQL. What f leaves unread of a group is skipped.
func MapGroups[K, T, U any](name string, f func(K, iter.Seq[T]) iter.Seq2[U, error]) logical.BindTransform {
	return bind(name, encode.NewEncoder[U], func(schema types.Schema, zone *time.Location) (partitionFunc[U], error) {
		decoder, err := encode.NewDecoder[Keyed[K, T]](schema, zone)
		return func(_ *core.Task, input logical.Batches, failed *error) iter.Seq2[U, error] {
			return func(yield func(U, error) bool) {
				next, stop := iter.Pull2(input)
				defer stop()
				g := &groupReader[K, T]{next: next, decoder: decoder, failed: failed, key: vector.New(schema[0].Type)}
				for g.startGroup() {
					for result, err := range f(g.rows[g.at].Key, g.values) {
						if !yield(result, err) {
							return
						}
					}
					g.values(func(T) bool { return true })
				}
			}
		}, err
	})
}

type groupReader[K, T any] struct {
	next    func() (*vector.Batch, error, bool)
	decoder *encode.Decoder[Keyed[K, T]]
	failed  *error
	// key has one row, the key of the current group. keys has one for each of rows.
	key, keys *vector.Vector
	rows      []Keyed[K, T]
	at        int
}

// hasRow reports whether there is a row at g.at, after reading a batch if need be.
func (g *groupReader[K, T]) hasRow() bool {
	if g.at < len(g.rows) {
		return true
	}
	batch, err, _ := g.next()
	if g.rows, g.at = g.rows[:0], 0; batch != nil && err == nil {
		g.keys = batch.Columns[0]
		g.rows, err = g.decoder.Append(g.rows, batch.Columns, vector.Sequence(batch.Len))
	}
	*g.failed = cmp.Or(*g.failed, err)
	return len(g.rows) > 0
}

func (g *groupReader[K, T]) startGroup() bool {
	if *g.failed != nil || !g.hasRow() {
		return false
	}
	g.key.Reset(0)
	g.key.AppendRow(g.keys, g.at)
	return true
}

func (g *groupReader[K, T]) values(yield func(T) bool) {
	for g.hasRow() && vector.Compare(g.keys, g.at, g.key, 0) == 0 {
		if g.at++; !yield(g.rows[g.at-1].Value) {
			return
		}
	}
}
