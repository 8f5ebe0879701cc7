package analyzer

import (
	"github.com/flint/flint/builtin"
	"github.com/flint/flint/internal/coerce"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/logical/unresolved"
	"github.com/flint/flint/types"
)

const errFrame = errMismatch + ".SPECIFIED_WINDOW_FRAME"

// frame resolves the frame of a call, or gives it the default. It may widen the type of the window's sort key.
func (a *analyzer) frame(f *builtin.Function, spec *unresolved.Window, w *logical.Window, s *scope) logical.Frame {
	implied := logical.Frame{End: logical.Bound{Kind: logical.CurrentRow}}
	fixed := f.Kind == builtin.WindowOnly && f.Name != "nth_value"
	implied.Range = !fixed || f.Name == "cume_dist"
	if len(w.OrderBy) == 0 {
		implied = logical.Frame{}
	}
	written := spec.Frame
	if written == nil {
		return implied
	}
	start, end := written.Start.Kind, written.End.Kind
	if start == unresolved.UnboundedFollowing || end == unresolved.UnboundedPreceding {
		a.fail(errFrame+"_INVALID_BOUND", "a frame cannot start at the last row's end, or end before the first row")
	}
	frame := logical.Frame{Range: written.Range}
	if written.Range && len(w.OrderBy) == 0 {
		if start == unresolved.UnboundedPreceding && end == unresolved.UnboundedFollowing {
			return implied
		}
		a.fail(errMismatch+".RANGE_FRAME_WITHOUT_ORDER", "a RANGE frame needs an ORDER BY")
		return frame
	}
	if written.Range && (written.Start.Offset != nil || written.End.Offset != nil) {
		if len(w.OrderBy) > 1 {
			a.fail(errMismatch+".RANGE_FRAME_MULTI_ORDER", "a RANGE frame with an offset takes one sort key")
		}
		// One more digit leaves room for the key plus an offset.
		if t := w.OrderBy[0].Expr.Type(); t.Kind() == types.KindDecimal && t.Precision() < types.MaxPrecision {
			w.OrderBy[0].Expr = a.cast(w.OrderBy[0].Expr, types.Decimal(t.Precision()+1, t.Scale()))
		}
	}
	var from, to *vector.Vector
	frame.Start, from = a.bound(written.Start, written.Range, w, s)
	frame.End, to = a.bound(written.End, written.Range, w, s)
	switch {
	case a.err != nil || from == nil || to == nil:
	case from.Type.Kind() != to.Type.Kind():
		a.fail(errFrame+"_DIFF_TYPES", "the bounds of a frame have the types %s and %s", from.Type, to.Type)
	case from.Type != types.CalendarInterval && vector.Compare(from, 0, to, 0) > 0:
		a.fail(errFrame+"_WRONG_COMPARISON", "a frame starts after its end")
	}
	if fixed && (frame != implied || isShift(f)) {
		a.fail("WINDOW_FUNCTION_AND_FRAME_MISMATCH", "%s has a frame of its own, and takes no other", f.Name)
	}
	return frame
}

// bound resolves one end of a frame. It returns its offset too, if it has one, which is negative for PRECEDING.
func (a *analyzer) bound(written unresolved.Bound, isRange bool, w *logical.Window, s *scope) (logical.Bound, *vector.Vector) {
	if written.Kind == unresolved.CurrentRow {
		return logical.Bound{Kind: logical.CurrentRow}, nil
	} else if written.Offset == nil {
		return logical.Bound{}, nil
	}
	offset := a.expr(written.Offset, s)
	t := offset.Type()
	if isRange {
		t = a.offsetType(w.OrderBy[0].Expr.Type(), t)
	} else if f := a.fold(offset); t.IsInteger() && (f.value == nil || f.value.Integer(0) == int64(int32(f.value.Integer(0)))) {
		t = types.Int
	} else {
		a.fail(errFrame+"_UNACCEPTED_TYPE", "a ROWS frame counts rows, and cannot take a %s", t)
	}
	offset = a.cast(offset, t)
	if written.Kind == unresolved.Preceding {
		offset = a.operator("negative", offset)
	}
	value := a.mustFold(offset, errFrame+"_WITHOUT_FOLDABLE", "the offset of a frame")
	if value.IsNull(0) {
		a.fail(errFrame+"_UNACCEPTED_TYPE", "the offset of a frame cannot be NULL")
		return logical.Bound{}, nil
	}
	if !isRange {
		return logical.Bound{Kind: logical.Offset, Rows: value.Integer(0)}, value
	}
	key, op := w.OrderBy[0], "+"
	if key.Descending {
		op = "-"
	}
	edge := a.operator(op, key.Expr, &logical.Literal{Value: value})
	if key.Expr.Type() == types.Date && edge.Type() != types.Date {
		a.fail(errMismatch+".RANGE_FRAME_INVALID_TYPE", "a frame over dates cannot take an offset of the type %s", t)
	}
	return logical.Bound{Kind: logical.Offset, Value: a.cast(edge, key.Expr.Type())}, value
}

// offsetType returns the type in which an offset is added to a sort key.
func (a *analyzer) offsetType(key, offset types.Type) types.Type {
	isInterval := coerce.IsInterval(offset) || offset == types.CalendarInterval
	switch {
	case key.IsNumeric() && (offset.IsNumeric() || offset == types.String), coerce.IsInterval(key) && key.Kind() == offset.Kind():
		return key
	case key == types.Date && offset.IsInteger():
		return types.Int
	case coerce.IsDatetime(key) && isInterval:
		return offset
	case !offset.IsNumeric() && !isInterval, !key.IsNumeric() && !coerce.IsDatetime(key) && !coerce.IsInterval(key):
		a.fail(errFrame+"_UNACCEPTED_TYPE", "a frame over %s cannot take an offset of the type %s", key, offset)
	}
	a.fail(errMismatch+".RANGE_FRAME_INVALID_TYPE", "a frame over %s cannot take an offset of the type %s", key, offset)
	return offset
}
