package collate

import (
	"slices"
	"strings"

	"github.com/flint/flint/builtin"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/types"
)

// Key returns a plain value that compares as e does under its collations: e itself, if it has none.
func Key(e logical.Expr) logical.Expr {
	t := e.Type()
	if !t.HasCollation() {
		return e
	}
	names := logical.Text(strings.Join(appendCollations(nil, t), ","))
	return &logical.Call{Function: builtin.Lookup("collation_key"), Args: []logical.Expr{e, names},
		Result: t.WithoutCollations()}
}

func appendCollations(names []string, t types.Type) []string {
	if t.Kind() == types.KindString {
		return append(names, t.Collation())
	}
	for _, field := range t.Fields() {
		names = appendCollations(names, field.Type)
	}
	return names
}

func keys(list []logical.Expr) []logical.Expr {
	keyed := slices.Clone(list)
	for i, e := range list {
		keyed[i] = Key(e)
	}
	return keyed
}

// IsCollated reports whether the type of e has a collation.
func IsCollated(e logical.Expr) bool { return e.Type().HasCollation() }

// LowerExpr is Lower for an expression that has no subquery.
func LowerExpr(e logical.Expr) logical.Expr {
	if !logical.Contains(e, IsCollated) {
		return e
	}
	return plainExpr(logical.TransformExpr(e, comparingKeys))
}

// comparingKeys rewrites one node.
func comparingKeys(e logical.Expr) logical.Expr {
	switch n := e.(type) {
	case *logical.Compare:
		if IsCollated(n.Left) {
			return &logical.Compare{Op: n.Op, Left: Key(n.Left), Right: Key(n.Right)}
		}
	case *logical.In:
		if IsCollated(n.Value) {
			return &logical.In{Value: Key(n.Value), List: keys(n.List)}
		}
	}
	return e
}

// plainExpr takes the collations from all types in an expression, but for those in the plans of its subqueries.
func plainExpr(e logical.Expr) logical.Expr {
	return logical.TransformExpr(e, func(e logical.Expr) logical.Expr {
		switch n := e.(type) {
		case *logical.Ref:
			return plainColumn(n.Column).Ref()
		case *logical.Literal:
			return &logical.Literal{Value: plainVector(n.Value)}
		case *logical.Call:
			return &logical.Call{Function: n.Function, Args: n.Args, Result: n.Result.WithoutCollations()}
		case *logical.Cast:
			plain := *n
			plain.To = n.To.WithoutCollations()
			if plain.To.Equal(n.Input.Type()) {
				return n.Input
			}
			return &plain
		case *logical.Lambda:
			params := slices.Clone(n.Params)
			for i, param := range params {
				params[i] = plainColumn(param)
			}
			return &logical.Lambda{Params: params, Body: n.Body}
		}
		return e
	})
}

func plainColumn(c logical.Column) logical.Column {
	c.Type = c.Type.WithoutCollations()
	return c
}

// plainVector shares the values of a flat or constant vector.
func plainVector(v *vector.Vector) *vector.Vector {
	if !v.Type.HasCollation() {
		return v
	}
	plain := vector.New(v.Type.WithoutCollations())
	plain.Reference(v)
	plain.Children = slices.Clone(v.Children)
	for i, child := range v.Children {
		plain.Children[i] = plainVector(child)
	}
	return plain
}
