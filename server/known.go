package server

import (
	"cmp"
	"fmt"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/flint/flint/types"
)

// lacking names, by message and number, the fields of Spark's that Flint has left out on purpose.
var lacking = map[protoreflect.Name]map[protowire.Number]string{
	"Plan":     {3: "compressed plans"},
	"Command":  {6: streams, 7: streams, 8: "resources", 9: streams, 11: streams, 12: pythonSources, 13: "resources", 17: ml, 19: "pipelines"},
	"Relation": {30: "parsing a Dataset of strings", 34: streams, 39: "as-of joins", 40: pythonSources, 300: ml},
	"Read":     {3: streams},
	"Files":    {5: "the predicates of read.jdbc"},
	"Function": {5: jvm, 6: jvm},
	"Expr":     {20: jvm, 22: "partitioning by id"},
	"Type":     {26: "geospatial types", 27: "geospatial types"},
	// These are the numbers of what keeps a state.
	"MapGroups":   {5: streams, 7: streams, 11: streams},
	"UserDefined": {1: "user-defined types"},
}

const (
	streams       = "streaming"
	ml            = "machine learning"
	jvm           = "functions that run on a JVM"
	pythonSources = "data sources in Python"
)

func refuse(what string) error {
	return types.UnsupportedFeature.Errorf("Flint does not support %s", what)
}

// checkKnown refuses a message with a field that would be dropped in silence, and one that is nested too deeply.
func checkKnown(message proto.Message) error { return checkMessage(message.ProtoReflect(), 0) }

func checkMessage(message protoreflect.Message, depth int) (err error) {
	if depth > mostNesting {
		return errLimit.Errorf("the plan is nested too deeply; checkpoint a part of it")
	}
	if unknown := message.GetUnknown(); len(unknown) > 0 {
		number, _, _ := protowire.ConsumeTag(unknown)
		name := message.Descriptor().Name()
		return refuse(cmp.Or(lacking[name][number], fmt.Sprintf("the field %d of Spark Connect's message for %s", number, name)))
	}
	message.Range(func(field protoreflect.FieldDescriptor, value protoreflect.Value) bool {
		switch {
		case field.IsMap() && field.MapValue().Message() != nil:
			value.Map().Range(func(_ protoreflect.MapKey, entry protoreflect.Value) bool {
				err = checkMessage(entry.Message(), depth+1)
				return err == nil
			})
		case field.IsMap() || field.Message() == nil:
		case field.IsList():
			for i := 0; i < value.List().Len() && err == nil; i++ {
				err = checkMessage(value.List().Get(i).Message(), depth+1)
			}
		default:
			err = checkMessage(value.Message(), depth+1)
		}
		return err == nil
	})
	return err
}
