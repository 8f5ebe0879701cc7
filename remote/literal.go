package remote

import (
	"unicode/utf8"

	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/internal/wire"
	"github.com/flint/flint/types"
)

func (t *translator) constant(v *vector.Vector) *wire.Expr {
	if v.Type == types.String && !v.IsNull(0) && !utf8.Valid(v.Bytes(0)) {
		// A message's strings must be UTF-8.
		return &wire.Expr{Cast: &wire.Cast{Input: &wire.Expr{Literal: &wire.Literal{Binary: v.Bytes(0)}}, Type: wire.ExportType(v.Type)}}
	}
	return &wire.Expr{Literal: t.literal(v, 0)}
}

func (t *translator) literal(v *vector.Vector, row int) *wire.Literal {
	return wire.ExportLiteral(v, row, t.refuse)
}

func digitsOf(v *vector.Vector, row int) string {
	return types.NewBigDecimal(v.Unscaled(row).Hi, v.Unscaled(row).Lo, v.Type.Scale()).String()
}
