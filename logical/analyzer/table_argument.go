package analyzer

import (
	"slices"
	"strconv"

	"github.com/flint/flint/builtin"
	"github.com/flint/flint/internal/kernel"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/logical/unresolved"
	"github.com/flint/flint/rdd/core"
	"github.com/flint/flint/types"
)

func needsPreparing(f *builtin.Function) bool {
	return f != nil && f.Foreign != nil && f.Foreign.Prepare != nil
}

// prepared returns the generator for some arguments, on which the columns of one in another language may depend.
func (a *analyzer) prepared(f *builtin.Function, args []logical.Expr) *builtin.Function {
	if !needsPreparing(f) || a.err != nil {
		return f
	}
	call, err := f.Foreign.Prepare(&builtin.Call{Env: a.Env, Function: f, Args: mapped(args, a.describe)}, -1)
	if !a.ok(err) {
		return f
	}
	return call.Generator
}

// callOnTable returns nil unless a table function in another language is given a table.
func (a *analyzer) callOnTable(n *unresolved.Call, s *scope) *relation {
	f := n.Function
	if user := a.userFunction(n.Name, s.surroundings); f == nil && user != nil {
		f = user.Go
	}
	if !needsPreparing(f) {
		return nil
	}
	f, args := byPosition(f, n.Args)
	at := slices.IndexFunc(args, is[*unresolved.TableArgument])
	if at < 0 {
		return nil
	}
	if slices.ContainsFunc(args[at+1:], is[*unresolved.TableArgument]) {
		return a.failPlan("TABLE_VALUED_FUNCTION_TOO_MANY_TABLE_ARGUMENTS", "%s can be given only one table", n.Name)
	}
	described := make([]builtin.Arg, len(args))
	for i, arg := range args {
		if i != at {
			described[i] = a.describe(a.expr(arg, s))
		}
	}
	table := args[at].(*unresolved.TableArgument)
	build := func(input unresolved.Plan, columns types.Schema) unresolved.Plan {
		described[at].Type = types.Struct(columns...)
		call, err := f.Foreign.Prepare(&builtin.Call{Env: a.Env, Function: f, Args: described}, at)
		if err != nil {
			return &unresolved.Invalid{Err: err}
		}
		layout := a.layoutOf(table, call.Layout)
		items := slices.Concat(args, layout.PartitionBy)
		items[at] = a.rowOf(call.Layout)
		for i, item := range items {
			items[i] = unresolved.Named(item, "_"+strconv.Itoa(i))
		}
		rows := &unresolved.Select{Items: items, From: laidOut(input, layout)}
		return &unresolved.Transform{Name: n.Name, Bind: bindTableCall(call, layout.SinglePartition), IsForeign: true, Input: rows}
	}
	return a.plan(&unresolved.Deferred{Input: table.Plan, Build: build}, s.surroundings)
}

// layoutOf returns the layout that the call or the function asks for. Only one of them may.
func (a *analyzer) layoutOf(table *unresolved.TableArgument, wanted builtin.TableLayout) *unresolved.TableArgument {
	if !wanted.SinglePartition && len(wanted.PartitionBy)+len(wanted.OrderBy) == 0 {
		return table
	}
	if table.SinglePartition || len(table.PartitionBy) > 0 {
		a.fail("TABLE_VALUED_FUNCTION_REQUIRED_METADATA_INCOMPATIBLE_WITH_CALL", "the function partitions its table, so the call cannot")
	} else if wanted.SinglePartition == (len(wanted.PartitionBy) > 0) {
		a.fail("TABLE_VALUED_FUNCTION_REQUIRED_METADATA_INVALID", "the function must ask either for a single partition or for keys")
	}
	layout := &unresolved.TableArgument{SinglePartition: wanted.SinglePartition, PartitionBy: mapped(wanted.PartitionBy, a.parsed)}
	for _, key := range wanted.OrderBy {
		layout.OrderBy = append(layout.OrderBy, unresolved.SortKey{Expr: a.parsed(key.SQL), Descending: key.Descending, NullsFirst: key.NullsFirst})
	}
	return layout
}

func (a *analyzer) parsed(text string) unresolved.Expr {
	e, err := a.ParseExpr(text)
	if err != nil {
		return &unresolved.Invalid{Err: err}
	}
	return e
}

// rowOf returns the struct that a function sees of each row.
func (a *analyzer) rowOf(wanted builtin.TableLayout) unresolved.Expr {
	row := &unresolved.Row{Keyword: true}
	for _, column := range wanted.Select {
		item := a.parsed(column.SQL)
		if column.Alias != "" {
			item = unresolved.Named(item, column.Alias)
		}
		row.Items = append(row.Items, item)
	}
	if row.Items == nil {
		row.Items = []unresolved.Expr{&unresolved.Star{}}
	}
	return row
}

// laidOut brings the rows with equal keys together, in their order.
func laidOut(input unresolved.Plan, layout *unresolved.TableArgument) unresolved.Plan {
	if layout.SinglePartition {
		input = &unresolved.Hint{Name: "repartition", Args: []unresolved.Expr{unresolved.Integer(types.Int, 1)}, Input: input}
	} else if len(layout.PartitionBy) > 0 {
		input = &unresolved.Distribute{Keys: layout.PartitionBy, Input: input}
	}
	keys := mapped(layout.PartitionBy, func(key unresolved.Expr) unresolved.SortKey { return unresolved.SortKey{Expr: key, NullsFirst: true} })
	keys = append(keys, layout.OrderBy...)
	if len(keys) == 0 {
		return input
	}
	return &unresolved.Sort{Local: true, Keys: keys, Input: input}
}

func bindTableCall(call *builtin.TableCall, isWhole bool) logical.BindTransform {
	return func(input types.Schema, _ *kernel.Env) (logical.TransformFunc, types.Schema, error) {
		run := call.Map(input, isWhole)
		return func(task *core.Task, batches logical.Batches) logical.Batches { return run(task.Context, batches) }, call.Columns, nil
	}
}
