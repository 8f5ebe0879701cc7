package analyzer

import (
	"cmp"
	"strings"

	"github.com/flint/flint/builtin"
	"github.com/flint/flint/builtin/special"
	"github.com/flint/flint/internal/collation"
	"github.com/flint/flint/internal/conf"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/types"
)

// special resolves a function that has no kernel, because other nodes say what it means.
func (a *analyzer) special(f *builtin.Function, args []logical.Expr, s *scope) logical.Expr {
	if !special.Takes(f, len(args)) {
		return a.fail(errArgumentCount, "%s does not take %d arguments; it is called as %s", f.Name, len(args), f.Sig)
	}
	if to, ok := special.CastTarget(f); ok {
		return a.explicitCast(args[0], to, false)
	}
	if op, ok := comparisons[f.Name]; ok {
		return a.compare(op, args[0], args[1])
	}
	zero := logical.Integer(types.Int, 0)
	switch f.Name {
	case "coalesce", "ifnull":
		return a.coalesce(args...)
	case "zeroifnull":
		return a.coalesce(args[0], zero)
	case "nullif":
		return a.nullIf(args[0], args[1])
	case "nullifzero":
		return a.nullIf(args[0], zero)
	case "if":
		return a.choice(f.Name, args[:1], args[1:2], args[2])
	case "nvl2":
		return a.choice(f.Name, []logical.Expr{&logical.IsNull{Input: args[0], Negated: true}}, args[1:2], args[2])
	case "isnull", "isnotnull":
		return &logical.IsNull{Input: args[0], Negated: f.Name == "isnotnull"}
	case "equal_null":
		return a.compare(logical.NullSafeEqual, args[0], args[1])
	case "not":
		return &logical.Not{Input: a.boolean(args[0], "NOT")}
	case "and":
		return logical.AllOf(a.booleans(args, "AND")...)
	case "or":
		return logical.AnyOf(a.booleans(args, "OR")...)
	case "in":
		return a.in(args[0], args[1:])
	case "between":
		return a.between(args[0], args[1], args[2])
	case "when":
		conditions, results, otherwise := pairs(args)
		return a.choice("CASE", conditions, results, otherwise)
	case "collate":
		return a.collate(args[0], args[1])
	case "collation":
		return logical.Text(collation.FullName(a.mustBeString(args[0], f.Name).Type()))
	case "typeof":
		return logical.Text(args[0].Type().String())
	case "grouping", "grouping_id":
		return a.groupingCall(f.Name == "grouping_id", args, s)
	case "input_file_name":
		return a.inputFileName(s)
	case "window", "session_window":
		return a.fail(types.UnsupportedFeature, "%s must be a key of GROUP BY or an item of the select list", f.Name)
	case "current_database":
		if a.Namespace != nil {
			return logical.Text(strings.Join(a.Namespace[1:], "."))
		}
		return logical.Text(cmp.Or(a.Database, "default"))
	case "current_catalog":
		if a.Namespace != nil {
			return logical.Text(a.Namespace[0])
		}
		return logical.Text(conf.SessionCatalog)
	case "current_user":
		return logical.Text(a.User)
	}
	return a.fail(types.UnsupportedFeature, "%s is written as %s", f.Name, f.Sig)
}

func (a *analyzer) nullIf(value, other logical.Expr) logical.Expr {
	return a.once(value, func(value logical.Expr) logical.Expr {
		return a.choice("nullif", []logical.Expr{a.compareUnpadded(logical.Equal, value, other)}, []logical.Expr{placeholder}, value)
	})
}

// decode is decode(x, key, result, ...[, otherwise]).
func (a *analyzer) decode(args []logical.Expr) logical.Expr {
	keys, results, otherwise := pairs(args[1:])
	if len(args)%2 == 1 {
		otherwise = logical.Null(types.String)
	}
	return a.matching("decode", logical.NullSafeEqual, args[0], keys, results, otherwise)
}

// pairs deals out a list in twos. What is left over is NULL if the list is even.
func pairs(list []logical.Expr) (first, second []logical.Expr, rest logical.Expr) {
	for ; len(list) > 1; list = list[2:] {
		first, second = append(first, list[0]), append(second, list[1])
	}
	if len(list) == 0 {
		return first, second, placeholder
	}
	return first, second, list[0]
}
