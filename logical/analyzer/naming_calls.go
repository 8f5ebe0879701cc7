package analyzer

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/flint/flint/builtin"
	"github.com/flint/flint/builtin/special"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/logical/unresolved"
	"github.com/flint/flint/types"
)

// upperCased holds the functions whose names Spark writes in capitals.
var upperCased = strings.Fields(`acos acosh asin asinh atan atan2 atanh cbrt ceil cos cosh cot csc degrees e exp expm1 floor
	hypot log log10 log1p log2 pi power radians regexp regexp_like rlike sec signum sin sinh spark_partition_id
	 sqrt tan tanh`)

// callNames holds the templates of the calls that Spark does not write as they were made, by name and number of arguments.
var callNames = map[string]string{
	"if/3": "(IF($, $, $))", "isnull/1": "($ IS NULL)", "isnotnull/1": "($ IS NOT NULL)", "not/1": "(NOT $)",
	"and/2": "($ AND $)", "or/2": "($ OR $)", "like/2": "$ LIKE $", "positive/1": "(+ $)", "extract/2": "extract($ FROM $)",
	"trim/2": "TRIM(BOTH $ FROM $)", "ltrim/2": "TRIM(LEADING $ FROM $)", "rtrim/2": "TRIM(TRAILING $ FROM $)",
	"log/1": "LOG(E(), $)", "ceil/2": "ceil($, $)", "floor/2": "floor($, $)", "div/2": "($ div $)",
	"seeded_uuid/1": "uuid()", "try_to_time/1": "try_to_time(to_time($))", "try_to_time/2": "try_to_time(to_time($, $))",
	"datepart/2": "datepart($ FROM $)", "convert_timezone/2": "convert_timezone(current_timezone(), $, $)",
}

// usualNames holds the aliases that Spark does not keep.
var usualNames = map[string]string{
	"array_agg": "collect_list", "dateadd": "date_add", "curdate": "current_date", "random": "rand",
	"current_database": "current_schema", "user": "current_user",
}

const (
	usualTimeFormat = "yyyy-MM-dd HH:mm:ss"
	identityLambda  = "lambdafunction(namedlambdavariable(), namedlambdavariable())"
)

// shownDefaults holds, for each parameter of a function, what Spark writes where its argument is left out.
var shownDefaults = map[string]string{
	"approx_top_k": ";5;10000", "hll_sketch_agg": ";12", "hll_union_agg": ";false", "hll_union": ";;false",
	"theta_sketch_agg": ";12", "theta_union_agg": ";12", "theta_union": ";;12",
	"substring": ";;2147483647", "substr": ";;2147483647", "round": ";0", "bround": ";0", "split": ";;-1",
	"lpad": ";; ", "rpad": ";; ", "replace": ";;", "overlay": ";;;-1", "mask": ";X;x;n;NULL", "locate": ";;1", "position": ";;1",
	"listagg": ";NULL", "string_agg": ";NULL", "sort_array": ";true", "str_to_map": ";,;:", "months_between": ";;true",
	"percentile": ";;1", "percentile_approx": ";;10000", "approx_percentile": ";;10000", "sentences": ";;",
	"regexp_extract": ";;1", "regexp_extract_all": ";;1", "regexp_replace": ";;;1", "regexp_instr": ";;0",
	"make_interval": "0;0;0;0;0;0;0.000000", "try_make_interval": "0;0;0;0;0;0;0.000000", "make_dt_interval": "0;0;0;0.000000",
	"make_ym_interval": "0;0", "unix_timestamp": "current_timestamp();" + usualTimeFormat,
	"to_unix_timestamp": ";" + usualTimeFormat, "from_unixtime": ";" + usualTimeFormat,
	"aggregate": ";;;" + identityLambda, "reduce": ";;;" + identityLambda, "current_time": "6",
}

// shownArguments holds the functions of which Spark writes only the first few arguments.
var shownArguments = map[string]int{
	"first": 1, "last": 1, "first_value": 1, "last_value": 1, "any_value": 1, "mode": 1, "approx_count_distinct": 1,
	"from_json": 1, "to_json": 1, "from_csv": 1, "to_csv": 1, "schema_of_json": 1, "schema_of_csv": 1,
	"try_make_timestamp": 6, "shuffle": 1, "variant_get": 2, "try_variant_get": 2, "from_xml": 1, "to_xml": 1, "schema_of_xml": 1,
}

func (w *namer) call(n *unresolved.Call) {
	name := strings.ToLower(n.Name)
	f := builtin.Lookup(name)
	if f != nil && len(n.Args) == 1 {
		if _, ok := special.CastTarget(f); ok {
			w.expr(n.Args[0])
			return
		}
	}
	if template, ok := callNames[name+"/"+strconv.Itoa(len(n.Args))]; ok {
		w.write(template, n.Args...)
	} else if name == "assert_true" && len(n.Args) == 1 {
		w.write("assert_true($, '$' is not true!)", n.Args[0], n.Args[0])
	} else if name == "mode" && len(n.Args) == 2 && isTrue(n.Args[1]) {
		w.write("mode() WITHIN GROUP (ORDER BY $ DESC)", n.Args[0])
	} else {
		w.plainCall(cmp.Or(usualNames[name], name), n)
	}
	if isShort := f != nil && f.Name != "listagg" && len(n.WithinGroup) == 1; isShort {
		w.write(" WITHIN GROUP (ORDER BY $"+when(n.WithinGroup[0].Descending != (f.Name == "mode"), " DESC")+")", n.WithinGroup[0].Expr)
	} else if n.WithinGroup != nil {
		w.sortKeys(" WITHIN GROUP (ORDER BY ", n.WithinGroup)
		w.write(")")
	}
	if n.Filter != nil {
		w.write(" FILTER (WHERE $)", n.Filter)
	}
}

