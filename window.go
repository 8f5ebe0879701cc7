package flint

import (
	"math"

	"github.com/flint/flint/logical/unresolved"
)

// Window says which rows a function sees for each row, as OVER does. The zero value is all rows.
type Window struct{ node unresolved.Window }

// The ends of a frame that are not a number of rows, or a distance, before (below 0) or after the current row.
const (
	UnboundedPreceding int64 = math.MinInt64
	CurrentRow         int64 = 0
	UnboundedFollowing int64 = math.MaxInt64
)

// PartitionBy returns a window over the rows with equal keys.
func PartitionBy(keys ...Column) Window {
	return Window{unresolved.Window{PartitionBy: mapped(keys, Column.unnamed)}}
}

// OrderBy orders the window. Unless it gets a frame, it then ends at the last row that ties with the current one.
func (w Window) OrderBy(keys ...Column) Window {
	w.node.OrderBy = mapped(keys, Column.sortKey)
	return w
}

// Rows sets the frame by counting rows from the current one.
func (w Window) Rows(start, end int64) Window {
	w.node.Frame = &unresolved.Frame{Start: boundAt(start), End: boundAt(end)}
	return w
}

// Range sets the frame by the distance of a row's ordering key from the current one's.
func (w Window) Range(start, end int64) Window {
	w.node.Frame = &unresolved.Frame{Range: true, Start: boundAt(start), End: boundAt(end)}
	return w
}

func boundAt(offset int64) unresolved.Bound {
	distance := func(n int64) unresolved.Expr {
		if n <= math.MaxInt32 {
			return operand(int32(n))
		}
		return operand(n)
	}
	switch {
	case offset == UnboundedPreceding:
		return unresolved.Bound{Kind: unresolved.UnboundedPreceding}
	case offset == UnboundedFollowing:
		return unresolved.Bound{Kind: unresolved.UnboundedFollowing}
	case offset < 0:
		return unresolved.Bound{Kind: unresolved.Preceding, Offset: distance(-offset)}
	case offset > 0:
		return unresolved.Bound{Kind: unresolved.Following, Offset: distance(offset)}
	}
	return unresolved.Bound{Kind: unresolved.CurrentRow}
}
