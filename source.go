package flint

import (
	"context"
	"fmt"
	"iter"
	"slices"
	"time"

	"github.com/flint/flint/engine/extension"
	"github.com/flint/flint/format"
	"github.com/flint/flint/internal/conf"
	"github.com/flint/flint/internal/encode"
	"github.com/flint/flint/logical/unresolved"
	"github.com/flint/flint/types"
)

// FromSlice returns a DataFrame over some values, which must not change while it is in use. The exported fields of a
// struct, or of one that T points to, are its columns; any other T is one column, called value. A field's tag may
// give a name and a type, as in `flint:"day,date"` or `flint:"price,decimal(12,2)"`, and
// `flint:"-"` leaves it out.
func FromSlice[T any](s *Session, values []T) *DataFrame {
	return scan(s, &extension.Source[T]{Title: "slice", Values: values})
}

// FromSeq returns a DataFrame over an iterator, which each action starts anew, perhaps more than once, and on any
// goroutine. Its columns are as for FromSlice.
func FromSeq[T any](s *Session, values iter.Seq2[T, error]) *DataFrame {
	return scan(s, &extension.Source[T]{Title: "iterator", Partitions: func(context.Context, *format.Scan) ([]iter.Seq2[T, error], error) {
		return []iter.Seq2[T, error]{values}, nil
	}})
}

// Source is data of a user's own.
type Source[T any] interface {
	// Partitions returns the parts that can be read at once, for one scan. The context lasts as long as the scan.
	Partitions(ctx context.Context, wanted Pushdown) ([]iter.Seq2[T, error], error)
}

// Pushdown is what a query wants of a source, which may use any of it to do less.
type Pushdown struct {
	// Columns are those that will be read. The other fields may be left empty.
	Columns []string
	// Predicates hold for every row that is wanted. The engine tests them again.
	Predicates []Predicate
}

// Predicate compares a column with constants, which have the Go types that a Row would give them.
type Predicate struct {
	Column string
	// Operator is "=", "<>", "<", "<=", ">", ">=" or "starts with", with one value; "in", with any number; or "is null"
	// or "is not null", with none. A source must pass over one that it does not know.
	Operator string
	Values   Row
}

var operatorNames = [...]string{
	format.Equal: "=", format.NotEqual: "<>", format.Less: "<", format.LessOrEqual: "<=", format.Greater: ">",
	format.GreaterOrEqual: ">=", format.In: "in", format.StartsWith: "starts with", format.IsNull: "is null",
	format.IsNotNull: "is not null",
}

// FromSource returns a DataFrame over a source. Its columns are as for FromSlice.
func FromSource[T any](s *Session, source Source[T]) *DataFrame {
	return scan(s, &extension.Source[T]{Title: fmt.Sprintf("%T", source), Partitions: partitionsOf(source)})
}

// FromRows is FromSlice for columns that are known only at run time. Each row has a value for each column: nil, what a
// Row would hold, or another Go value of that kind that fits.
func FromRows(s *Session, schema types.Schema, rows []Row) *DataFrame {
	return scanRows(s, schema, &extension.Source[Row]{Title: "rows", Values: rows})
}

// FromRowSource is FromSource for rows as FromRows takes them. A column that is not wanted may be nil. A partition may
// use one Row again, but not what its values point to.
func FromRowSource(s *Session, schema types.Schema, source Source[Row]) *DataFrame {
	partitions := func(ctx context.Context, request *format.Scan) ([]iter.Seq2[Row, error], error) {
		parts, err := partitionsOf(source)(ctx, request)
		return mapped(parts, clonedRows), err
	}
	return scanRows(s, schema, &extension.Source[Row]{Title: fmt.Sprintf("%T", source), Partitions: partitions})
}

func clonedRows(rows iter.Seq2[Row, error]) iter.Seq2[Row, error] {
	return func(yield func(Row, error) bool) {
		rows(func(row Row, err error) bool { return yield(slices.Clone(row), err) })
	}
}

func scanRows(s *Session, schema types.Schema, source *extension.Source[Row]) *DataFrame {
	if err := checkSourceColumns(schema); err != nil {
		return s.failed(err)
	}
	source.Encoder = encode.NewRowEncoder(slices.Clone(schema))
	return s.frame(&unresolved.Source{Source: source})
}

// checkSourceColumns refuses columns that a Pushdown could not name.
func checkSourceColumns(schema types.Schema) error {
	if len(schema) == 0 {
		return errArgument.Errorf("a source needs at least one column")
	}
	return format.CheckNamesIn(conf.Settings{}, namesOf(schema))
}

// partitionsOf tells a source what each scan wants.
func partitionsOf[T any](source Source[T]) func(context.Context, *format.Scan) ([]iter.Seq2[T, error], error) {
	return func(ctx context.Context, request *format.Scan) ([]iter.Seq2[T, error], error) {
		wanted := Pushdown{Columns: namesOf(request.Columns)}
		for _, p := range request.Predicates {
			predicate := Predicate{Column: p.Column, Operator: operatorNames[p.Operator]}
			for row := 0; p.Values != nil && row < p.Values.Len(); row++ {
				predicate.Values = append(predicate.Values, encode.Value(p.Values, row, time.UTC))
			}
			wanted.Predicates = append(wanted.Predicates, predicate)
		}
		return source.Partitions(ctx, wanted)
	}
}

func scan[T any](s *Session, source *extension.Source[T]) *DataFrame {
	var err error
	if source.Encoder, err = encode.NewEncoder[T](); err != nil {
		return s.failed(err)
	}
	return s.frame(&unresolved.Source{Source: source})
}
