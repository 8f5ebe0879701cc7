package folder

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/flint/flint/catalog"
	"github.com/flint/flint/format"
	"github.com/flint/flint/internal/conf"
	"github.com/flint/flint/internal/kernel"
	"github.com/flint/flint/internal/parallel"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/storage"
	"github.com/flint/flint/types"
)

// Spec is what a Source is made of.
type Spec struct {
	// Name is for EXPLAIN. Settings holds, as text, all that decides the rows besides the files and the schema.
	Name, Settings string
	// Paths are those that the Files were listed from.
	Paths    []string
	Files    []storage.File
	Decoding format.Decoding
	// Data is the columns inside the files. A partition column of the same name takes the place of one.
	Data, Partitions types.Schema
	Recipe           Recipe
	// Skip says which files may be passed over when they cannot be read.
	Skip *format.Skipper
}

// Recipe is how a Decoding was made, as plain data, from which another process can make the same.
type Recipe struct {
	Format  string
	Options map[string]string
	// Given is the columns that were asked for, and nil if they were to be found.
	Given    types.Schema
	Settings conf.Settings
}

// Source is a catalog.Source over files.
type Source struct {
	Spec
	// Known, which may be set before the first use, replaces the format's estimates wherever it has a figure.
	Known  *format.Statistics
	schema types.Schema
	// values has a row for each run of files in one partition, and partitionOf gives each file's.
	values      *vector.Batch
	partitionOf []int32
	hasMetadata bool
	identity    string
	statistics  func() format.Statistics
}

// NewSource returns the source, after checking that every file lies in folders that suit the partition columns.
func NewSource(env *kernel.Env, spec Spec) (_ *Source, err error) {
	s := &Source{Spec: spec, schema: slices.Clone(spec.Data), partitionOf: make([]int32, len(spec.Files))}
	for _, column := range spec.Partitions {
		if at := s.schema.Index(column.Name); at >= 0 {
			s.schema[at] = column
		} else {
			s.schema = append(s.schema, column)
		}
	}
	var partitions [][]storage.PartitionValue
	for i, file := range spec.Files {
		if i == 0 || !slices.Equal(file.Partition, spec.Files[i-1].Partition) {
			if err := checkPartition(file, spec.Partitions); err != nil {
				return nil, err
			}
			partitions = append(partitions, file.Partition)
		}
		s.partitionOf[i] = int32(len(partitions) - 1)
	}
	s.identity = fmt.Sprintf("%s %s %s %s %s", spec.Name, spec.Settings, spec.Skip, s.schema, storage.Fingerprint(spec.Files))
	s.statistics = sync.OnceValue(s.estimate)
	s.values, err = PartitionBatch(env, partitions, spec.Partitions)
	return s, err
}

// Name returns the format and the paths.
func (s *Source) Name() string { return s.Spec.Name }

// Identity covers the files, with their sizes and times, and how they are read.
func (s *Source) Identity() string { return s.identity }

// Schema returns the columns of the files, then those of the folders.
func (s *Source) Schema() types.Schema { return s.schema }

// PartitionColumns returns the columns that the folders give.
func (s *Source) PartitionColumns() []string { return format.Names(s.Partitions) }

// Statistics returns the format's estimates, and the exact range of each partition column.
func (s *Source) Statistics() format.Statistics { return s.statistics() }

// HasMetadata reports whether the source came from WithMetadata.
func (s *Source) HasMetadata() bool { return s.hasMetadata }

// WithMetadata returns the source with a last column that describes each row's file.
func (s *Source) WithMetadata() catalog.Source {
	if s.schema.Index(catalog.MetadataColumn) >= 0 {
		return nil
	}
	with := *s
	with.schema = append(slices.Clip(s.schema), types.Field{Name: catalog.MetadataColumn, Type: metadataType})
	with.hasMetadata = true
	with.statistics = sync.OnceValue(with.estimate)
	return &with
}

