package window

import (
	"cmp"

	"github.com/flint/flint/builtin"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/types"
)

// A storedCall returns its results for the current rows.
type storedCall = func() (callResults, error)

func (w *storedWindow) newCall(call *windowCall) (storedCall, error) {
	if call.Function.Kind == builtin.Aggregate {
		return w.aggregate(call)
	}
	all := w.len()
	out := vector.NewIn(w.arena, call.result.Type)
	peers := func(isEnd bool) edgeFinder { return w.edges(true, logical.Bound{Kind: logical.CurrentRow}, 0, isEnd) }
	places := w.edges(false, logical.Bound{Kind: logical.CurrentRow}, 0, false)
	switch call.Function.Name {
	case "row_number":
		return fromEdges(out, places, func(row int32) int32 { return row + 1 }), nil
	case "rank":
		return fromEdges(out, peers(false), func(before int32) int32 { return before + 1 }), nil
	case "dense_rank":
		groups, latest := int32(0), int32(-1)
		return fromEdges(out, peers(false), func(before int32) int32 {
			groups = groups + int32(vector.OneIf(before != latest))
			latest = before
			return groups
		}), nil
	case "percent_rank":
		return fromEdges(out, peers(false), func(before int32) float64 { return float64(before) / float64(max(all-1, 1)) }), nil
	case "cume_dist":
		return fromEdges(out, peers(true), func(upTo int32) float64 { return float64(upTo) / float64(all) }), nil
	case "ntile":
		return fromEdges(out, places, func(row int32) int32 {
			buckets := int32(w.current.Columns[call.positions[0]].Integer(0))
			size, larger := all/buckets, all%buckets
			if inLarger := larger * (size + 1); row >= inLarger {
				return larger + (row-inLarger)/size + 1
			}
			return row/(size+1) + 1
		}), nil
	}
	return w.otherRow(call, out)
}

func fromEdges[T int32 | float64](out *vector.Vector, find edgeFinder, value func(edge int32) T) storedCall {
	return func() (callResults, error) {
		edges, err := find()
		out.Reset(len(edges))
		results := vector.Values[T](out)
		for i, edge := range edges {
			results[i] = value(edge)
		}
		return computedResults{out}, err
	}
}

// otherRow is lag, lead or nth_value.
func (w *storedWindow) otherRow(call *windowCall, out *vector.Vector) (storedCall, error) {
	widest, err := w.widestRow(call.positions[:1])
	if err != nil {
		return nil, err
	}
	w.mostRows = min(w.mostRows, w.rowsPerCall(widest))
	counted, valueAt := w.storedPartition, call.positions[0]
	if call.IgnoreNulls {
		counted = newStoredPartition(w.store.Task, []types.Type{out.Type}, w.store.Counters)
		valueAt = 0
		w.compacted = append(w.compacted, counted)
		if err := counted.seal(&presentValues{storedCursor: w.newCursor(), position: call.positions[0]}); err != nil {
			return nil, err
		}
	}
	values := counted.newCursor()
	findSources := w.sources(call, counted.len())
	return func() (callResults, error) {
		sources, err := findSources()
		out.Reset(0)
		for i := 0; i < len(sources) && err == nil; i++ {
			var at int
			switch {
			case sources[i] == ownRow:
				out.AppendRow(w.current.Columns[call.positions[0]], i)
			case sources[i] == noRow && call.Function.Name == "nth_value":
				out.AppendNulls(1)
			case sources[i] == noRow:
				out.AppendRow(w.current.Columns[call.positions[2]], i)
			default:
				at, err = values.seek(sources[i])
				if err == nil {
					out.AppendRow(values.batch.Columns[valueAt], at)
				}
			}
		}
		return computedResults{out}, err
	}, nil
}

const noRow, ownRow = -1, -2

// sources returns the means to find where each current row's value is, among the rows that an offset counts.
func (w *storedWindow) sources(call *windowCall, counted int32) func() ([]int32, error) {
	frames := w.frames(call)
	if call.Function.Name != "nth_value" { // the frame is then the current row
		own := *call
		own.Frame = logical.Frame{Start: logical.Bound{Kind: logical.CurrentRow}, End: logical.Bound{Kind: logical.CurrentRow}}
		frames = w.frames(&own)
	}
	countStarts := w.counter(call)
	countEnds := w.counter(call)
	return func() ([]int32, error) {
		starts, ends, err := frames()
		if err = cmp.Or(err, countStarts(starts), countEnds(ends)); err != nil {
			return nil, err
		}
		offset := w.current.Columns[call.positions[1]].Integer(0)
		if call.Function.Name == "lag" {
			offset = -offset
		}
		for i, start := range starts {
			at, limit := int64(start)+offset, counted
			if call.Function.Name == "nth_value" {
				at, limit = at-1, ends[i]
			} else if offset > 0 {
				at = int64(ends[i]) + offset - 1
			}
			starts[i] = noRow
			if offset == 0 {
				starts[i] = ownRow
			} else if at >= 0 && at < int64(limit) {
				starts[i] = int32(at)
			}
		}
		return starts, nil
	}
}

// counter returns the means to replace edges, which never fall, by how many counted rows are before them.
func (w *storedWindow) counter(call *windowCall) func(edges []int32) error {
	f := w.newCursor()
	var seen, count int32
	return func(edges []int32) error {
		for i := 0; call.IgnoreNulls && i < len(edges); i++ {
			for ; seen < edges[i]; seen++ {
				at, err := f.seek(seen)
				if err != nil {
					return err
				}
				count += int32(vector.OneIf(!f.batch.Columns[call.positions[0]].IsNull(at)))
			}
			edges[i] = count
		}
		return nil
	}
}

// presentValues gives the values of a column that are not NULL.
type presentValues struct {
	*storedCursor
	position int
	next     int32
}

func (p *presentValues) Next() (*vector.Batch, error) {
	if p.next == p.len() {
		return nil, nil
	} else if _, err := p.seek(p.next); err != nil {
		return nil, err
	}
	p.next = p.to
	column := p.batch.Columns[p.position]
	var rows []int32
	for row := range p.batch.Len {
		if !column.IsNull(row) {
			rows = append(rows, int32(row))
		}
	}
	present := vector.NewBatch(nil, []types.Type{column.Type})
	present.Append(&vector.Batch{Columns: []*vector.Vector{column}}, rows)
	return present, nil
}
