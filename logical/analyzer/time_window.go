package analyzer

import (
	"reflect"
	"slices"
	"strings"

	"github.com/flint/flint/builtin"
	"github.com/flint/flint/builtin/special"
	"github.com/flint/flint/internal/calendar"
	"github.com/flint/flint/internal/coerce"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/logical/unresolved"
	"github.com/flint/flint/types"
)

// timeWindows finds the calls of window and session_window that are keys or items of a SELECT. It returns the input
// with the column that they stand for, which * leaves out.
func (a *analyzer) timeWindows(n *unresolved.Select, input *relation, in surroundings) *relation {
	var keys []unresolved.Expr
	if n.GroupBy != nil {
		for _, element := range n.GroupBy.Elements {
			keys = append(keys, element.Keys...)
		}
	}
	var first *unresolved.Call
	for _, e := range slices.Concat(keys, n.Items) {
		call := timeWindowIn(e)
		switch {
		case call == nil:
			continue
		case !special.Takes(builtin.Lookup(call.Name), len(call.Args)):
			return a.failPlan(errArgumentCount, "%s is called as %s", call.Name, builtin.Lookup(call.Name).Sig)
		case first != nil && (first.Name != call.Name || !reflect.DeepEqual(first.Args, call.Args)):
			return a.failPlan(types.UnsupportedFeature, "a SELECT takes only one window of time")
		case first != nil:
		case strings.EqualFold(call.Name, "window"):
			first, input = call, a.fixedWindows(call, in.over(input, "window"))
		default:
			others := slices.DeleteFunc(slices.Clone(keys), func(e unresolved.Expr) bool { return timeWindowIn(e) != nil })
			if len(others) == len(keys) {
				return a.failPlan(types.UnsupportedFeature, "session_window must be a key of GROUP BY")
			}
			first, input = call, a.sessions(call, others, in.over(input, "session_window"))
		}
		if a.err != nil {
			return input
		}
		a.standIns[call], a.texts[call] = input.attributes[len(input.attributes)-1].expr(), strings.ToLower(call.Name)
	}
	return input
}

func timeWindowIn(e unresolved.Expr) *unresolved.Call {
	switch n := e.(type) {
	case *unresolved.Alias:
		return timeWindowIn(n.Input)
	case *unresolved.Field:
		return timeWindowIn(n.Input)
	case *unresolved.Call:
		if n.Function == nil && (strings.EqualFold(n.Name, "window") || strings.EqualFold(n.Name, "session_window")) {
			return n
		}
	}
	return nil
}

func (a *analyzer) eventTime(e unresolved.Expr, s *scope) logical.Expr {
	time := a.expr(e, s)
	if coerce.IsTimestamp(time.Type()) {
		return time
	} else if !a.rules.Implicit(time.Type(), types.Timestamp) {
		return a.fail(errInputType, "%s takes a timestamp, not %s", s.clause, time.Type())
	}
	return a.cast(time, types.Timestamp)
}

// duration returns the microseconds in a text such as '5 minutes', or in an interval.
func (a *analyzer) duration(e unresolved.Expr, s *scope) int64 {
	value := a.mustFold(a.expr(e, s), errMismatch+".NON_FOLDABLE_INPUT", "a duration")
	if !value.IsNull(0) && value.Type.Kind() == types.KindDayTimeInterval {
		return value.Integer(0)
	}
	if !value.IsNull(0) && value.Type == types.String {
		if interval, _, _, err := calendar.ParseWords(value.Bytes(0)); err == nil && interval.Months == 0 {
			return int64(interval.Days)*calendar.Day + interval.Micros
		}
	}
	a.fail("CANNOT_PARSE_INTERVAL", "%s takes durations such as '5 minutes', in weeks or smaller units", s.clause)
	return 0
}

func (a *analyzer) fixedWindows(call *unresolved.Call, s *scope) *relation {
	time := a.eventTime(call.Args[0], s)
	given := mapped(call.Args[1:], func(e unresolved.Expr) int64 { return a.duration(e, s) })
	micros := []int64{given[0], given[0], 0}
	copy(micros, given)
	if duration, slide, offset := micros[0], micros[1], micros[2]; slide <= 0 || slide > duration || offset >= slide || -offset >= slide {
		return a.failPlan(errMismatch+".PARAMETER_CONSTRAINT_VIOLATION", "window needs abs(offset) < slide <= duration")
	}
	column := a.IDs.Column("window", types.Struct(types.Field{Name: "start", Type: time.Type()}, types.Field{Name: "end", Type: time.Type()}))
	rows := &logical.Call{
		Function: special.TimeWindows, Result: types.Array(types.Struct(types.Field{Name: column.Name, Type: column.Type})),
		Args: append([]logical.Expr{time}, mapped(micros, func(n int64) logical.Expr { return logical.Integer(types.BigInt, n) })...),
	}
	return s.input.withImplied(&logical.Generate{Rows: rows, Columns: []logical.Column{column}, Input: s.input.plan}, column)
}

// sessions numbers the sessions of each group by counting the gaps so far, and then finds the ends of each.
func (a *analyzer) sessions(call *unresolved.Call, keys []unresolved.Expr, s *scope) *relation {
	time, gap := a.eventTime(call.Args[0], s), a.duration(call.Args[1], s)
	if gap <= 0 {
		return a.failPlan(errMismatch+".PARAMETER_CONSTRAINT_VIOLATION", "the gap of session_window must be above 0")
	}
	afterGap := func(e logical.Expr) logical.Expr {
		return a.operator("timestampadd", logical.Text("MICROSECOND"), logical.Integer(types.BigInt, gap), e)
	}
	plan, partition := logical.Where(s.input.plan, &logical.IsNull{Input: time, Negated: true}), a.exprs(keys, s)
	order := []logical.SortKey{{Expr: time, NullsFirst: true}}
	over := func(name string, frame logical.Frame, args ...logical.Expr) logical.Expr {
		f := builtin.Lookup(name)
		args, result := a.bind(f, args, nil)
		column := a.IDs.Column(name, result)
		plan = &logical.Window{
			PartitionBy: partition, OrderBy: order, Columns: []logical.Column{column}, Input: plan,
			Calls: []logical.WindowCall{{AggregateCall: logical.AggregateCall{Function: f, Args: args}, Frame: frame}},
		}
		return column.Ref()
	}
	soFar := logical.Frame{End: logical.Bound{Kind: logical.CurrentRow}}
	previous := over("lag", soFar, time, logical.Integer(types.Int, 1), logical.Null(time.Type()))
	soFar.Range = true
	number := over("count_if", soFar, a.compare(logical.Greater, time, afterGap(previous)))
	partition, order = append(slices.Clip(partition), number), nil
	ends := []logical.Expr{over("min", logical.Frame{}, time), afterGap(over("max", logical.Frame{}, time))}
	session := a.apply(builtin.Lookup("struct"), ends, []string{"start", "end"})
	column := a.IDs.Column("session_window", session.Type())
	return s.input.withImplied(s.input.over(plan).extended([]logical.Expr{session}, []logical.Column{column}), column)
}

// withImplied adds a column that a query reaches only by its name.
func (r *relation) withImplied(plan logical.Plan, column logical.Column) *relation {
	return r.with(plan, append(slices.Clip(r.attributes), attribute{name: column.Name, column: column, hidden: true, implied: true}))
}
