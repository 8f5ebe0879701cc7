package collate

import (
	"slices"

	"github.com/flint/flint/builtin"
	"github.com/flint/flint/logical"
)

// aggregate groups by keys, and gives the first of a group's values for each collated one.
func (l lowering) aggregate(n *logical.Aggregate) logical.Plan {
	output := n.Columns
	n = l.withOwnColumns(n)
	lowered := &logical.Aggregate{Keys: keys(n.Keys), Columns: slices.Clone(output), Input: n.Input}
	for _, call := range n.Calls {
		if needsOneSpelling(call) {
			call.Args = l.withOneSpelling(call, lowered)
		}
		lowered.Calls = append(lowered.Calls, aggregatingKeys(call))
	}
	for i, key := range n.Keys {
		if IsCollated(key) {
			lowered.Columns[i] = l.ids.Column("key", lowered.Keys[i].Type())
			lowered.Columns = append(lowered.Columns, output[i])
			lowered.Calls = append(lowered.Calls, firstOf(key))
		}
	}
	if len(lowered.Columns) == len(output) {
		return lowered
	}
	return logical.Keep(lowered, output)
}

func firstOf(value logical.Expr) logical.AggregateCall {
	return logical.AggregateCall{Function: builtin.Lookup("first"), Args: []logical.Expr{value}}
}

// OneSpelling returns the rows of p, with the first of those that are equal by their collations standing for them all.
// That is what Spark's INTERSECT ALL and EXCEPT ALL give.
func OneSpelling(p logical.Plan, ids *logical.IDs) logical.Plan {
	output := slices.Clone(p.Output())
	window := &logical.Window{PartitionBy: logical.Refs(output), Input: p}
	for i, column := range output {
		if column.Type.HasCollation() {
			output[i] = ids.Copy(column.Name, column)
			window.Calls = append(window.Calls, logical.WindowCall{AggregateCall: firstOf(column.Ref())})
			window.Columns = append(window.Columns, output[i])
		}
	}
	if len(window.Calls) == 0 {
		return p
	}
	return logical.Keep(window, output)
}

// withOwnColumns gives new IDs, below the node, to the collated columns that it passes through as keys: they are to be
// the results of calls. The Columns of what it returns are of no use.
func (l lowering) withOwnColumns(n *logical.Aggregate) *logical.Aggregate {
	fresh := map[logical.ColumnID]logical.ColumnID{}
	for i, key := range n.Keys {
		if ref, ok := key.(*logical.Ref); ok && IsCollated(key) && ref.Column.ID == n.Columns[i].ID {
			fresh[ref.Column.ID] = l.ids.Copy(ref.Column.Name, ref.Column).ID
		}
	}
	if len(fresh) == 0 {
		return n
	}
	return logical.MapColumns(n, func(c logical.Column) logical.Column {
		if id, ok := fresh[c.ID]; ok {
			c.ID = id
		}
		return c
	}).(*logical.Aggregate)
}

// needsOneSpelling reports whether a call tells collated values apart, and also gives them back.
func needsOneSpelling(call logical.AggregateCall) bool {
	switch name := call.Function.Name; {
	case len(call.Args) == 0 || !IsCollated(call.Args[0]):
		return false
	case name == "listagg" || name == "collect_list":
		return call.Distinct
	default:
		return name == "mode"
	}
}

// withOneSpelling returns the arguments of a call, with the first of the equal values in a group standing for them all.
// It adds the window that finds it to the input of a node.
func (l lowering) withOneSpelling(call logical.AggregateCall, n *logical.Aggregate) []logical.Expr {
	value := call.Args[0]
	spelling := l.ids.Column("first", value.Type())
	window := &logical.Window{
		PartitionBy: append(slices.Clone(n.Keys), Key(value)),
		Calls:       []logical.WindowCall{{AggregateCall: firstOf(value)}},
		Columns:     []logical.Column{spelling},
		Input:       n.Input,
	}
	if call.Filter != nil {
		window.PartitionBy = append(window.PartitionBy, call.Filter)
	}
	n.Input = window
	args := slices.Clone(call.Args)
	for i, arg := range args {
		if logical.Same(arg, value) {
			args[i] = spelling.Ref()
		}
	}
	return args
}

// aggregatingKeys has a call compare keys. The analyzer lets no other function that compares have a collated argument.
func aggregatingKeys(call logical.AggregateCall) logical.AggregateCall {
	if !slices.ContainsFunc(call.Args, IsCollated) {
		return call
	}
	switch name := call.Function.Name; name {
	case "count", "approx_count_distinct":
		call.Args = keys(call.Args)
	case "min", "max":
		call.Function = builtin.Lookup("first_" + name + "_by")
		call.Args = []logical.Expr{call.Args[0], Key(call.Args[0])}
		call.Distinct = false
	case "min_by", "max_by", "listagg":
		call.Args = append(call.Args[:1:1], keys(call.Args[1:])...)
	}
	return call
}
