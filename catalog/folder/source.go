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
	"github.com/flint/flint/internal/metrics"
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
	// Manifest is set if the Files come from a table's log, and Version then tells them from any others. Numbers has the
	// manifest's number for each, unless that is its position.
	Manifest Manifest
	Version  string
	Numbers  []int32
	// IsPrivate is set if only this process has the credentials for the Files.
	IsPrivate bool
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
	values                    *vector.Batch
	partitionOf               []int32
	hasMetadata, hasPositions bool
	identity                  string
	statistics                func() format.Statistics
	// ctx and env are those of the statement, for what is read only if it is asked for.
	ctx context.Context
	env *kernel.Env
	// rest is nil unless Files is a sample.
	rest *deferred
	// opening has the requests that no scan has yet been charged with.
	opening *metrics.Traffic
}

// NewSource returns the source, after checking that every file lies in folders that suit the partition columns.
func NewSource(ctx context.Context, env *kernel.Env, spec Spec) (*Source, error) {
	s := &Source{Spec: spec, schema: slices.Clone(spec.Data), ctx: ctx, env: env, opening: &metrics.Traffic{}}
	for _, column := range spec.Partitions {
		if at := s.schema.Index(column.Name); at >= 0 {
			s.schema[at] = column
		} else {
			s.schema = append(s.schema, column)
		}
	}
	if s.Manifest == nil {
		s.Version = storage.Fingerprint(spec.Files)
	}
	s.identity = fmt.Sprintf("%s %s %s %s %s", spec.Name, spec.Settings, spec.Skip, s.schema, s.Version)
	s.statistics = sync.OnceValue(s.estimate)
	return s, s.findPartitions()
}

func (s *Source) findPartitions() (err error) {
	var partitions [][]storage.PartitionValue
	s.partitionOf = make([]int32, len(s.Files))
	for i, file := range s.Files {
		if i == 0 || !slices.Equal(file.Partition, s.Files[i-1].Partition) {
			if err := checkPartition(file, s.Partitions); err != nil {
				return err
			}
			partitions = append(partitions, file.Partition)
		}
		s.partitionOf[i] = int32(len(partitions) - 1)
	}
	s.values, err = PartitionBatch(s.env, partitions, s.Partitions)
	return err
}

// Name returns the format and the paths.
func (s *Source) Name() string { return s.Spec.Name }

// Identity covers the files, with their sizes and times, and how they are read.
func (s *Source) Identity() string { return s.identity }

// Schema returns the columns of the files, then those of the folders.
func (s *Source) Schema() types.Schema { return s.schema }

// PartitionColumns returns the columns that the folders give.
func (s *Source) PartitionColumns() []string { return format.Names(s.Partitions) }

// PartitionValues returns a row for each partition that has Files, and for some more than one.
func (s *Source) PartitionValues() *vector.Batch { return s.values }

// Statistics returns the format's estimates, and the exact range of each partition column.
func (s *Source) Statistics() format.Statistics { return s.statistics() }

// HasMetadata reports whether the source came from WithMetadata.
func (s *Source) HasMetadata() bool { return s.hasMetadata }

// WithMetadata returns the source with a last column that describes each row's file.
func (s *Source) WithMetadata() catalog.Source {
	if s.schema.Index(catalog.MetadataColumn) >= 0 {
		return nil
	}
	with := s.extended(types.Field{Name: catalog.MetadataColumn, Type: metadataType})
	with.hasMetadata = true
	return with
}

// extended returns the source with further columns, of which nothing is known.
func (s *Source) extended(columns ...types.Field) *Source {
	with := *s
	with.schema = slices.Concat(s.schema, columns)
	with.statistics = sync.OnceValue(func() format.Statistics {
		all := s.Statistics()
		if all.Columns != nil {
			all.Columns = slices.Concat(all.Columns, make([]format.ColumnStatistics, len(columns)))
		}
		return all
	})
	return &with
}

// estimateData estimates for the columns inside the files.
func (s *Source) estimateData() format.Statistics {
	if s.Manifest == nil {
		return s.Decoding.Statistics(s.ctx, s.Files, s.Data)
	}
	return s.Manifest.Statistics(func(file storage.File) format.Statistics {
		return s.Decoding.Statistics(s.ctx, []storage.File{file}, s.Data)
	})
}

func (s *Source) estimate() format.Statistics {
	if len(s.Files) == 0 {
		return format.Statistics{}
	}
	data := s.estimateData()
	partitions := s.values.Columns
	if s.rest != nil {
		data = Scaled(data, float64(len(s.rest.entries))/float64(s.rest.sampled))
		partitions = slices.Concat(s.rest.values.Columns, partitions[len(s.rest.values.Columns):])
	}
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
	for i, values := range partitions {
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

func (s *Source) isMetadata(column string) bool {
	return s.hasMetadata && column == catalog.MetadataColumn
}

func (s *Source) isPosition(column string) bool {
	return s.hasPositions && (column == FileColumn || column == RowColumn)
}

// innerScan returns the part of a scan that concerns the inside of files.
func (s *Source) innerScan(scan *format.Scan) *format.Scan {
	outside := func(column string) bool {
		return s.Partitions.Index(column) >= 0 || s.isMetadata(column) || s.isPosition(column)
	}
	return &format.Scan{
		Columns: slices.DeleteFunc(slices.Clone(scan.Columns), func(f types.Field) bool { return outside(f.Name) }),
		Predicates: slices.DeleteFunc(slices.Clone(scan.Predicates),
			func(p format.Predicate) bool { return outside(p.Column) }),
		BatchRows: scan.BatchRows, BatchBytes: scan.BatchBytes, HeldBytes: scan.HeldBytes,
	}
}
