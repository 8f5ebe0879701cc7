package mysql

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/pingcap/tidb/pkg/parser/ast"
	wire "github.com/pingcap/tidb/pkg/parser/mysql"

	"github.com/flint/flint/logical/unresolved"
	"github.com/flint/flint/types"
)

type args = []unresolved.Expr

// rewrite says how a function of MySQL's is written with Spark's.
type rewrite struct {
	least, most int
	build       func(t *translator, a args) unresolved.Expr
}

const many = math.MaxInt

// renamed holds the functions that differ from Spark's only in name. Those that do not differ at all are not listed.
var renamed = map[string]string{
	"length": "octet_length", "from_base64": "unbase64", "std": "stddev_pop", "stddev": "stddev_pop",
	"variance": "var_pop", "database": "current_database", "schema": "current_database", "mod": "try_mod",
	"power": "pow",
}

// refused holds the names that Spark has with another meaning, or that need a type which Flint lacks.
var refused = strings.Fields("time timediff to_char decode encode weight_string")

func plain(least, most int, build func(a args) unresolved.Expr) rewrite {
	return rewrite{least, most, func(_ *translator, a args) unresolved.Expr { return build(a) }}
}

// repeating is plain for a rewrite that reads its arguments more than once.
func repeating(least, most int, build func(a args) unresolved.Expr) rewrite {
	return plain(least, most, func(a args) unresolved.Expr { return with(a, build) })
}

// orNull gives NULL where a function of reals gives NaN.
func orNull(name string) rewrite {
	return plain(1, 1, func(a args) unresolved.Expr { return call("nanvl", call(name, number(a[0])), unresolved.Null()) })
}

func extreme(name string) rewrite {
	return repeating(2, many, func(a args) unresolved.Expr {
		anyNull := or(mapped(a, func(e unresolved.Expr) unresolved.Expr { return &unresolved.IsNull{Input: e} })...)
		return call("if", anyNull, unresolved.Null(), call(name, a...))
	})
}

// converting is Spark's function, with its first argument converted.
func converting(name string, count int, convert func(unresolved.Expr) unresolved.Expr) rewrite {
	return plain(count, count, func(a args) unresolved.Expr { return call(name, append(args{convert(a[0])}, a[1:]...)...) })
}

var rewrites = map[string]rewrite{
	"if":     plain(3, 3, func(a args) unresolved.Expr { return call("if", append(args{truth(a[0])}, alike(a[1:])...)...) }),
	"ifnull": plain(2, 2, coalesce), "coalesce": plain(1, many, coalesce),
	"convert": plain(2, 2, func(a args) unresolved.Expr { return cast(a[0], types.String) }),
	"char_func": plain(2, many, func(a args) unresolved.Expr {
		// The last argument is the character set.
		return call("concat", mapped(a[:len(a)-1], func(e unresolved.Expr) unresolved.Expr {
			return call("coalesce", cast(call("unhex", call("hex", whole(e))), types.String), unresolved.Text(""))
		})...)
	}),
	"isnull":   plain(1, 1, func(a args) unresolved.Expr { return cast(&unresolved.IsNull{Input: a[0]}, types.Int) }),
	"greatest": extreme("greatest"), "least": extreme("least"),
	"sqrt": orNull("sqrt"), "asin": orNull("asin"), "acos": orNull("acos"),
	"sign": plain(1, 1, func(a args) unresolved.Expr { return cast(call("sign", number(a[0])), types.Int) }),
	"atan": plain(1, 2, func(a args) unresolved.Expr { return call([]string{"atan", "atan2"}[len(a)-1], a...) }),
	"truncate": repeating(2, 2, func(a args) unresolved.Expr {
		return call("if", binary("<", a[0], integer(0)), call("ceil", a...), call("floor", a...))
	}),
	"format": plain(2, 2, func(a args) unresolved.Expr { return call("format_number", call("round", a...), a[1]) }),
	"strcmp": repeating(2, 2, func(a args) unresolved.Expr {
		x, y := cast(a[0], types.String), cast(a[1], types.String)
		return binary("-", cast(binary(">", x, y), types.Int), cast(binary("<", x, y), types.Int))
	}),
	"elt": repeating(2, many, func(a args) unresolved.Expr {
		return call("get", call("array", texts(a[1:])...), binary("-", cast(a[0], types.Int), integer(1)))
	}),
	"field": plain(2, many, func(a args) unresolved.Expr {
		choice := &unresolved.Case{Input: a[0], Conditions: a[1:], Else: integer(0)}
		for i := range choice.Conditions {
			choice.Results = append(choice.Results, integer(int64(i+1)))
		}
		return choice
	}),
	"concat": plain(1, many, func(a args) unresolved.Expr { return call("concat", texts(a)...) }),
	"to_base64": plain(1, 1, func(a args) unresolved.Expr {
		return call("replace", call("base64", bytesOf(a[0])), unresolved.Text("\r"))
	}),
	"substring": plain(2, 3, substring), "substr": plain(2, 3, substring), "mid": plain(3, 3, substring),
	"insert_func": repeating(4, 4, func(a args) unresolved.Expr {
		outside := not(true, &unresolved.Between{Input: a[1], Low: integer(1), High: call("char_length", a[0])})
		length := call("if", binary("<", a[2], integer(0)), call("char_length", a[0]), a[2])
		return call("if", outside, a[0], call("overlay", a[0], a[3], a[1], length))
	}),
	"trim": {1, 3, trim},
	"lpad": padding("lpad"), "rpad": padding("rpad"), "locate": repeating(2, 3, locate), "position": repeating(2, 2, locate),
	"ascii": plain(1, 1, func(a args) unresolved.Expr {
		first := call("hex", call("substring", bytesOf(a[0]), integer(1), integer(1)))
		return cast(call("conv", call("concat", unresolved.Text("0"), first), integer(16), integer(10)), types.Int)
	}),
	"oct": plain(1, 1, func(a args) unresolved.Expr { return call("conv", cast(a[0], types.String), integer(10), integer(8)) }),
	"md5": converting("md5", 1, bytesOf), "sha": converting("sha1", 1, bytesOf), "sha1": converting("sha1", 1, bytesOf),
	"sha2": converting("sha2", 2, bytesOf), "crc32": converting("crc32", 1, bytesOf), "abs": converting("abs", 1, number),
	"regexp_like": matching("rlike", 2), "regexp_substr": matching("regexp_substr", 2),
	"regexp_instr": matching("regexp_instr", 2), "regexp_replace": matching("regexp_replace", 3),
	"json_extract": {0, many, func(t *translator, _ args) unresolved.Expr {
		return t.refuse("JSON values; ->> and JSON_UNQUOTE(JSON_EXTRACT(...)) give text")
	}},
}

