package render

import (
	"github.com/flint/flint/internal/cast"
	"github.com/flint/flint/internal/kernel"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

// labelled is text, but with the names of a struct's fields: {city: Oslo, zip: 150}.
func (o *output) labelled(v *vector.Vector, row int) string {
	if !v.Type.IsNested() {
		return o.text(v, row)
	}
	o.cell = o.appendLabelled(o.cell[:0], v, row)
	return string(o.cell)
}

func (o *output) appendLabelled(dst []byte, v *vector.Vector, row int) []byte {
	if !v.Type.IsNested() || v.IsNull(row) {
		return cast.AppendText(dst, o.zone, v, row)
	}
	v, row = v.Locate(row)
	if v.Type.Kind() == types.KindStruct {
		dst = append(dst, '{')
		for i, field := range v.Type.Fields() {
			if i > 0 {
				dst = append(dst, ", "...)
			}
			dst = append(dst, field.Name+": "...)
			dst = o.appendLabelled(dst, v.Children[i], row)
		}
		return append(dst, '}')
	}
	brackets := "[]"
	if v.Type.Kind() == types.KindMap {
		brackets = "{}"
	}
	dst = append(dst, brackets[0])
	from, to := kernel.Range(v, row)
	for at := from; at < to; at++ {
		if at > from {
			dst = append(dst, ", "...)
		}
		dst = o.appendLabelled(dst, v.Children[0], at)
		if v.Type.Kind() == types.KindMap {
			dst = o.appendLabelled(append(dst, " -> "...), v.Children[1], at)
		}
	}
	return append(dst, brackets[1])
}
