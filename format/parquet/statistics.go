package parquet

import (
	"context"
	"math"
	"slices"

	pq "github.com/parquet-go/parquet-go/format"

	"github.com/flint/flint/format"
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
	estimators := make([]format.Estimator, len(schema))
	for at, f := range sample {
		s.Rows += float64(f.rows) * scale
		var dictionaries map[*node]pageHeader
		if at == 0 || !f.file.Storage.IsRemote() {
			dictionaries = f.firstDictionaries(ctx)
		}
		for i, field := range schema {
			if n := f.root.child(field.Name); n != nil && n.hasValues() && n.typ == field.Type {
				f.addChunks(&estimators[i], n, dictionaries)
			}
		}
	}
	for i := range estimators {
		s.Columns[i] = estimators[i].Result(scale)
	}
	return s
}

// addChunks takes in a file's chunks of a leaf. With nil for its dictionaries, it counts distinct values only where the
// footer does.
func (f *footer) addChunks(e *format.Estimator, n *node, dictionaries map[*node]pageHeader) {
	bounds := f.boundsOf(n)
	for g, group := range f.RowGroups {
		meta := &group.Columns[n.index].Meta
		nulls := float64(max(0, min(meta.Statistics.Nulls.V, meta.Values)))
		chunk := format.Chunk{
			Bounds: format.Bounds{Min: bounds.min, Max: bounds.max, At: g},
			Values: float64(meta.Values) - nulls, Nulls: nulls, Distinct: float64(max(meta.Statistics.Distinct, 0)),
		}
		if chunk.Distinct == 0 && g == 0 && dictionaries != nil {
			chunk.Distinct = distinctIn(meta, dictionaries[n], chunk.Values)
		}
		if chunk.Distinct > 0 {
			chunk.Width = widthIn(meta, chunk)
		}
		e.Add(chunk)
	}
}

// widthIn returns the mean length of a chunk's distinct strings.
func widthIn(meta *chunkMetadata, chunk format.Chunk) float64 {
	stored := float64(meta.UncompressedSize)
	if chunk.Distinct < chunk.Values {
		stored -= chunk.Values * math.Ceil(math.Log2(chunk.Distinct)) / 8
	}
	return stored/chunk.Distinct - 4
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
		if _, err := readThrift(&in, headers.Ranges[i].Start, &header); in.confirmed(err) == nil {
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
