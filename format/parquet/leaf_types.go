package parquet

import (
	"fmt"

	"github.com/parquet-go/parquet-go/deprecated"
	pq "github.com/parquet-go/parquet-go/format"

	"github.com/flint/flint/internal/decimal"
	"github.com/flint/flint/types"
)

// sortOrder says which of a leaf's stored bounds can be trusted.
type sortOrder uint8

const (
	unordered   sortOrder = iota // none
	typeOrder                    // those of a writer that declares that it follows the type's order
	signedOrder                  // any: the type's order is the one that old writers used for everything
)

var plainWidths = map[pq.Type]int{
	pq.Boolean: 1, pq.Int32: 4, pq.Int64: 8, pq.Int96: 12, pq.Float: 4, pq.Double: 8,
	pq.ByteArray: 0, pq.FixedLenByteArray: 0,
}

// logicalType returns an element's annotation, or what its older form stands for.
func logicalType(e *element) pq.LogicalTypeValue {
	if e.LogicalType.Value != nil || !e.ConvertedType.Valid {
		return e.LogicalType.Value
	}
	millis, micros := pq.TimeUnit{Value: &pq.MilliSeconds{}}, pq.TimeUnit{Value: &pq.MicroSeconds{}}
	switch converted := e.ConvertedType.V; converted {
	case deprecated.UTF8, deprecated.Enum, deprecated.Json:
		return &pq.StringType{}
	case deprecated.Decimal:
		return &pq.DecimalType{Precision: e.Precision.V, Scale: e.Scale.V}
	case deprecated.Date:
		return &pq.DateType{}
	case deprecated.TimeMillis:
		return &pq.TimeType{Unit: millis}
	case deprecated.TimeMicros:
		return &pq.TimeType{Unit: micros}
	case deprecated.TimestampMillis:
		return &pq.TimestampType{IsAdjustedToUTC: true, Unit: millis}
	case deprecated.TimestampMicros:
		return &pq.TimestampType{IsAdjustedToUTC: true, Unit: micros}
	case deprecated.Uint8, deprecated.Uint16, deprecated.Uint32, deprecated.Uint64:
		return &pq.IntType{BitWidth: 8 << (converted - deprecated.Uint8)}
	case deprecated.Int8, deprecated.Int16, deprecated.Int32, deprecated.Int64:
		return &pq.IntType{BitWidth: 8 << (converted - deprecated.Int8), IsSigned: true}
	}
	return nil
}

func unitsPerSecond(unit pq.TimeUnit) int64 {
	switch unit.Value.(type) {
	case *pq.MilliSeconds:
		return 1e3
	case *pq.NanoSeconds:
		return 1e9
	}
	return 1e6
}

func (n *node) readAs(t types.Type, convert converter, order sortOrder) {
	n.typ, n.convert, n.order = t, convert, order
}

// interpret sets a leaf's SQL type. An annotation that is unknown, or does not suit the stored type, is ignored.
func (n *node) interpret(e *element, options Options) error {
	var known bool
	if n.width, known = plainWidths[n.stored]; !known {
		return fmt.Errorf("its type %d is unknown", n.stored)
	}
	if n.stored == pq.FixedLenByteArray {
		if n.width = int(e.TypeLength.V); n.width <= 0 {
			return fmt.Errorf("its length is %d", n.width)
		}
	}
	annotation := logicalType(e)
	if annotation != nil {
		n.annotation = fmt.Sprint(annotation)
	}
	switch a := annotation.(type) {
	case *pq.DecimalType:
		n.interpretDecimal(int(a.Precision), int(a.Scale))
		return nil
	case *pq.NullType:
		n.readAs(types.Null, nulls, unordered)
		return nil
	}
	switch n.stored {
	case pq.Boolean:
		n.readAs(types.Boolean, booleans, signedOrder)
	case pq.Float:
		n.readAs(types.Float, lend[float32], signedOrder)
	case pq.Double:
		n.readAs(types.Double, lend[float64], signedOrder)
	case pq.Int96:
		n.readAs(types.Timestamp, int96Timestamps, unordered)
	case pq.Int32:
		n.interpretInt32(annotation, options)
	case pq.Int64:
		n.interpretInt64(annotation, options)
	case pq.ByteArray:
		n.readAs(types.Binary, byteArrays, typeOrder)
		switch annotation.(type) {
		case *pq.StringType, *pq.EnumType, *pq.JsonType:
			n.typ = types.String
		case *pq.GeometryType, *pq.GeographyType:
			n.order = unordered
		case nil:
			if options.binaryAsString {
				n.typ = types.String
			}
		}
	default:
		n.interpretFixed(annotation, e.is(deprecated.Interval))
	}
	return nil
}

