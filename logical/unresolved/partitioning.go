package unresolved

import (
	"github.com/flint/flint/builtin/transform"
	"github.com/flint/flint/types"
)

// PartitionTransform returns what a call in PARTITIONED BY stands for, and false if it is no transform of a column.
// A width may come before the column or after it.
func PartitionTransform(function string, args []Expr) (field transform.Field, _ bool) {
	kind, isKnown := transform.Named(function)
	field.Kind = kind
	for _, arg := range args {
		if column, isColumn := arg.(*Name); isColumn {
			field.Column = column.Parts
		} else if width, isConstant := arg.(*Literal); isConstant && width.Value.Type == types.Int && !width.Value.IsNull(0) {
			field.Width = int32(width.Value.Integer(0))
		}
	}
	if kind.HasWidth() {
		return field, field.Column != nil && field.Width > 0 && len(args) == 2
	}
	return field, isKnown && field.Column != nil && len(args) == 1
}

// Partitioning returns the PartitionBy of a CreateTable if all some fields are plain columns, and otherwise its Transforms.
func Partitioning(fields []transform.Field) (columns []string, transforms []transform.Field) {
	for _, field := range fields {
		if field.Kind != transform.Identity || len(field.Column) > 1 {
			return nil, fields
		}
		columns = append(columns, field.Column[0])
	}
	return columns, nil
}
