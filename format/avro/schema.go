package avro

import (
	"slices"
	"strings"

	"github.com/twmb/avro"

	"github.com/flint/flint/format"
	"github.com/flint/flint/types"
)

// plainTypes has those without parameters, by their names or those of their logical types.
var plainTypes = map[string]types.Type{
	"null": types.Null, "boolean": types.Boolean, "int": types.Int, "long": types.BigInt, "float": types.Float,
	"double": types.Double, "string": types.String, "enum": types.String, "bytes": types.Binary, "fixed": types.Binary,

	"int date":        types.Date,
	"int time-millis": types.Time(types.MaxTimePrecision), "long time-micros": types.Time(types.MaxTimePrecision),
	"long timestamp-millis": types.Timestamp, "long local-timestamp-millis": types.TimestampNTZ,
	"long timestamp-micros": types.Timestamp, "long local-timestamp-micros": types.TimestampNTZ,
	"long timestamp-nanos": types.Timestamp, "long local-timestamp-nanos": types.TimestampNTZ,
}

// sqlType returns the type of a node whose references are expanded, as far as they are not recursive.
func sqlType(n *avro.SchemaNode, path string) (types.Type, error) {
	switch n.Type {
	case "record":
		var fields types.Schema
		for _, field := range n.Fields {
			t, err := sqlType(&field.Type, strings.TrimPrefix(path+"."+field.Name, "."))
			if err != nil {
				return t, err
			}
			fields = append(fields, types.Field{Name: field.Name, Type: t})
		}
		return types.Struct(fields...), nil
	case "array":
		element, err := sqlType(n.Items, path)
		return types.Array(element), err
	case "map":
		value, err := sqlType(n.Values, path)
		return types.Map(types.String, value), err
	case "union":
		return unionType(n.Branches, path)
	}
	if n.LogicalType == "decimal" && n.Precision > types.MaxPrecision {
		return types.Null, format.ErrType.Errorf("the column %s is a decimal of %d digits", path, n.Precision)
	} else if n.LogicalType == "decimal" && n.Precision > 0 {
		return types.Decimal(n.Precision, n.Scale), nil
	}
	if t, ok := plainTypes[n.Type+" "+n.LogicalType]; ok {
		return t, nil
	}
	if name, _ := n.Props[sparkTypeKey].(string); strings.HasPrefix(name, "interval") && n.Type == "int" {
		return types.Interval(types.Year, types.Month), nil
	} else if strings.HasPrefix(name, "interval") && n.Type == "long" {
		return types.Interval(types.Day, types.Second), nil
	}
	if t, ok := plainTypes[n.Type]; ok {
		return t, nil
	}
	return types.Null, format.ErrType.Errorf("the column %s has the recursive type %s", path, n.Type)
}

// sparkTypeKey is the property by which Spark marks a number as an interval.
const sparkTypeKey = "spark.sql.catalyst.type"

func unionType(branches []avro.SchemaNode, path string) (types.Type, error) {
	var members []types.Type
	for _, branch := range branches {
		t, err := sqlType(&branch, path)
		if err != nil {
			return t, err
		}
		if t != types.Null {
			members = append(members, t)
		}
	}
	are := func(a, b types.Type) bool {
		return len(members) == 2 && slices.Contains(members, a) && slices.Contains(members, b)
	}
	switch {
	case len(members) == 0:
		return types.Null, nil
	case len(members) == 1:
		return members[0], nil
	case are(types.Int, types.BigInt):
		return types.BigInt, nil
	case are(types.Float, types.Double):
		return types.Double, nil
	}
	return types.Null, format.ErrType.Errorf("the column %s is a union of %v, which no SQL type is", path, members)
}

// writtenTypes has those without parameters, by their kinds.
//
//exhaustive:ignore nullableNode decides on the rest, and refuses a new one
var writtenTypes = map[types.Kind]avro.SchemaNode{
	types.KindNull: {Type: "null"}, types.KindBoolean: {Type: "boolean"},
	types.KindTinyInt: {Type: "int"}, types.KindSmallInt: {Type: "int"}, types.KindInt: {Type: "int"},
	types.KindBigInt: {Type: "long"}, types.KindFloat: {Type: "float"}, types.KindDouble: {Type: "double"},
	types.KindString: {Type: "string"}, types.KindBinary: {Type: "bytes"},
	types.KindDate:         {Type: "int", LogicalType: "date"},
	types.KindTime:         {Type: "long", LogicalType: "time-micros"},
	types.KindTimestamp:    {Type: "long", LogicalType: "timestamp-micros"},
	types.KindTimestampNTZ: {Type: "long", LogicalType: "local-timestamp-micros"},
}

// recordNode returns a record whose fields may all be null. Its full name is the namespace of the records in it.
func recordNode(fields types.Schema, name, namespace string) (avro.SchemaNode, error) {
	record := avro.SchemaNode{Type: "record", Name: name, Namespace: namespace, Fields: []avro.SchemaField{}}
	for _, field := range fields {
		node, err := nullableNode(field, strings.TrimPrefix(namespace+"."+name, "."))
		if err != nil {
			return record, err
		}
		record.Fields = append(record.Fields, avro.SchemaField{Name: field.Name, Type: node})
	}
	return record, nil
}

func nullableNode(field types.Field, namespace string) (node avro.SchemaNode, err error) {
	t := field.Type
	node, isPlain := writtenTypes[t.Kind()]
	switch kind := t.Kind(); {
	case t == types.Null:
		return node, nil
	case isPlain:
	case kind == types.KindYearMonthInterval:
		node = avro.SchemaNode{Type: "int", Props: map[string]any{sparkTypeKey: t.String()}}
	case kind == types.KindDayTimeInterval:
		node = avro.SchemaNode{Type: "long", Props: map[string]any{sparkTypeKey: t.String()}}
	case kind == types.KindDecimal:
		node = avro.SchemaNode{Type: "bytes", LogicalType: "decimal", Precision: t.Precision(), Scale: t.Scale()}
	case kind == types.KindStruct:
		node, err = recordNode(t.Fields(), field.Name, namespace)
	case kind == types.KindArray:
		node = avro.SchemaNode{Type: "array", Items: &avro.SchemaNode{}}
		*node.Items, err = nullableNode(types.Field{Name: field.Name, Type: t.Element()}, namespace)
	case kind == types.KindMap && t.Key().Kind() == types.KindString:
		node = avro.SchemaNode{Type: "map", Values: &avro.SchemaNode{}}
		*node.Values, err = nullableNode(types.Field{Name: field.Name, Type: t.Element()}, namespace)
	default:
		err = format.ErrType.Errorf("Avro cannot hold the column %s, of type %s", field.Name, t)
	}
	return avro.SchemaNode{Type: "union", Branches: []avro.SchemaNode{node, {Type: "null"}}}, err
}