func isTrue(e unresolved.Expr) bool {
	literal, ok := e.(*unresolved.Literal)
	return ok && logical.IsBool(&logical.Literal{Value: literal.Value}, true)
}

// inDeclaredOrder returns the arguments of a valid call of a built-in function as if none were given by name.
func inDeclaredOrder(function string, written []unresolved.Expr) []unresolved.Expr {
	firstNamed := slices.IndexFunc(written, is[*unresolved.NamedArg])
	params := namedParameters[function]
	if firstNamed < 0 || firstNamed > len(params) || params == nil {
		return written
	}
	args := slices.Clone(written[:firstNamed])
	for _, p := range params[firstNamed:] {
		arg := p.Default
		for _, e := range written {
			if named, isNamed := e.(*unresolved.NamedArg); isNamed && strings.EqualFold(named.Name, p.Name) {
				arg = named
			}
		}
		if arg == nil {
			return written
		}
		args = append(args, arg)
	}
	return args
}

func (w *namer) plainCall(name string, n *unresolved.Call) {
	args := inDeclaredOrder(name, n.Args)
	if shown, ok := shownArguments[name]; ok {
		args = args[:min(shown, len(args))]
	}
	if defaults := strings.Split(shownDefaults[name], ";"); shownDefaults[name] != "" && len(args) < len(defaults) {
		args = slices.Concat(args, mapped(defaults[len(args):], func(text string) unresolved.Expr { return unresolved.Column(text) }))
	}
	if slices.Contains(upperCased, name) {
		name = strings.ToUpper(name)
	} else if name == "string_agg" && n.WithinGroup != nil {
		name = "listagg"
	}
	w.list(name+"("+when(n.Distinct, "DISTINCT "), args, ")")
}

func (w *namer) sortKeys(before string, keys []unresolved.SortKey) {
	for _, key := range keys {
		w.write(before+"$ "+cmp.Or(when(key.Descending, "DESC"), "ASC")+" NULLS "+cmp.Or(when(key.NullsFirst, "FIRST"), "LAST"), key.Expr)
		before = ", "
	}
}

func (a *analyzer) windowText(n *unresolved.Call, spec *unresolved.Window, call logical.WindowCall) string {
	w := namer{analyzer: a}
	frame := cmp.Or(spec.Frame, impliedFrame(call))
	switch f := call.Function; {
	case slices.Contains([]string{"rank", "dense_rank", "percent_rank"}, f.Name):
		w.write(strings.ToUpper(f.Name) + "()")
	case isShift(f):
		defaults := []unresolved.Expr{nil, unresolved.Integer(types.Int, 1), unresolved.Null()}
		w.list(f.Name+"(", slices.Concat(n.Args, defaults[len(n.Args):]), ")")
		rows := call.Args[1].(*logical.Literal).Value.Integer(0)
		if f.Name == "lag" {
			rows = -rows
		}
		bound := unresolved.Bound{Kind: unresolved.Following, Offset: unresolved.Integer(types.BigInt, rows)}
		frame = &unresolved.Frame{Start: bound, End: bound}
	default:
		w.call(n)
		w.write(when(call.IgnoreNulls, " ignore nulls"))
	}
	if w.write(" OVER ("); len(spec.PartitionBy) > 0 {
		w.list("PARTITION BY ", spec.PartitionBy, " ")
	}
	w.sortKeys("ORDER BY ", spec.OrderBy)
	w.write(when(len(spec.OrderBy) > 0, " ") + cmp.Or(when(frame.Range, "RANGE"), "ROWS"))
	w.bound(" BETWEEN ", frame.Start, call.Frame.Start)
	w.bound(" AND ", frame.End, call.Frame.End)
	return w.out.String() + ")"
}

func impliedFrame(call logical.WindowCall) *unresolved.Frame {
	if call.Frame.End.Kind == logical.Unbounded {
		return &unresolved.Frame{End: unresolved.Bound{Kind: unresolved.UnboundedFollowing}}
	}
	return &unresolved.Frame{Range: call.Frame.Range, End: unresolved.Bound{Kind: unresolved.CurrentRow}}
}

func (w *namer) bound(before string, b unresolved.Bound, resolved logical.Bound) {
	templates := [...]string{"UNBOUNDED PRECEDING", "$ PRECEDING", "CURRENT ROW", "$ FOLLOWING", "UNBOUNDED FOLLOWING"}
	literal, isLiteral := b.Offset.(*unresolved.Literal)
	if key := resolved.Value; isLiteral && key != nil && key.Type().IsNumeric() && key.Type().Kind() != types.KindInt && key.Type() != literal.Value.Type {
		templates[unresolved.Preceding] = "(- $) FOLLOWING" // where it has cast the offset, Spark shows its sign
	}
	if b.Offset == nil {
		w.write(before + templates[b.Kind])
	} else {
		w.write(before+templates[b.Kind], b.Offset)
	}
}