func (s *Source) estimate() format.Statistics {
	if len(s.Files) == 0 {
		return format.Statistics{}
	}
	data := s.Decoding.Statistics(s.Files, s.Data)
	all := format.Statistics{Rows: data.Rows, Columns: make([]format.ColumnStatistics, len(s.schema))}
	copy(all.Columns, data.Columns)
	if s.Known != nil {
		all.Rows = s.Known.Rows
		for i, column := range s.Known.Columns {
			if column != (format.ColumnStatistics{}) {
				all.Columns[i] = column
			}
		}
	}
	for i, values := range s.values.Columns {
		all.Columns[s.schema.Index(s.Partitions[i].Name)] = partitionStatistics(values, all.Rows)
	}
	return all
}

// partitionStatistics describes a partition column from its value in each partition, which it takes to be of one size.
func partitionStatistics(values *vector.Vector, rows float64) format.ColumnStatistics {
	var column format.ColumnStatistics
	distinct := map[string]bool{}
	for row := range values.Len() {
		if values.IsNull(row) {
			column.Nulls += rows / float64(values.Len())
			continue
		}
		distinct[string(vector.AppendKey(nil, values, row))] = true
		if column.Min == nil || vector.Compare(values, row, column.Min, 0) < 0 {
			column.Min = vector.ConstantAt(values, row)
		}
		if column.Max == nil || vector.Compare(values, row, column.Max, 0) > 0 {
			column.Max = vector.ConstantAt(values, row)
		}
	}
	column.Distinct = float64(len(distinct))
	return column
}

// fileSplit is a format's split, with the position of its file.
type fileSplit struct {
	format.Split
	file int
}

// Divide implements format.Divisible.
func (s fileSplit) Divide(n int) []format.Split {
	parts := format.Divide(s.Split, n)
	for i, part := range parts {
		parts[i] = fileSplit{part, s.file}
	}
	return parts
}

// Bounds implements format.Bounded.
func (s fileSplit) Bounds(column types.Field) format.Bounds {
	return format.BoundsOf(s.Split, column)
}

// Splits prunes partitions before it opens any file.
func (s *Source) Splits(ctx context.Context, scan *format.Scan) ([]format.Split, error) {
	wanted, err := s.wantedPartitions(scan)
	if err != nil {
		return nil, err
	}
	var kept []int
	for i := range s.Files {
		if wanted[s.partitionOf[i]] {
			kept = append(kept, i)
		}
	}
	inner := s.innerScan(scan)
	perFile, err := parallel.Map(ctx, kept, func(file int) ([]format.Split, error) {
		splits, err := s.Decoding.Splits(ctx, s.Files[file], inner)
		if err != nil {
			return nil, s.Skip.Filter(s.Files[file], err)
		}
		for i, split := range splits {
			splits[i] = fileSplit{split, file}
		}
		return splits, nil
	})
	return slices.Concat(perFile...), err
}

func (s *Source) wantedPartitions(scan *format.Scan) (_ []bool, err error) {
	rows := vector.Sequence(s.values.Len)
	if scan.KeepPartitions != nil && len(s.Partitions) > 0 && len(rows) > 0 {
		rows, err = scan.KeepPartitions(s.values)
		if err != nil {
			return nil, err
		}
	}
	wanted := make([]bool, s.values.Len)
	for _, row := range rows {
		wanted[row] = !slices.ContainsFunc(scan.Predicates, func(p format.Predicate) bool {
			at := s.Partitions.Index(p.Column)
			if at < 0 {
				return false
			}
			values := s.values.Columns[at]
			null := values.IsNull(int(row))
			return !p.MayHold(format.Bounds{Min: values, Max: values, At: int(row), NoNulls: !null, NoValues: null})
		})
	}
	return wanted, nil
}

func (s *Source) isMetadata(column string) bool {
	return s.hasMetadata && column == catalog.MetadataColumn
}

// innerScan returns the part of a scan that concerns the inside of files.
func (s *Source) innerScan(scan *format.Scan) *format.Scan {
	outside := func(column string) bool { return s.Partitions.Index(column) >= 0 || s.isMetadata(column) }
	return &format.Scan{
		Columns: slices.DeleteFunc(slices.Clone(scan.Columns), func(f types.Field) bool { return outside(f.Name) }),
		Predicates: slices.DeleteFunc(slices.Clone(scan.Predicates),
			func(p format.Predicate) bool { return outside(p.Column) }),
		BatchRows: scan.BatchRows, BatchBytes: scan.BatchBytes, HeldBytes: scan.HeldBytes,
	}
}
