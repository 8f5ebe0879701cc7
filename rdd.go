package flint

import (
	"context"
	"iter"
	"sync"

	"github.com/flint/flint/engine"
	"github.com/flint/flint/engine/extension"
	"github.com/flint/flint/format"
	"github.com/flint/flint/rdd"
	"github.com/flint/flint/rdd/core"
)

func lazyRDDs(s *engine.Session) func() *rdd.Context {
	return sync.OnceValue(func() *rdd.Context {
		return rdd.Within(core.Host{Scheduler: s.Scheduler, Settings: s.Settings, Enter: s.EnterJob})
	})
}

// RDDs returns the context for RDD jobs, which share the session's cores and memory. Children have that of their
// parent, and it is closed with the parent.
func (s *Session) RDDs() *rdd.Context { return s.rdds() }

// RDD returns the values as an RDD. Its first action runs the query, whose result is then kept.
func (ds Dataset[T]) RDD() *rdd.RDD[T] { return rdd.FromSeq(ds.df.session.RDDs(), ds.Rows) }

// FromRDD returns a Dataset over an RDD, which each action computes anew. Its columns are as for FromSlice.
func FromRDD[T any](s *Session, r *rdd.RDD[T]) Dataset[T] {
	if s.local.IsRemote() {
		return As[T](s.failed(engine.ErrRemoteRDD))
	}
	return As[T](scan(s, &extension.Source[T]{
		Title:      "ExistingRDD",
		Partitions: func(ctx context.Context, _ *format.Scan) ([]iter.Seq2[T, error], error) { return r.Materialize(ctx) },
	}))
}
