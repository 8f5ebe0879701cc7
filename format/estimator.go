package format

import (
	"math"

	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

// Chunk is what is known of some rows of a column.
type Chunk struct {
	Bounds
	// Values counts those that are not NULL. Distinct, and the mean Width of strings, are 0 if they are not known.
	Values, Nulls, Distinct, Width float64
}

// Estimator makes the statistics of a column from those of some of its chunks. The zero Estimator has seen none.
type Estimator struct {
	known         ColumnStatistics
	values, bytes float64
	// The chunk with the most distinct values: their number, that of all its values, and the range that they span.
	chunkDistinct, chunkValues, chunkSpan float64
}

// Add takes in a chunk.
func (e *Estimator) Add(c Chunk) {
	e.known.Nulls += c.Nulls
	e.values += c.Values
	if c.Min != nil && !c.Min.IsNull(c.At) && (e.known.Min == nil || vector.Compare(c.Min, c.At, e.known.Min, 0) < 0) {
		e.known.Min = vector.ConstantAt(c.Min, c.At)
	}
	if c.Max != nil && !c.Max.IsNull(c.At) && (e.known.Max == nil || vector.Compare(c.Max, c.At, e.known.Max, 0) > 0) {
		e.known.Max = vector.ConstantAt(c.Max, c.At)
	}
	if c.Distinct > e.chunkDistinct {
		e.chunkDistinct = c.Distinct
		e.chunkValues = c.Values
		e.chunkSpan = span(c.Min, c.Max, c.At)
		e.bytes = c.Width
	}
}

// span returns how many integers lie between two bounds, or 0 if they are not known integers.
func span(low, high *vector.Vector, at int) float64 {
	if low == nil || high == nil || !low.Layout().IsInteger() || low.IsNull(at) || high.IsNull(at) {
		return 0
	}
	return max(0, float64(high.Integer(at))-float64(low.Integer(at))+1)
}

// Result returns the estimates for a column that has so many times the rows of the chunks.
func (e *Estimator) Result(scale float64) ColumnStatistics {
	s := e.known
	s.Nulls *= scale
	if e.chunkDistinct == 0 {
		return s
	}
	s.Distinct = population(e.chunkDistinct, e.chunkValues)
	if whole := span(s.Min, s.Max, 0); whole > 0 && e.chunkSpan > 0 {
		// A chunk that covers a tenth of the range has seen a tenth of the values.
		s.Distinct = min(whole, s.Distinct*whole/e.chunkSpan)
	}
	s.Distinct = min(s.Distinct, e.values*scale*e.chunkDistinct/max(1, e.chunkValues))
	if s.Min != nil && s.Min.Layout() == vector.Views {
		s.Width = e.bytes
		if s.Distinct < 1000 || s.Width < 1 { // the size is then mostly that of the codes
			s.Width = float64(len(s.Min.Bytes(0)))
		}
	} else if s.Min != nil && s.Min.Type == types.Boolean {
		s.Distinct = min(s.Distinct, 2)
	}
	return s
}

// population returns the number of equally likely values from which so many draws are expected to give so many
// distinct ones. It is huge if they were all distinct.
func population(distinct, draws float64) float64 {
	low, high := distinct, 1e15
	for high > low*1.001 {
		if middle := math.Sqrt(low * high); -middle*math.Expm1(-draws/middle) < distinct {
			low = middle
		} else {
			high = middle
		}
	}
	return low
}
