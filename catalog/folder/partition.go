package folder

import (
	"slices"
	"strings"

	"github.com/flint/flint/format"
	"github.com/flint/flint/internal/calendar"
	"github.com/flint/flint/internal/cast"
	"github.com/flint/flint/internal/kernel"
	"github.com/flint/flint/internal/lazy"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/storage"
	"github.com/flint/flint/types"
)

// InferPartitions returns the partition columns of the files. With keepCodes, digits such as 007 or +47 stay text.
func InferPartitions(all []storage.File, keepCodes bool) (types.Schema, error) {
	if len(all) == 0 {
		return nil, nil
	}
	var schema types.Schema
	for _, value := range all[0].Partition {
		schema = append(schema, types.Field{Name: value.Column})
	}
	for at, file := range all {
		if at > 0 && slices.Equal(file.Partition, all[at-1].Partition) {
			continue
		}
		if err := checkPartition(file, schema); err != nil {
			return nil, err
		}
		for i, value := range file.Partition {
			schema[i].Type = widerPartitionType(schema[i].Type, partitionType(value.Text, keepCodes))
		}
	}
	for i := range schema {
		if schema[i].Type == types.Null {
			schema[i].Type = types.String
		}
	}
	return schema, nil
}

// HasColumns reports whether some folders name just the given columns, in order.
func HasColumns(partition []storage.PartitionValue, columns types.Schema) bool {
	return slices.EqualFunc(partition, columns, func(v storage.PartitionValue, f types.Field) bool {
		return strings.EqualFold(v.Column, f.Name)
	})
}

func checkPartition(file storage.File, columns types.Schema) error {
	if HasColumns(file.Partition, columns) {
		return nil
	}
	return types.ErrorClass("CONFLICTING_PARTITION_COLUMN_NAMES").Errorf("the folders above %s do not name the "+
		"partition columns %v; read it apart from the others, or set recursiveFileLookup", file.Path, format.Names(columns))
}

var (
	wholeNumber = lazy.Regexp(`^[-+]?\d+$`)
	fraction    = lazy.Regexp(`^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$`)
	code        = lazy.Regexp(`^(-?0\d[\d.]*|\+\d+|\d+[eE]\d+|\d+\.\d+0)$`)
	dateOrTime  = lazy.Regexp(`^\d{4}-\d\d-\d\d( ([01]\d|2[0-3]):[0-5]\d:[0-5]\d(\.\d{1,6})?)?$`)
)

func partitionType(text string, keepCodes bool) types.Type {
	switch {
	case text == "":
		return types.Null
	case keepCodes && code().MatchString(text):
		return types.String
	case wholeNumber().MatchString(text):
		return wholeNumberType(text)
	case fraction().MatchString(text):
		return types.Double
	case dateOrTime().MatchString(text):
		return dateOrTimeType(text)
	}
	return types.String
}

func wholeNumberType(text string) types.Type {
	value, fits := cast.ParseInteger([]byte(text))
	digits := len(strings.TrimLeft(text, "+-0"))
	switch {
	case fits && value == int64(int32(value)):
		return types.Int
	case fits:
		return types.BigInt
	case digits <= types.MaxPrecision:
		return types.Decimal(digits, 0)
	}
	return types.String
}

func dateOrTimeType(text string) types.Type {
	if _, ok := calendar.ParseDate([]byte(text)); !ok {
		return types.String
	}
	if strings.Contains(text, " ") {
		return types.Timestamp
	}
	return types.Date
}

// widerPartitionType falls back to text wherever a number would lose digits.
func widerPartitionType(a, b types.Type) types.Type {
	if a.Kind() > b.Kind() || a.Kind() == b.Kind() && a.Precision() > b.Precision() {
		a, b = b, a
	}
	switch {
	case a.Kind() == b.Kind(), a == types.Null, a == types.Int && b.IsNumeric(), a == types.Date && b == types.Timestamp:
		return b
	case a == types.BigInt && b.Kind() == types.KindDecimal:
		return types.Decimal(max(20, b.Precision()), 0)
	}
	return types.String
}

// PartitionBatch returns a row for each of the partitions, which have the given columns.
func PartitionBatch(env *kernel.Env, partitions [][]storage.PartitionValue, columns types.Schema) (*vector.Batch, error) {
	batch := &vector.Batch{Len: len(partitions)}
	for i, column := range columns {
		texts := vector.New(types.String)
		for _, partition := range partitions {
			if partition[i].Text == "" {
				texts.AppendNulls(1)
			} else {
				texts.AppendString(partition[i].Text)
			}
		}
		values := vector.New(column.Type)
		convert, err := cast.Compile(env, types.String, column.Type, cast.Store)
		if err == nil && batch.Len > 0 {
			err = convert([]*vector.Vector{texts}, batch.Len, values)
		}
		if err != nil {
			return nil, storage.ReadError("a folder for the partition column "+column.Name, err)
		}
		batch.Columns = append(batch.Columns, values.Flat(vector.New(column.Type)))
	}
	return batch, nil
}
