package folder

import (
	"github.com/flint/flint/format"
)

// sampledFiles is about the most files whose statistics the columns of a Manifest are estimated from.
const sampledFiles = 128

// Sample returns some files from all over a list, with the last among them.
func Sample[T any](files []T) (sample []T) {
	for i, file := range files {
		if i*sampledFiles%len(files) < sampledFiles || i == len(files)-1 {
			sample = append(sample, file)
		}
	}
	return sample
}

// EstimateColumn estimates for the column at a position among so many rows, from what the footer of one file tells and
// what a Manifest has for a Sample.
func EstimateColumn(model format.Statistics, position int, sample []format.Chunk, rows float64) format.ColumnStatistics {
	var estimator format.Estimator
	if position < len(model.Columns) {
		column := model.Columns[position]
		estimator.Add(format.Chunk{
			Bounds: format.Bounds{Min: column.Min, Max: column.Max},
			Values: model.Rows - column.Nulls, Nulls: column.Nulls, Distinct: column.Distinct, Width: column.Width,
		})
	}
	seen := model.Rows
	for _, chunk := range sample {
		estimator.Add(chunk)
		seen += chunk.Values + chunk.Nulls
	}
	return estimator.Result(rows / max(1, seen))
}

// Scaled returns estimates for so many times the rows of a sample. A column with few repeats is taken to grow with them.
func Scaled(sample format.Statistics, times float64) format.Statistics {
	whole := format.Statistics{Rows: sample.Rows * times}
	for _, column := range sample.Columns {
		column.Nulls *= times
		if 2*column.Distinct > sample.Rows {
			column = format.ColumnStatistics{Distinct: column.Distinct * times, Nulls: column.Nulls, Width: column.Width}
		}
		whole.Columns = append(whole.Columns, column)
	}
	return whole
}
