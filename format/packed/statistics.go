package packed

import (
	"context"

	"github.com/flint/flint/format"
	"github.com/flint/flint/internal/keys"
	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/internal/parallel"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

// sampledSplits is the most splits that estimates are taken from.
const sampledSplits = 16

// Statistics estimates for some splits, which have so many rows. It takes bounds from a few of them, the first and the
// last included, and counts distinct values in one frame. What cannot be read is left for the scan to report.
func Statistics(ctx context.Context, splits []Split, schema types.Schema, rows int64, arena *memory.Arena) format.Statistics {
	s := sampler{schema: schema, arena: arena, estimators: make([]format.Estimator, len(schema))}
	_ = parallel.Protect(func() error { // without room in the budget, the estimates are rougher
		for i, split := range splits {
			if i*sampledSplits%len(splits) < sampledSplits || i == len(splits)-1 {
				s.addSplit(split.Open(ctx))
			}
		}
		return nil
	})
	all := format.Statistics{Rows: float64(rows)}
	for i := range s.estimators {
		all.Columns = append(all.Columns, s.estimators[i].Result(float64(rows)/max(s.rows, 1)))
	}
	return all
}

type sampler struct {
	schema     types.Schema
	arena      *memory.Arena
	estimators []format.Estimator
	rows       float64
	// counted is the rows of the largest frame whose distinct values have been counted.
	counted int
}

func (s *sampler) addSplit(frames Frames) {
	defer frames.Close()
	for {
		frame, rows, _, _, err := frames.Next()
		if frame == nil || err != nil {
			return
		}
		s.rows += float64(rows)
		counts := rows > 2*s.counted
		if counts {
			s.counted = rows
		}
		for i, field := range s.schema {
			if !field.Type.IsNested() && field.Type != types.Null {
				s.addColumn(frame, i, rows, counts)
			}
		}
	}
}

func (s *sampler) addColumn(frame []byte, position, rows int, counts bool) {
	defer s.arena.Release()
	t := s.schema[position].Type
	c := newColumn(s.arena, t, t)
	c.open(frame, position, rows)
	chunk := format.Chunk{Bounds: c.knownBounds(), Values: float64(rows - c.nullCount), Nulls: float64(c.nullCount)}
	if counts {
		chunk.Distinct, chunk.Width = measure(c)
	}
	s.estimators[position].Add(chunk)
}

// measure returns the number of distinct values in a column, and the mean length of its strings.
func measure(c *column) (distinct, width float64) {
	const atOnce = 4096
	table := keys.NewTable(c.arena, []types.Type{c.out.Type})
	for from := 0; from < c.rows; from += atOnce {
		v, err := c.values(from, min(atOnce, c.rows-from), nil)
		if err != nil {
			return 0, 0
		}
		table.Insert([]*vector.Vector{v}, v.Len())
	}
	return float64(table.Len() - min(c.nullCount, 1)), float64(len(c.strings)) / float64(c.rows)
}
