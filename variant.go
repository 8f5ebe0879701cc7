package flint

import "github.com/flint/flint/internal/encode"

// Variant is a value of the type VARIANT. Its fields Metadata and Value are the two parts of the binary encoding of
// Spark and Parquet, and its methods String and MarshalJSON give it as JSON. The zero Variant is JSON's null.
type Variant = encode.Variant
