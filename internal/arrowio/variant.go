package arrowio

import (
	"cmp"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/flint/flint/internal/variant"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

// variantExtension is Arrow's own name for a variant. Spark marks a field of its struct instead.
const variantExtension = "arrow.parquet.variant"

// variantType is a variant as Spark sends it.
var variantType = arrow.StructOf(
	arrow.Field{Name: "value", Type: arrow.BinaryTypes.Binary},
	arrow.Field{
		Name: "metadata", Type: arrow.BinaryTypes.Binary, Metadata: arrow.MetadataFrom(map[string]string{"variant": "true"}),
	})

// variantFields returns the metadata field of a struct of that and a value.
func variantFields(t arrow.DataType) (metadata arrow.Field, ok bool) {
	fields, ok := t.(*arrow.StructType)
	if !ok || fields.NumFields() != 2 {
		return metadata, false
	}
	_, hasValue := fields.FieldIdx("value")
	metadata, hasMetadata := fields.FieldByName("metadata")
	return metadata, hasValue && hasMetadata
}

// isVariant reports whether a type is a variant that is not shredded, in either form.
func isVariant(t arrow.DataType) bool {
	if extension, ok := t.(arrow.ExtensionType); ok && extension.ExtensionName() == variantExtension {
		_, ok := variantFields(extension.StorageType())
		return ok
	}
	metadata, ok := variantFields(t)
	mark, _ := metadata.Metadata.GetValue("variant")
	return ok && mark == "true"
}

// markedType returns the type of a field. An extension that the program has not registered is only in its metadata.
func markedType(f arrow.Field) arrow.DataType {
	name, _ := f.Metadata.GetValue("ARROW:extension:name")
	if _, ok := variantFields(f.Type); ok && name == variantExtension {
		return variantType
	}
	return f.Type
}

func importVariants(from *array.Struct) (*vector.Vector, error) {
	part := func(name string) (*vector.Vector, error) {
		at, _ := from.DataType().(*arrow.StructType).FieldIdx(name)
		return importColumn(from.Field(at), types.Binary)
	}
	metadatas, metadataErr := part("metadata")
	values, valueErr := part("value")
	if err := cmp.Or(metadataErr, valueErr); err != nil {
		return nil, err
	}
	v := vector.New(types.Variant)
	v.Reset(from.Len())
	for row := range from.Len() {
		if from.IsNull(row) {
			v.SetNull(row)
		}
	}
	return v, variant.Join(v, metadatas, values)
}
