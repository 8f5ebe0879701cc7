package parquet

import (
	"context"
	"math"
	"slices"

	pq "github.com/parquet-go/parquet-go/format"

	"github.com/flint/flint/format"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/storage"
	"github.com/flint/flint/types"
)

// sampledFiles is the most footers that estimates are taken from.
const sampledFiles = 16

// Statistics estimates from the footers of some of the files. One that cannot be read is left for the scan to report.
func (f *Format) Statistics(ctx context.Context, all []storage.File, schema types.Schema) format.Statistics {
	var chosen []storage.File
	var sampleBytes, allBytes float64
	for i, file := range all {
		allBytes += float64(file.Size)
		if i*sampledFiles%len(all) < sampledFiles || i == len(all)-1 {
			chosen = append(chosen, file)
		}
	}
	sample, _ := storage.MapFiles(ctx, chosen, func(file storage.File) (*footer, error) {
		found, _ := f.footer(ctx, file)
		return found, nil
	})
	sample = slices.DeleteFunc(sample, func(f *footer) bool { return f == nil })
	for _, footer := range sample {
		sampleBytes += float64(footer.file.Size)
	}
	if len(sample) != 1 || len(all) != 1 || !schema.Equal(sample[0].root.typ.Fields()) {
		return estimate(ctx, sample, schema, allBytes/max(1, sampleBytes))
	}
	only := sample[0]
	only.statisticsOnce.Do(func() { only.statistics = estimate(ctx, sample, schema, 1) })
	return only.statistics
}

func estimate(ctx context.Context, sample []*footer, schema types.Schema, scale float64) format.Statistics {
	s := format.Statistics{Columns: make([]format.ColumnStatistics, len(schema))}
	estimators := make([]estimator, len(schema))
	for at, f := range sample {
		s.Rows += float64(f.rows) * scale
		var dictionaries map[*node]pageHeader
		if at == 0 || !f.file.Storage.IsRemote() {
			dictionaries = f.firstDictionaries(ctx)
		}
		for i, field := range schema {
			if n := f.root.child(field.Name); n != nil && n.hasValues() && n.typ == field.Type {
				estimators[i].add(f, n, dictionaries)
			}
		}
	}
	for i := range estimators {
		s.Columns[i] = estimators[i].result(scale)
	}
	return s
}

// estimator gathers what the chunks of one column say.
type estimator struct {
	format.ColumnStatistics
	values, bytes float64
	// The chunk with the most distinct values: their number, that of all its values, and the range that they span.
	chunkDistinct, chunkValues, chunkSpan float64
}

// add takes in a file's chunks. With nil for its dictionaries, it counts distinct values only where the footer does.
func (e *estimator) add(f *footer, n *node, dictionaries map[*node]pageHeader) {
	bounds := f.boundsOf(n)
	for g, group := range f.RowGroups {
		meta := &group.Columns[n.index].Meta
		nulls := float64(max(0, min(meta.Statistics.Nulls.V, meta.Values)))
		values := float64(meta.Values) - nulls
		e.Nulls, e.values = e.Nulls+nulls, e.values+values
		if !bounds.min.IsNull(g) && (e.Min == nil || vector.Compare(bounds.min, g, e.Min, 0) < 0) {
			e.Min = vector.ConstantAt(bounds.min, g)
		}
		if !bounds.max.IsNull(g) && (e.Max == nil || vector.Compare(bounds.max, g, e.Max, 0) > 0) {
			e.Max = vector.ConstantAt(bounds.max, g)
		}
		distinct := float64(meta.Statistics.Distinct)
		if distinct <= 0 && (g > 0 || dictionaries == nil) {
			continue
		} else if distinct <= 0 {
			distinct = distinctIn(meta, dictionaries[n], values)
		}
		if distinct > e.chunkDistinct {
			e.chunkDistinct, e.chunkValues, e.chunkSpan = distinct, values, span(bounds.min, bounds.max, g)
			stored := float64(meta.UncompressedSize)
			if distinct < values {
				stored -= values * math.Ceil(math.Log2(distinct)) / 8
			}
			e.bytes = stored/distinct - 4
		}
	}
}

// span returns how many integers lie between two bounds, or 0 if they are not known integers.
func span(low, high *vector.Vector, at int) float64 {
	if low == nil || high == nil || !low.Layout().IsInteger() || low.IsNull(at) || high.IsNull(at) {
		return 0
	}
	return max(0, float64(high.Integer(at))-float64(low.Integer(at))+1)
}

func (e *estimator) result(scale float64) format.ColumnStatistics {
	s := e.ColumnStatistics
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
		if s.Width = e.bytes; s.Distinct < 1000 || s.Width < 1 { // the size is then mostly that of the codes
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

// mostRemoteProbes bounds the requests for the headers of one file's dictionaries.
const mostRemoteProbes = 64

// firstDictionaries returns the headers of the dictionaries in the first row group, for the writers that put no distinct
// count in the footer. What cannot be read is left out.
func (f *footer) firstDictionaries(ctx context.Context) map[*node]pageHeader {
	f.dictionariesOnce.Do(func() {
		f.dictionaries = map[*node]pageHeader{}
		if len(f.RowGroups) > 0 {
			f.readDictionaryHeaders(ctx, &f.RowGroups[0])
		}
	})
	return f.dictionaries
}

func (f *footer) readDictionaryHeaders(ctx context.Context, group *rowGroup) {
	var leaves []*node
	headers := storage.Part{File: f.file}
	for _, n := range f.root.children {
		if !n.hasValues() || len(leaves) == mostRemoteProbes && f.file.Storage.IsRemote() {
			continue
		}
		if chunk := &group.Columns[n.index].Meta; chunk.Statistics.Distinct <= 0 && chunk.start() != chunk.DataOffset {
			leaves = append(leaves, n)
			headers.Ranges = append(headers.Ranges, rangeAt(chunk.start(), 0))
		}
	}
	if len(leaves) == 0 {
		return
	}
	file, err := headers.Preload(ctx)
	if err != nil {
		return
	}
	defer func() { _ = file.Close() }()
	var in input
	in.reset(file, f.file.Size)
	for i, n := range leaves {
		var header pageHeader
		if _, err := readThrift(&in, headers.Ranges[i].Start, &header); err == nil {
			f.dictionaries[n] = header
		}
	}
}

// distinctIn returns the size of a chunk's dictionary, if that holds all its values, and otherwise their number.
func distinctIn(chunk *chunkMetadata, header pageHeader, values float64) float64 {
	if header.Type != pq.DictionaryPage {
		return values
	}
	entries := max(1, float64(header.Dictionary.Values))
	const overhead = 1024
	if float64(chunk.UncompressedSize)-float64(header.UncompressedSize) > overhead+values*(math.Log2(entries)+3)/8 {
		return values // too large for codes alone: the writer gave up on the dictionary
	}
	return min(values, entries)
}
