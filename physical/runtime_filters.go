package physical

import (
	"slices"

	"github.com/flint/flint/internal/conf"
	"github.com/flint/flint/logical"
)

// maxFilterKeys is the most rows that a build side may be estimated at, and still hold a scan back for its keys.
const maxFilterKeys = 1 << 24

// addRuntimeFilters sends the keys of each join's build side to the scans that feed its probe side.
func (pl *Planner) addRuntimeFilters(p logical.Plan) logical.Plan {
	if !conf.RuntimeFilters.Get(pl.Env.Settings) && !conf.DynamicPartitionPruning.Get(pl.Env.Settings) {
		return p
	}
	return pl.sendFilters(p, nil)
}

// sendFilters takes filters on the columns of p, whose failing rows nothing above has a use for, down to the scans.
func (pl *Planner) sendFilters(p logical.Plan, filters []RuntimeFilter) logical.Plan {
	switch n := p.(type) {
	case *Scan:
		return pl.filterScan(n, filters)
	case *Join:
		return pl.filterJoin(n, filters)
	case *logical.Union:
		return logical.MapInputs(p, func(input logical.Plan) logical.Plan {
			return pl.sendFilters(input, traced(filters, n.Columns, logical.Refs(input.Output())))
		})
	case *logical.Project:
		filters = traced(filters, n.Columns, n.Exprs)
	case *logical.Aggregate:
		filters = traced(filters, n.Columns, n.Keys)
	case *PartialAggregate:
		filters = traced(filters, n.Columns, n.Keys)
	case *FinalAggregate:
		filters = traced(filters, n.Columns, logical.Refs(n.Input.Output()[:n.KeyCount]))
	case *logical.Window:
		filters = slices.DeleteFunc(slices.Clone(filters), func(f RuntimeFilter) bool {
			return !containsExpr(n.PartitionBy, f.Column.Ref())
		})
	case *logical.Filter, *logical.Sort, *logical.Generate, *Exchange:
	default:
		filters = nil
	}
	if len(filters) > 0 && slices.ContainsFunc(logical.Exprs(p), isVolatile) {
		filters = nil
	}
	return logical.MapInputs(p, func(input logical.Plan) logical.Plan { return pl.sendFilters(input, filters) })
}

func isVolatile(e logical.Expr) bool { return !logical.IsDeterministic(e) }

// traced returns the filters whose columns are copies of an input's columns, as filters on those.
func traced(filters []RuntimeFilter, columns []logical.Column, exprs []logical.Expr) []RuntimeFilter {
	var below []RuntimeFilter
	for _, f := range filters {
		if at := logical.IndexOf(columns[:len(exprs)], f.Column.ID); at >= 0 {
			if column, ok := keyColumn(exprs[at]); ok {
				f.Column = column
				below = append(below, f)
			}
		}
	}
	return below
}

// keyColumn returns the column whose values e has. Filters take integers of all widths alike.
func keyColumn(e logical.Expr) (logical.Column, bool) {
	if cast, ok := e.(*logical.Cast); ok && cast.Input.Type().IsInteger() && cast.To.IsInteger() &&
		cast.Input.Type().Kind() < cast.To.Kind() {
		e = cast.Input
	}
	ref, ok := e.(*logical.Ref)
	if !ok {
		return logical.Column{}, false
	}
	return ref.Column, true
}

func (pl *Planner) filterScan(n *Scan, filters []RuntimeFilter) logical.Plan {
	c := *n
	for _, f := range filters {
		enabled := conf.RuntimeFilters
		if slices.Contains(n.Source.PartitionColumns(), f.Column.Name) {
			enabled = conf.DynamicPartitionPruning
		}
		at := logical.IndexOf(n.Columns, f.Column.ID)
		if at >= 0 && enabled.Get(pl.Env.Settings) && !slices.Contains(c.RuntimeFilters, f) {
			c.RuntimeFilters = append(c.RuntimeFilters, f)
		}
	}
	return &c
}

func (pl *Planner) filterJoin(j *Join, filters []RuntimeFilter) logical.Plan {
	// A filter drops NULLs too, so it does no harm on a side whose missing rows would be padded with them.
	leftColumns := logical.SetOf(j.Left.Output())
	var left, right []RuntimeFilter
	for _, f := range filters {
		if leftColumns.Has(f.Column.ID) {
			left = append(left, f)
			right = append(right, across(f, j, j.LeftKeys, j.RightKeys)...)
		} else if j.Type != logical.LeftSingle && f.Column.ID != j.Exists.ID {
			right = append(right, f)
			left = append(left, across(f, j, j.RightKeys, j.LeftKeys)...)
		}
	}
	if j.BuildLeft && !j.Type.KeepsUnmatchedRight() {
		right = append(right, pl.filtersFrom(j)...)
	} else if !j.BuildLeft && !j.Type.KeepsUnmatchedLeft() {
		left = append(left, pl.filtersFrom(j)...)
	}
	return logical.WithInputs(j, pl.sendFilters(j.Left, left), pl.sendFilters(j.Right, right))
}

// across returns a filter on a key of one side as a filter on the matching key of the other.
func across(f RuntimeFilter, j *Join, from, to []logical.Expr) []RuntimeFilter {
	var filters []RuntimeFilter
	for i := range from {
		own, isColumn := keyColumn(from[i])
		if other, ok := keyColumn(to[i]); ok && isColumn && own.ID == f.Column.ID && !j.NullAware {
			filters = append(filters, RuntimeFilter{Column: other, Stage: f.Stage, Key: f.Key})
		}
	}
	return filters
}

// filtersFrom returns a filter on each plain key of the probe side, if the build side is a stage of its own.
func (pl *Planner) filtersFrom(j *Join) []RuntimeFilter {
	build, _ := j.Sides()
	if j.Strategy == SortMerge {
		build = logical.Inputs(build)[0]
	}
	var stage StageID
	switch n := build.(type) {
	case *Exchange:
		stage = n.ID
	case *Stage:
		stage = n.ID
	}
	if stage == 0 || pl.Estimates.Rows(build) > maxFilterKeys {
		return nil
	}
	var filters []RuntimeFilter
	buildKeys, probeKeys := j.SideKeys()
	for i := range buildKeys {
		key, isColumn := keyColumn(buildKeys[i])
		if column, ok := keyColumn(probeKeys[i]); ok && isColumn && !j.NullSafe[i] && !column.Type.IsNested() {
			filters = append(filters, RuntimeFilter{Column: column, Stage: stage, Key: logical.IndexOf(build.Output(), key.ID)})
		}
	}
	return filters
}
