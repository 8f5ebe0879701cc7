package sql

import (
	"fmt"
	"strconv"

	"github.com/flint/flint/logical/unresolved"
	"github.com/flint/flint/types"
)

// summarize reads what follows SUMMARIZE: a query, a table or a path.
func (p *parser) summarize() unresolved.Statement {
	var input unresolved.Plan
	if p.is("(") || p.startsQuery(p.at) {
		input = p.query()
	} else {
		input = p.tablePrimary()
	}
	return &unresolved.Query{Plan: &unresolved.Deferred{Input: input, Build: summaryOf}}
}

// summaryOf returns a query that reads its input once, and gives a row for each column.
func summaryOf(input unresolved.Plan, columns types.Schema) unresolved.Plan {
	if len(columns) == 0 {
		return &unresolved.Invalid{Err: types.UnsupportedFeature.Errorf("SUMMARIZE needs at least one column")}
	}
	renamed := &unresolved.As{Name: anonymous, Input: input}
	var rows []unresolved.Expr
	for i, column := range columns {
		name := "c" + strconv.Itoa(i)
		renamed.Columns = append(renamed.Columns, name)
		fields := []unresolved.Expr{
			unresolved.Named(unresolved.Text(column.Name), "column_name"),
			unresolved.Named(unresolved.Text(column.Type.String()), "column_type"),
		}
		rows = append(rows, unresolved.Apply("struct", append(fields, exprsOf(measuresOf(name, column.Type)...)...)...))
	}
	var plan unresolved.Plan = &unresolved.Select{
		From: renamed, Items: []unresolved.Expr{unresolved.Named(unresolved.Apply("array", rows...), "summaries")},
	}
	for _, items := range summarySteps {
		plan = &unresolved.Select{From: &unresolved.As{Name: anonymous, Input: plan}, Items: exprsOf(items...)}
	}
	return plan
}

// measuresOf returns the aggregates of one column. Its 101 percentiles give both the quartiles and the histogram.
func measuresOf(column string, t types.Type) []string {
	ordered := column
	if t.IsNested() || t == types.Variant || t == types.CalendarInterval || t == types.Null {
		ordered = "CAST(NULL AS INT)"
	} else if t == types.Binary {
		ordered = "hex(" + column + ")"
	}
	distinct := "CAST(NULL AS BIGINT)"
	if ordered == column || t == types.Binary {
		distinct = "approx_count_distinct(" + ordered + ")"
	}
	percentiles := "approx_percentile(" + column + ", transform(sequence(0, 100), i -> i / 100D))"
	asNumber := "CAST(x AS DOUBLE)"
	if t == types.Date || t == types.Timestamp || t == types.TimestampNTZ {
		asNumber = "CAST(CAST(x AS TIMESTAMP) AS DOUBLE)"
	} else if !t.IsNumeric() {
		percentiles = "CAST(NULL AS ARRAY<DOUBLE>)"
	}
	return []string{
		fmt.Sprintf("CAST(min(%s) AS STRING) AS min", ordered),
		fmt.Sprintf("CAST(max(%s) AS STRING) AS max", ordered),
		fmt.Sprintf("count(1) - count(%s) AS nulls", column),
		distinct + " AS approx_distinct",
		fmt.Sprintf("CAST(%s AS ARRAY<STRING>) AS percentiles", percentiles),
		fmt.Sprintf("filter(transform(%s, x -> %s), x -> abs(x) < double('inf')) AS points", percentiles, asNumber),
	}
}

// summarySteps are the projections that turn the aggregates into rows, and draw ten bars of equal ranges.
var summarySteps = [][]string{
	{"inline(summaries)"},
	{"*", "array_min(points) AS low", "array_max(points) - array_min(points) AS span"},
	{"*", "transform(points, x -> least(9, floor(10 * coalesce(try_divide(x - low, span), 0)))) AS buckets"},
	{"*", "transform(sequence(0, 9), bar -> array_size(filter(buckets, bucket -> bucket = bar))) AS heights"},
	{
		"column_name", "column_type", "min", "max", "nulls", "approx_distinct",
		"percentiles[25] AS q25", "percentiles[50] AS q50", "percentiles[75] AS q75",
		`CASE WHEN array_max(heights) > 0 THEN array_join(transform(heights,
			height -> substr(' ▁▂▃▄▅▆▇█', 1 + int(ceil(try_divide(8 * height, array_max(heights)))), 1)), '')
			END AS histogram`,
	},
}

// exprsOf parses expressions that hold no text of the user's.
func exprsOf(texts ...string) (exprs []unresolved.Expr) {
	for _, text := range texts {
		e, err := ParseExpr(text)
		if err != nil {
			e = &unresolved.Invalid{Err: err}
		}
		exprs = append(exprs, e)
	}
	return exprs
}