func (n *node) interpretInt32(annotation pq.LogicalTypeValue, options Options) {
	n.readAs(types.Int, lend[int32], signedOrder)
	switch a := annotation.(type) {
	case *pq.DateType:
		n.typ = types.Date
	case *pq.TimeType:
		n.interpretTime(a.Unit, options)
	case *pq.IntType:
		switch {
		case a.BitWidth == 8 && a.IsSigned:
			n.readAs(types.TinyInt, resize[int32, int8], signedOrder)
		case a.BitWidth == 8 || a.BitWidth == 16 && a.IsSigned:
			n.readAs(types.SmallInt, resize[int32, int16], signedOrder)
		case a.BitWidth == 32 && !a.IsSigned:
			n.readAs(types.BigInt, resize[uint32, int64], typeOrder)
		}
	}
}

func (n *node) interpretInt64(annotation pq.LogicalTypeValue, options Options) {
	n.readAs(types.BigInt, lend[int64], signedOrder)
	switch a := annotation.(type) {
	case *pq.TimestampType:
		if options.nanosAsLong && unitsPerSecond(a.Unit) == 1e9 {
			n.isNanos = true
			return
		}
		n.readAs(types.TimestampNTZ, timestamps(unitsPerSecond(a.Unit)), signedOrder)
		if a.IsAdjustedToUTC || !options.inferTimestampNTZ {
			n.typ = types.Timestamp
		}
	case *pq.TimeType:
		n.interpretTime(a.Unit, options)
	case *pq.IntType:
		if !a.IsSigned {
			n.readAs(types.Decimal(20, 0), unsignedLongs, typeOrder)
		}
	}
}

func (n *node) interpretFixed(annotation pq.LogicalTypeValue, isInterval bool) {
	n.readAs(types.Binary, fixedArrays(n.width), typeOrder)
	_, isUUID := annotation.(*pq.UUIDType)
	_, isHalf := annotation.(*pq.Float16Type)
	switch {
	case isUUID && n.width == 16:
		n.readAs(types.String, uuids, unordered)
		n.isUUID = true
	case isHalf && n.width == 2:
		n.readAs(types.Float, halfFloats, typeOrder)
	case isInterval && n.width == 12:
		n.readAs(types.CalendarInterval, intervals, unordered)
	}
}

// refuse leaves a leaf in the schema, as BINARY, so that only a query that reads it fails.
func (n *node) refuse(storedAs string) {
	n.readAs(types.Binary, nulls, unordered)
	n.unsupported = errMismatch.Errorf("the column %s is stored as %s, which Flint cannot read; leave it out", n.name, storedAs)
}

func (n *node) interpretDecimal(precision, scale int) {
	if precision < 1 || precision > types.MaxPrecision || scale < 0 || scale > precision {
		n.refuse(fmt.Sprintf("decimal(%d,%d)", precision, scale))
		return
	}
	t, short := types.Decimal(precision, scale), precision <= decimal.MaxNarrowPrecision
	switch {
	case n.stored == pq.Int32 && short:
		n.readAs(t, widenInts, signedOrder)
	case n.stored == pq.Int64 && short:
		n.readAs(t, lend[int64], signedOrder)
	case n.stored == pq.ByteArray || n.stored == pq.FixedLenByteArray:
		n.readAs(t, bigEndianDecimals(n.width), typeOrder)
	default:
		n.refuse(fmt.Sprintf("%s in %s", t, n.stored))
	}
}
