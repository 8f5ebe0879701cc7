package analyzer

import (
	"context"
	"maps"
	"strings"
	"time"

	"github.com/flint/flint/internal/cast"
	"github.com/flint/flint/internal/coerce"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/logical/unresolved"
	"github.com/flint/flint/types"
)

// The options by which a read chooses among the versions of a table. Time travel and table_changes are given as these.
const (
	VersionOption      = "versionasof"
	TimestampOption    = "timestampasof"
	FeedOption         = "readchangefeed"
	FirstVersionOption = "startingversion"
	FirstTimeOption    = "startingtimestamp"
	LastVersionOption  = "endingversion"
	LastTimeOption     = "endingtimestamp"
)

// RefuseVersions returns an error if some options ask for the past of something that has none.
func RefuseVersions(options unresolved.Options, what string) error {
	for _, key := range []string{VersionOption, TimestampOption, FeedOption} {
		if value, ok := options[key]; ok && !strings.EqualFold(value, "false") {
			return (types.UnsupportedFeature + ".TIME_TRAVEL").Errorf("%s has no earlier versions, as only Delta and Iceberg tables do", what)
		}
	}
	return nil
}

// AsOf returns the option that chooses a version.
func AsOf(ctx context.Context, asOf *unresolved.AsOf, query *Query) (unresolved.Options, error) {
	a, top := newAnalyzer(ctx, query)
	options := a.readOptions(&unresolved.Table{AsOf: asOf}, top)
	return options, a.err
}

const errAsOf types.ErrorClass = "INVALID_TIME_TRAVEL_TIMESTAMP_EXPR"

func (a *analyzer) readOptions(n *unresolved.Table, in surroundings) unresolved.Options {
	if n.AsOf == nil {
		return n.Options
	}
	options := unresolved.Options{}
	maps.Copy(options, n.Options)
	s := in.over(noColumns(), "AS OF")
	if n.AsOf.Version != nil {
		options[VersionOption] = a.optionText(a.expr(n.AsOf.Version, s))
	} else {
		options[TimestampOption] = a.timeText(a.expr(n.AsOf.Timestamp, s))
	}
	return options
}

// optionText returns a constant as text, in which a timestamp is in UTC.
func (a *analyzer) optionText(e logical.Expr) string {
	value := a.mustFold(e, errAsOf+".UNEVALUABLE", "a version or a time")
	if value.IsNull(0) {
		a.fail(errAsOf+".INPUT", "a version or a time cannot be NULL")
		return ""
	}
	return string(cast.AppendText(nil, time.UTC, value, 0))
}

func (a *analyzer) timeText(e logical.Expr) string {
	if t := e.Type(); t != types.String && !coerce.IsDatetime(t) {
		a.fail(errAsOf+".INPUT", "a time cannot be of type %s", t)
		return ""
	}
	return a.optionText(a.cast(e, types.Timestamp)) + "Z"
}

const (
	changesByName = "table_changes"
	changesByPath = "table_changes_by_path"
)

// tableChanges is table_changes(table, start [, end]), where an end of the range is a version or a time.
func (a *analyzer) tableChanges(function string, args []logical.Expr, in surroundings) *relation {
	if len(args) < 2 || len(args) > 3 || args[0].Type() != types.String {
		return a.failPlan(errArgumentCount, "%s takes a table as a string, a start, and perhaps an end", function)
	}
	options := unresolved.Options{FeedOption: "true"}
	for i, bound := range args[1:] {
		if bound.Type().IsInteger() {
			options[[]string{FirstVersionOption, LastVersionOption}[i]] = a.optionText(bound)
		} else {
			options[[]string{FirstTimeOption, LastTimeOption}[i]] = a.timeText(bound)
		}
	}
	name := []string{"delta", a.optionText(args[0])}
	if function == changesByName && a.err == nil {
		parts, err := a.ParseName(name[1])
		a.ok(err)
		name = parts
	}
	if a.err != nil {
		return noColumns()
	}
	return a.table(name, options, in)
}
