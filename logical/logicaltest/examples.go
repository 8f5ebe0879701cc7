package logicaltest

import "github.com/flint/flint/logical"

// Exprs has an example of each type of expression.
var Exprs = []logical.Expr{
	&logical.And{}, &logical.Call{}, &logical.Case{}, &logical.Cast{}, &logical.Coalesce{}, &logical.Compare{},
	&logical.GetField{}, &logical.In{}, &logical.IsNull{}, &logical.Lambda{}, &logical.Literal{}, &logical.Not{},
	&logical.Or{}, &logical.Ref{}, &logical.Subquery{}, &logical.Tentative{},
}
