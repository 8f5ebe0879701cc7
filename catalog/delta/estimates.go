package delta

import (
	"cmp"
	"slices"

	"github.com/flint/flint/catalog/folder"
	"github.com/flint/flint/format"
	"github.com/flint/flint/storage"
	"github.com/flint/flint/types"
)

// Statistics implements folder.Manifest. The log has rows, ranges and NULLs; only a footer has distinct values.
func (m *manifest) Statistics(ofFile func(storage.File) format.Statistics) format.Statistics {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.statistics != nil {
		return *m.statistics
	}
	largest := slices.MaxFunc(m.files, func(a, b storage.File) int { return cmp.Compare(a.Size, b.Size) })
	model := ofFile(largest)
	all := format.Statistics{Rows: m.estimateRows(model.Rows / float64(max(1, largest.Size))), Columns: model.Columns}
	if len(m.files) > 1 {
		all.Columns = m.estimateColumns(model, all.Rows)
	}
	if model.Rows > 0 { // or else the footer may have been out of reach
		m.statistics = &all
	}
	return all
}

func (m *manifest) estimateRows(rowsPerByte float64) (rows float64) {
	for _, file := range m.live {
		if counted := file.estimatedRows(); counted >= 0 {
			rows += float64(counted)
		} else {
			rows += rowsPerByte * float64(file.Size)
		}
	}
	return rows
}

func (m *manifest) estimateColumns(model format.Statistics, rows float64) []format.ColumnStatistics {
	var sample []fileStats
	for _, file := range folder.Sample(m.live) {
		sample = append(sample, parseStats(file.Stats))
	}
	columns := make([]format.ColumnStatistics, len(m.schema))
	for i, column := range m.schema {
		if !column.Type.IsNested() {
			columns[i] = folder.EstimateColumn(model, i, chunksOf(sample, m.storedName(m.root.fields[i]), column.Type), rows)
		}
	}
	return columns
}

func chunksOf(files []fileStats, column string, t types.Type) []format.Chunk {
	stats := make([]columnStats, len(files))
	for i, file := range files {
		stats[i] = file.column(column)
	}
	bounds := boundsOf(stats, t)
	chunks := make([]format.Chunk, len(files))
	for i, s := range stats {
		nulls := float64(max(0, s.nulls))
		chunks[i] = format.Chunk{Bounds: bounds.At(i), Values: max(0, float64(s.rows)-nulls), Nulls: nulls}
	}
	return chunks
}
