package remote

import (
	"google.golang.org/protobuf/encoding/protowire"

	"github.com/flint/flint/internal/wire"
	"github.com/flint/flint/types"
)

// collationField names the collation in the message of a string type. That shares wire.Empty with the types that have
// no parameters, which keeps the field as an unknown one.
const collationField = 2

func exportString(t types.Type) *wire.Empty {
	w := &wire.Empty{}
	if t.HasCollation() {
		tag := protowire.AppendTag(nil, collationField, protowire.BytesType)
		w.ProtoReflect().SetUnknown(protowire.AppendString(tag, t.Collation()))
	}
	return w
}

func importString(w *wire.Empty) (_ types.Type, ok bool) {
	for rest := w.ProtoReflect().GetUnknown(); len(rest) > 0; {
		number, _, size := protowire.ConsumeField(rest)
		if size < 0 {
			return types.Null, false
		}
		if name, _ := protowire.ConsumeString(rest[1:]); number == collationField && name != "" {
			t, err := types.Collated(name)
			return t, err == nil
		}
		rest = rest[size:]
	}
	return types.String, true
}
