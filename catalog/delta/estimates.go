package delta

import (
	"cmp"
	"slices"

	"github.com/flint/flint/format"
	"github.com/flint/flint/storage"
	"github.com/flint/flint/types"
)

// sampledFiles is the most files whose statistics the columns are estimated from.
const sampledFiles = 128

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
	sampleRows := 0.0
	for i, file := range m.live {
		if i*sampledFiles%len(m.live) < sampledFiles || i == len(m.live)-1 {
			sample = append(sample, parseStats(file.Stats))
			sampleRows += float64(max(0, sample[len(sample)-1].rows))
		}
	}
	columns := make([]format.ColumnStatistics, len(m.schema))
	for i, column := range m.schema {
		if column.Type.IsNested() {
			continue
		}
		var estimator format.Estimator
		if i < len(model.Columns) {
			estimator.Add(chunkOf(model.Columns[i], model.Rows))
		}
		addFiles(&estimator, sample, m.storedName(m.root.fields[i]), column.Type)
		columns[i] = estimator.Result(rows / max(1, sampleRows+model.Rows))
	}
	return columns
}

func chunkOf(column format.ColumnStatistics, rows float64) format.Chunk {
	return format.Chunk{
		Bounds: format.Bounds{Min: column.Min, Max: column.Max},
		Values: rows - column.Nulls, Nulls: column.Nulls, Distinct: column.Distinct, Width: column.Width,
	}
}

func addFiles(estimator *format.Estimator, files []fileStats, column string, t types.Type) {
	stats := make([]columnStats, len(files))
	for i, file := range files {
		stats[i] = file.column(column)
	}
	bounds := boundsOf(stats, t)
	for i, s := range stats {
		nulls := float64(max(0, s.nulls))
		estimator.Add(format.Chunk{Bounds: bounds.At(i), Values: max(0, float64(s.rows)-nulls), Nulls: nulls})
	}
}
