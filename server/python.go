package server

import (
	"strconv"

	"github.com/flint/flint/internal/wire"
	"github.com/flint/flint/logical/unresolved"
	"github.com/flint/flint/server/internal/python"
	"github.com/flint/flint/types"
)

var errNoPython = types.UnsupportedFeature.Errorf("Python functions are off, as this server is allowed only some paths and they could reach any")

// function checks a function of Python's.
func (t *translator) function(name string, isDeterministic bool, p *wire.Python) (*python.Function, error) {
	if t.session.python == nil {
		return nil, errNoPython
	}
	if p == nil {
		return nil, malformed("function").Err
	}
	analyzes := p.Result == nil && python.Kind(p.Kind).Shape() == python.Table
	declared := p.Result
	if analyzes {
		declared = &wire.Type{Struct: &wire.Type_Struct{}}
	}
	result, err := t.typeOf(declared)
	if err != nil {
		return nil, err
	}
	f := &python.Function{
		Environment: t.session.python, Name: name, Kind: python.Kind(p.Kind), Pickle: p.Pickle, Version: p.Version,
		Result: result, Volatile: !isDeterministic, Analyzes: analyzes,
	}
	return f, f.Check()
}

func (t *translator) pythonCall(w *wire.Function) expr {
	f, err := t.function(w.Name, w.Deterministic, w.Python)
	if err != nil {
		return failed(err)
	} else if shape := f.Kind.Shape(); shape != python.Scalar && shape != python.Aggregate {
		return malformed("kind of function")
	}
	call := apply(f, t.exprs(w.Args)...)
	call.Distinct = w.Distinct
	return call
}

func apply(f *python.Function, args ...expr) *unresolved.Call {
	return &unresolved.Call{Name: f.Name, Function: f.Builtin(), Args: args}
}

func (t *translator) register(name string, isDeterministic bool, p *wire.Python) error {
	f, err := t.function(name, isDeterministic, p)
	if err != nil {
		return err
	}
	if f.Kind.Shape() > python.Table {
		return malformed("kind of function").Err
	}
	t.session.engine.Register(f.Builtin())
	return nil
}

// pythonNode returns nil unless a relation's rows come from Python.
func (t *translator) pythonNode(r *wire.Relation) plan {
	switch {
	case r.PythonTable != nil:
		args := t.exprs(r.PythonTable.Args)
		f, err := t.function(r.PythonTable.Name, r.PythonTable.Deterministic, r.PythonTable.Python)
		return shaped(f, err, python.Table, func() plan { return &unresolved.TableFunction{Call: apply(f, args...)} })
	case r.MapPartitions != nil:
		input := t.relation(r.MapPartitions.Input)
		f, err := t.mapper(r.MapPartitions.Function)
		return shaped(f, err, python.Partitions, func() plan {
			return &unresolved.Transform{Name: f.Name, Bind: f.BindTransform, IsForeign: true, Input: input}
		})
	case r.MapGroups != nil:
		groups := t.groups(r.MapGroups.Input, r.MapGroups.Keys, "rows")
		f, err := t.mapper(r.MapGroups.Function)
		return shaped(f, err, python.Groups, func() plan { return eachGroup(f, groups, unresolved.Column("key_of_rows"), unresolved.Column("rows")) })
	case r.MapCogroups != nil:
		return t.cogroups(r.MapCogroups)
	}
	return nil
}

func (t *translator) mapper(w *wire.Function) (*python.Function, error) {
	return t.function(w.GetName(), false, w.GetPython())
}

func shaped(f *python.Function, err error, shape python.Shape, build func() plan) plan {
	if err != nil {
		return failed(err)
	} else if f.Kind.Shape() != shape {
		return malformed("kind of function")
	}
	return build()
}

// groups gives a row for each group, with its rows under a name, and its key as a struct under key_of_ and that name.
func (t *translator) groups(r *wire.Relation, by []*wire.Expr, name string) plan {
	input := t.relation(r)
	keys := mapped(t.exprs(by), unnamed)
	key := &unresolved.Row{Keyword: true}
	for i, e := range keys {
		key.Items = append(key.Items, unresolved.Named(e, "_"+strconv.Itoa(i)))
	}
	rows := unresolved.Named(unresolved.Apply("collect_list", &unresolved.Row{Items: []expr{&unresolved.Star{}}}), name)
	// With no keys, an empty input must give no group.
	groupBy := unresolved.Keys(append(keys, unresolved.Bool(true))...)
	return &unresolved.Select{Items: []expr{unresolved.Named(key, "key_of_"+name), rows}, GroupBy: groupBy, From: input}
}

func (t *translator) cogroups(c *wire.MapCogroups) plan {
	left, right := unresolved.Column("key_of_left"), unresolved.Column("key_of_right")
	pairs := &unresolved.Join{
		Type: unresolved.FullOuter, On: &unresolved.Binary{Op: "<=>", Left: left, Right: right},
		Left: t.groups(c.Left, c.LeftKeys, "left"), Right: t.groups(c.Right, c.RightKeys, "right"),
	}
	f, err := t.mapper(c.Function)
	return shaped(f, err, python.Groups, func() plan {
		return eachGroup(f, pairs, unresolved.Apply("coalesce", left, right), unresolved.Column("left"), unresolved.Column("right"))
	})
}

func eachGroup(f *python.Function, groups plan, args ...expr) plan {
	return &unresolved.Select{Items: []expr{apply(f, args...)}, From: groups}
}
