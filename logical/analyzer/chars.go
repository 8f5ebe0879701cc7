package analyzer

import (
	"context"
	"fmt"
	"slices"

	"github.com/flint/flint/builtin/misc"
	"github.com/flint/flint/catalog"
	"github.com/flint/flint/internal/kernel"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/types"
)

// Fitted returns a value as a column stores it: a CHAR is padded, spaces beyond the length are cut, and anything else
// beyond it is an error. It may read the value several times.
func Fitted(ctx context.Context, value logical.Expr, column string, chars *catalog.Chars, query *Query) (logical.Expr, error) {
	a, _ := newAnalyzer(ctx, query)
	fitted := a.mapStrings(value, chars, func(text logical.Expr, declared *catalog.Chars) logical.Expr {
		limit := logical.Integer(types.Int, int64(declared.Length))
		kept := a.operator("rpad", text, limit)
		if declared.Kind == catalog.Varchar {
			kept = a.operator("substring", text, logical.Integer(types.Int, 1), limit)
		}
		message := fmt.Sprintf("a value for %s is too long for %s", quoted(column), declared.Spell(types.String))
		raise := &logical.Call{Function: misc.RaiseError(), Args: []logical.Expr{logical.Text(message), logical.Text("EXCEED_LIMIT_LENGTH")}}
		isTooLong := a.compare(logical.Greater, a.operator("length", a.operator("rtrim", text)), limit)
		return a.choice("a column", []logical.Expr{isTooLong}, []logical.Expr{raise}, kept)
	})
	return fitted, a.err
}

// mapStrings returns e with what f makes of each string in it that has a length.
func (a *analyzer) mapStrings(e logical.Expr, chars *catalog.Chars, f func(logical.Expr, *catalog.Chars) logical.Expr) logical.Expr {
	switch {
	case chars == nil:
		return e
	case e.Type() == types.String:
		return f(e, chars)
	}
	return a.mapParts(e, func(i int, part logical.Expr) logical.Expr { return a.mapStrings(part, chars.Part(i), f) })
}

// padded fills a string with spaces, and never cuts it.
func (a *analyzer) padded(text logical.Expr, length int) logical.Expr {
	wanted := logical.Integer(types.Int, int64(length))
	return a.operator("rpad", text, a.operator("greatest", a.operator("length", text), wanted))
}

// withChars gives the columns of a scan their lengths. It pads them, since another program may have written the files.
func (a *analyzer) withChars(r *relation, found Relation) *relation {
	project := logical.Keep(r.plan, slices.Clone(r.plan.Output()))
	attributes := slices.Clone(r.attributes)
	changed := false
	for i, chars := range found.Chars {
		read := project.Exprs[i]
		project.Exprs[i] = a.mapStrings(read, chars, func(text logical.Expr, declared *catalog.Chars) logical.Expr {
			if declared.Kind != catalog.Char || found.IsPadded {
				return text
			}
			return a.padded(text, declared.Length)
		})
		if project.Exprs[i] != read {
			project.Columns[i] = a.IDs.Copy(attributes[i].name, attributes[i].column)
			attributes[i].column = project.Columns[i]
			changed = true
		}
		a.IDs.SetChars(project.Columns[i], chars)
	}
	if !changed {
		return r
	}
	return r.with(project, attributes)
}

// charsOf returns the lengths in a whole column. As in Spark, anything that is computed from one has none.
func (a *analyzer) charsOf(e logical.Expr) *catalog.Chars {
	if ref, ok := e.(*logical.Ref); ok {
		return a.IDs.Chars(ref.Column)
	}
	return nil
}

// paddedAlike pads the operands of a comparison to one length, where one is a CHAR column and the other is too, or is
// a constant.
func (a *analyzer) paddedAlike(left, right logical.Expr) (logical.Expr, logical.Expr) {
	leftChars, rightChars := a.charsOf(left), a.charsOf(right)
	switch {
	case leftChars == nil:
		column, constants := a.paddedWithConstants(right, []logical.Expr{left})
		return constants[0], column
	case rightChars == nil:
		column, constants := a.paddedWithConstants(left, []logical.Expr{right})
		return column, constants[0]
	case rightChars.Fits(left.Type()) && leftChars.Fits(right.Type()):
		return a.paddedTo(left, leftChars, rightChars), a.paddedTo(right, rightChars, leftChars)
	}
	return left, right
}

// paddedTo pads each CHAR in e to the length of the one in the same place of another column.
func (a *analyzer) paddedTo(e logical.Expr, own, other *catalog.Chars) logical.Expr {
	switch {
	case own == nil || other == nil:
		return e
	case own.Kind == catalog.Char && other.Kind == catalog.Char && own.Length < other.Length:
		return a.padded(e, other.Length)
	}
	return a.mapParts(e, func(i int, part logical.Expr) logical.Expr { return a.paddedTo(part, own.Part(i), other.Part(i)) })
}

// paddedWithConstants pads a CHAR column and a list of constant strings to one length. It leaves anything else as it is.
func (a *analyzer) paddedWithConstants(column logical.Expr, list []logical.Expr) (logical.Expr, []logical.Expr) {
	chars := a.charsOf(column)
	if chars == nil || chars.Kind != catalog.Char {
		return column, list
	}
	length := chars.Length
	for _, e := range list {
		constant := a.fold(e)
		if e.Type() != types.String || !constant.foldable || constant.err != nil {
			return column, list
		} else if !constant.value.IsNull(0) {
			length = max(length, kernel.CharCount(constant.value.Bytes(0)))
		}
	}
	if length > chars.Length {
		column = a.padded(column, length)
	}
	return column, mapped(list, func(e logical.Expr) logical.Expr { return a.padded(e, length) })
}