func coalesce(a args) unresolved.Expr { return call("coalesce", alike(a)...) }

func (t *translator) function(n *ast.FuncCallExpr) unresolved.Expr {
	name := strings.TrimPrefix(n.FnName.L, "'tidb`.(")
	if name == "json_unquote" && len(n.Args) == 1 {
		if inner, ok := n.Args[0].(*ast.FuncCallExpr); ok && inner.FnName.L == "json_extract" && len(inner.Args) == 2 {
			return call("get_json_object", t.values(inner.Args)...)
		}
	}
	a := t.values(n.Args)
	r, ok := rewrites[name]
	if !ok {
		r, ok = timeRewrites[name]
	}
	switch {
	case n.Schema.O != "":
		return unresolved.Apply(n.Schema.O+"."+n.FnName.O, a...)
	case slices.Contains(refused, name):
		return t.refuse("the function %s", strings.ToUpper(name))
	case !ok:
		return unresolved.Apply(cmp.Or(renamed[name], name), a...)
	case len(a) < r.least || len(a) > r.most:
		return t.fail(types.ErrorClass("WRONG_NUM_ARGS.WITHOUT_SUGGESTION").Errorf("%s does not take %d arguments", name, len(a)))
	}
	return r.build(t, a)
}

// aggregate translates an aggregate or a window function.
func (t *translator) aggregate(name string, written []ast.ExprNode, distinct bool, order []unresolved.SortKey) *unresolved.Call {
	name = strings.ToLower(name)
	f := &unresolved.Call{Name: cmp.Or(renamed[name], name), Args: t.values(written), Distinct: distinct}
	switch name {
	case "sum", "avg":
		f.Args = mapped(f.Args, number)
	case "group_concat":
		// TiDB gives the separator as the last argument.
		last := len(f.Args) - 1
		value := f.Args[0]
		if last > 1 {
			value = call("concat", texts(f.Args[:last])...)
		}
		for i, key := range order {
			if ordinal, ok := key.Expr.(*unresolved.Ordinal); ok && ordinal.Position >= 1 && ordinal.Position <= last {
				order[i].Expr = f.Args[ordinal.Position-1]
			}
		}
		f.Name, f.Args, f.WithinGroup = "listagg", args{value, f.Args[last]}, order
	}
	return f
}

func (t *translator) cast(n *ast.FuncCastExpr) unresolved.Expr {
	e, length := t.value(n.Expr), n.Tp.GetFlen()
	switch n.Tp.GetType() {
	case wire.TypeLonglong:
		return whole(e)
	case wire.TypeDouble:
		return tryCast(number(e), types.Double)
	case wire.TypeFloat:
		return tryCast(number(e), types.Float)
	case wire.TypeDate:
		return tryCast(e, types.Date)
	case wire.TypeDatetime:
		return tryCast(e, types.Timestamp)
	case wire.TypeNewDecimal:
		if scale := max(n.Tp.GetDecimal(), 0); length >= max(scale, 1) && length <= types.MaxPrecision {
			return tryCast(e, types.Decimal(length, scale))
		}
	case wire.TypeVarString, wire.TypeString:
		if e = cast(e, types.String); n.Tp.GetCharset() == "binary" && length < 0 {
			return cast(e, types.Binary)
		} else if length < 0 {
			return e
		} else if n.Tp.GetCharset() != "binary" {
			return call("left", e, integer(int64(min(length, math.MaxInt32))))
		}
	}
	return t.refuse("a cast to %s", n.Tp)
}
