package server

import (
	"context"
	"errors"
	"math/rand/v2"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/flint/flint"
	"github.com/flint/flint/internal/wire"
	"github.com/flint/flint/types"
)

// words are what the strings of a drawn message are taken from, so that many plans get past their names.
var words = []string{
	"", "id", "*", "t", "t.id", "+", "==", "and", "in", "when", "sum", "count", "first", "lag", "array", "struct", "explode", "transform", "int",
	"a int", "SELECT 1 AS id, 'x' AS t", "`.*`", "25%", "1.5", "repartition", `{"type":"struct","fields":[null]}`, "null",
}

// draw sets a few fields of a message, by chance. Where a relation is due, it mostly sets one.
func draw(r *rand.Rand, message protoreflect.Message, depth int) {
	fields := message.Descriptor().Fields()
	chosen := r.Perm(fields.Len())
	switch message.Descriptor().Name() {
	case "Relation":
		if depth <= 0 || r.IntN(3) == 0 {
			message.Interface().(*wire.Relation).Range = &wire.Range{End: 3, Step: 1}
			return
		}
		chosen = chosen[:1]
	case "Expr":
		if depth <= 0 || r.IntN(3) == 0 {
			message.Interface().(*wire.Expr).Name = &wire.Name{Text: "id"}
			return
		}
		chosen = chosen[:1]
	case "Plan", "Command", "Catalog", "Literal", "Type":
		chosen = chosen[:1]
	}
	for _, at := range chosen {
		field := fields.Get(at)
		switch {
		case field.IsMap() || depth < -2 || r.IntN(8) == 0:
		case field.IsList():
			for list := message.Mutable(field).List(); r.IntN(5) > 1; {
				list.Append(drawValue(r, field, list.NewElement(), depth))
			}
		default:
			message.Set(field, drawValue(r, field, message.NewField(field), depth))
		}
	}
}

func drawValue(r *rand.Rand, field protoreflect.FieldDescriptor, zero protoreflect.Value, depth int) protoreflect.Value {
	switch number := r.IntN(8) - 2; zero.Interface().(type) {
	case protoreflect.Message:
		draw(r, zero.Message(), depth-1)
	case string:
		return protoreflect.ValueOfString(words[r.IntN(len(words))])
	case bool:
		return protoreflect.ValueOfBool(number > 3)
	case int32:
		return protoreflect.ValueOfInt32(int32(number))
	case int64:
		return protoreflect.ValueOfInt64(int64(number))
	case float64:
		return protoreflect.ValueOfFloat64(float64(number) / 4)
	case protoreflect.EnumNumber:
		return protoreflect.ValueOfEnum(protoreflect.EnumNumber(r.IntN(field.Enum().Values().Len() + 1)))
	}
	return zero
}

// FuzzPlan runs plans inside a fence, where they can reach no file and no Python.
func FuzzPlan(f *testing.F) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 3000 {
		plan := &wire.Plan{}
		draw(random, plan.ProtoReflect(), 7)
		seed, err := proto.Marshal(plan)
		check(f, err)
		f.Add(seed)
	}
	s, err := New(open(f, flint.AllowPath(f.TempDir()), flint.MemoryLimit(256<<20)))
	check(f, err)
	f.Cleanup(s.Close)
	f.Fuzz(func(t *testing.T, message []byte) {
		plan := &wire.Plan{}
		if proto.Unmarshal(message, plan) != nil {
			return
		}
		own := s.open(sessionKey{})
		defer s.end(own)
		ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
		defer cancel()
		if _, err := own.run(ctx, plan, func(*wire.ExecuteResponse) error { return nil }); errors.Is(err, types.InternalError) {
			t.Fatalf("%v\n%v", plan, err)
		}
	})
}
