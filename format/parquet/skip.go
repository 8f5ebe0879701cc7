package parquet

import (
	"math"
	"slices"
	"strings"

	"github.com/parquet-go/parquet-go/bloom"
	"github.com/parquet-go/parquet-go/bloom/xxhash"
	pq "github.com/parquet-go/parquet-go/format"

	"github.com/flint/flint/format"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

// groupBounds are the bounds of a leaf's values, with a row for each row group or page.
type groupBounds struct{ min, max *vector.Vector }

func newGroupBounds(t types.Type) groupBounds { return groupBounds{vector.New(t), vector.New(t)} }

// appendBound adds a stored bound, or NULL if it says nothing.
func (n *node) appendBound(bounds, scratch *vector.Vector, stored []byte, known bool) {
	plain := make([]byte, 0, 4+len(stored)+padding)
	if n.width == 0 {
		plain = append(plain, bytesOf([]int32{int32(len(stored))})...)
	}
	if known && (n.width == 0 || n.width == len(stored)) {
		_, err := n.convert(scratch, append(plain, stored...), 1)
		if err == nil && (!n.typ.IsFloating() || !math.IsNaN(scratch.Floating(0))) && (!n.rebase.isNeeded() || keepsOrder(scratch)) {
			bounds.AppendRow(scratch, 0)
			return
		}
	}
	bounds.AppendNulls(1)
}

func (f *footer) trustsBounds(n *node) bool {
	if len(f.ColumnOrders) != len(f.leaves) {
		return n.order == signedOrder
	}
	return n.order != unordered && f.ColumnOrders[n.index].Value != nil
}

// hasWrongChunkStatistics reports whether the writer is Polars, which can give a chunk of several pages bounds and a
// count of NULLs that do not cover them all.
func (f *footer) hasWrongChunkStatistics() bool { return strings.HasPrefix(f.CreatedBy, "Polars") }

func (f *footer) boundsOf(n *node) groupBounds {
	n.boundsOnce.Do(func() {
		n.bounds = newGroupBounds(n.typ)
		scratch, trusted := vector.New(n.typ), f.trustsBounds(n)
		for _, group := range f.RowGroups {
			s := &group.Columns[n.index].Meta.Statistics
			low, high := s.Min, s.Max
			if !low.Valid && !high.Valid && n.order == signedOrder {
				low, high = ifGiven(s.SignedMin), ifGiven(s.SignedMax)
			}
			n.appendBound(n.bounds.min, scratch, low.V, trusted && low.Valid)
			n.appendBound(n.bounds.max, scratch, high.V, trusted && high.Valid)
		}
	})
	return n.bounds
}

// at returns what the bounds prove of values of a type. Writers leave NaN, which is the greatest value, out of them.
func (b groupBounds) at(i int, t types.Type) format.Bounds {
	switch {
	case t != b.min.Type:
		return format.Bounds{}
	case b.min.Type.IsFloating():
		return format.Bounds{Min: b.min, At: i}
	case !b.min.IsNull(i) && !b.max.IsNull(i) && vector.Compare(b.min, i, b.max, i) > 0:
		return format.Bounds{}
	}
	return format.Bounds{Min: b.min, Max: b.max, At: i}
}

// comparedBy returns a predicate's column, with the type of its values if it has any.
func comparedBy(p format.Predicate) types.Field {
	if p.Values == nil {
		return types.Field{Name: p.Column, Type: types.Null}
	}
	return types.Field{Name: p.Column, Type: p.Values.Type}
}

func (f *footer) boundsIn(group int, column types.Field) format.Bounds {
	n := f.root.child(column.Name)
	if n == nil || n.typ == types.Null {
		_, isImplied := f.root.implied[column.Name]
		return format.Bounds{NoValues: !isImplied}
	} else if !n.hasValues() || f.hasWrongChunkStatistics() {
		return format.Bounds{}
	}
	meta := &f.RowGroups[group].Columns[n.index].Meta
	nulls, counted := meta.Statistics.Nulls.Get()
	bounds := f.boundsOf(n).at(group, column.Type)
	bounds.NoNulls, bounds.NoValues = n.defined == 0 || counted && nulls == 0, counted && nulls == meta.Values
	return bounds
}

// mayMatch reports whether the footer allows a row group to hold a row that passes the predicates.
func (f *footer) mayMatch(group int, predicates []format.Predicate) bool {
	for _, p := range predicates {
		if !p.MayHold(f.boundsIn(group, comparedBy(p))) {
			return false
		}
	}
	return true
}

// rowRange is the rows of a row group from start up to end.
type rowRange struct{ start, end int }

// candidateRows returns the rows of a row group that its Bloom filters and page indexes do not rule out.
func (f *footer) candidateRows(in *input, group *rowGroup, predicates []format.Predicate) ([]rowRange, error) {
	ranges := []rowRange{{0, int(group.Rows)}}
	for _, p := range predicates {
		n := f.indexedLeaf(p)
		if n == nil {
			continue
		}
		chunk := &group.Columns[n.index]
		if absent, err := bloomFilterExcludes(in, n, &chunk.Meta, p); absent || err != nil {
			return nil, err
		}
		if f.hasPageIndex(n, chunk) {
			excluded, err := excludedPages(in, n, chunk, int(group.Rows), p)
			if err != nil {
				return nil, err
			}
			ranges = subtract(ranges, excluded)
		}
	}
	return ranges, nil
}

// indexedLeaf returns the leaf whose indexes are worth reading for a predicate, or nil.
func (f *footer) indexedLeaf(p format.Predicate) *node {
	n := f.root.child(p.Column)
	if n == nil || !n.hasValues() || p.Operator == format.IsNotNull {
		return nil
	}
	return n
}

func (f *footer) hasPageIndex(n *node, chunk *columnChunk) bool {
	return chunk.ColumnIndexLength > 0 && chunk.OffsetIndexLength > 0 && f.trustsBounds(n)
}

func excludedPages(in *input, n *node, chunk *columnChunk, rows int, p format.Predicate) ([]rowRange, error) {
	var offsets pq.OffsetIndex
	var index pq.ColumnIndex
	if _, err := readThrift(in, chunk.OffsetIndexOffset, &offsets); err != nil {
		return nil, err
	}
	if _, err := readThrift(in, chunk.ColumnIndexOffset, &index); err != nil {
		return nil, err
	}
	count := len(offsets.PageLocations)
	if len(index.NullPages) != count || len(index.MinValues) != count || len(index.MaxValues) != count {
		return nil, nil
	}
	var excluded []rowRange
	pageBounds, scratch := newGroupBounds(n.typ), vector.New(n.typ)
	for i, location := range offsets.PageLocations {
		page := rowRange{int(location.FirstRowIndex), rows}
		if i+1 < count {
			page.end = int(offsets.PageLocations[i+1].FirstRowIndex)
		}
		if page.start < 0 || page.start > page.end {
			return nil, nil
		}
		n.appendBound(pageBounds.min, scratch, index.MinValues[i], !index.NullPages[i])
		n.appendBound(pageBounds.max, scratch, index.MaxValues[i], !index.NullPages[i])
		bounds := pageBounds.at(i, comparedBy(p).Type)
		// Some writers call a page null when they have no bounds for it, so the count has to agree.
		if len(index.NullCounts) == count {
			bounds.NoValues = index.NullPages[i] && index.NullCounts[i] == int64(page.end-page.start)
			bounds.NoNulls = !index.NullPages[i] && index.NullCounts[i] == 0
		}
		if !p.MayHold(bounds) {
			excluded = append(excluded, page)
		}
	}
	return excluded, nil
}

// subtract returns the rows of ranges that are not excluded. Both lists ascend.
func subtract(ranges, excluded []rowRange) []rowRange {
	var kept []rowRange
	for _, r := range ranges {
		for _, gap := range excluded {
			if gap.end <= r.start || gap.start >= r.end || gap.start == gap.end {
				continue
			}
			if gap.start > r.start {
				kept = append(kept, rowRange{r.start, gap.start})
			}
			r.start = gap.end
		}
		if r.start < r.end {
			kept = append(kept, r)
		}
	}
	return kept
}

// mostBloomProbes keeps a long IN list, which would seldom miss, from costing a read per value.
const mostBloomProbes = 16

// canProbe reports whether a chunk has a Bloom filter that could rule out a predicate.
func canProbe(n *node, chunk *chunkMetadata, p format.Predicate) bool {
	return chunk.BloomFilterOffset > 0 && (p.Operator == format.Equal || p.Operator == format.In) &&
		p.Values.Type == n.typ && p.Values.Len() <= mostBloomProbes && plainValue(n, p.Values, 0) != nil
}

func bloomFilterExcludes(in *input, n *node, chunk *chunkMetadata, p format.Predicate) (bool, error) {
	if !canProbe(n, chunk, p) {
		return false, nil
	}
	var header pq.BloomFilterHeader
	start, err := readThrift(in, chunk.BloomFilterOffset, &header)
	blocks := uint64(max(0, header.NumBytes) / bloom.BlockSize)
	_, uncompressed := header.Compression.Value.(*pq.BloomFilterUncompressed)
	if err != nil || blocks == 0 || !uncompressed || header.Hash.Value == nil || header.Algorithm.Value == nil {
		return false, err
	}
	for i := range p.Values.Len() {
		hash := xxhash.Sum64(plainValue(n, p.Values, i))
		block, err := in.read(start+int64((hash>>32)*blocks>>32)*bloom.BlockSize, bloom.BlockSize)
		if err != nil || bloom.MakeSplitBlockFilter(slices.Clone(block[:bloom.BlockSize])).Check(hash) {
			return false, err
		}
	}
	return true, nil
}

// plainValue returns a value as a Bloom filter hashes it, or nil for a type that stores equal values in several ways.
func plainValue(n *node, values *vector.Vector, row int) []byte {
	switch {
	case n.stored == pq.ByteArray && values.Layout() == vector.Views:
		return append([]byte{}, values.Bytes(row)...)
	case n.order != signedOrder || n.rebase.isNeeded() || !n.typ.IsNumeric() && n.typ != types.Date:
	case n.stored == pq.Int32:
		return bytesOf([]int32{int32(values.Integer(row))})
	case n.stored == pq.Int64:
		return bytesOf([]int64{values.Integer(row)})
	}
	return nil
}
