package flint

import (
	"context"
	"math"
	"slices"
	"time"

	"github.com/flint/flint/engine"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/logical/frames"
	"github.com/flint/flint/logical/unresolved"
	"github.com/flint/flint/types"
)

// Summary is Describe, of all numbers and strings, with a choice of measures: count, count_distinct, mean, stddev, min,
// max, or a percentile such as 25%. With none, it adds the quartiles to those of Describe.
func (df *DataFrame) Summary(measures ...string) *DataFrame {
	return df.with(frames.Summary(df.plan(), measures, nil))
}

// Covariance returns that of a sample of two numeric columns, in which NULL counts as 0.
func (df *DataFrame) Covariance(ctx context.Context, first, second string) (float64, error) {
	return only[float64](ctx, df.with(frames.Covariance(df.plan(), first, second)))
}

// Correlation returns Pearson's of two numeric columns, in which NULL counts as 0.
func (df *DataFrame) Correlation(ctx context.Context, first, second string) (float64, error) {
	return only[float64](ctx, df.with(frames.Correlation(df.plan(), first, second)))
}

// Quantiles returns those of a numeric column, or none if it has only NULL and NaN.
func (df *DataFrame) Quantiles(ctx context.Context, name string, probabilities ...float64) ([]float64, error) {
	return only[[]float64](ctx, df.with(frames.Quantiles(df.plan(), []string{name}, probabilities)).SelectExpr("approx_quantile[0]"))
}

// FrequentItems gives one row with an array for each named column: the values that at least a share of the rows have.
func (df *DataFrame) FrequentItems(share float64, names ...string) *DataFrame {
	return df.with(frames.FrequentItems(df.plan(), names, share))
}

// SampleBy is Sample with a chance for each value of a key. Rows with any other value are left out.
func SampleBy[K comparable](df *DataFrame, key Column, fractions map[K]float64, seed int64) *DataFrame {
	var strata []unresolved.Expr
	var chances []float64
	for stratum, chance := range fractions {
		strata = append(strata, operand(stratum))
		chances = append(chances, chance)
	}
	return df.with(frames.SampleBy(df.plan(), key.unnamed(), strata, chances, seed))
}

// RandomSplit deals each row to one of the results, with chances in proportion to the weights.
func (df *DataFrame) RandomSplit(seed int64, weights ...float64) []*DataFrame {
	total := 0.0
	for _, weight := range weights {
		total += weight
	}
	isValid := total > 0 && total < math.Inf(1) && slices.Min(weights) >= 0
	parts, from := make([]*DataFrame, len(weights)), 0.0
	for i, weight := range weights {
		parts[i] = df.with(frames.Share(df.plan(), from/total, (from+weight)/total, seed))
		if from += weight; !isValid {
			parts[i] = df.with(invalid("the weights of a split cannot be negative, or all 0"))
		}
	}
	return parts
}

// Replace puts one Go value in place of another, in the named columns, or with no names, in all. Like FillNulls, it
// touches only those of the value's kind. The new value may be nil.
func (df *DataFrame) Replace(from, to any, names ...string) *DataFrame {
	old, isValue := operand(from).(*unresolved.Literal)
	replacement, isReplacement := operand(to).(*unresolved.Literal)
	if !isValue || !isReplacement {
		return df.with(invalid("Replace takes Go values, not %T and %T", from, to))
	}
	return df.with(frames.Replace(df.plan(), []*unresolved.Literal{old}, []*unresolved.Literal{replacement}, names))
}

// Crosstab counts the rows for each pair of values: those of the first column down, and of the second across. It runs a
// query now, to find the latter.
func (df *DataFrame) Crosstab(ctx context.Context, first, second string) *DataFrame {
	return df.with(frames.Crosstab(df.plan(), first, second, df.collector(ctx)))
}

// Transpose computes up to 500 rows now, and turns each into a column, which is named by its value of the index.
func (df *DataFrame) Transpose(ctx context.Context, index Column) *DataFrame {
	return df.with(frames.Transpose(df.plan(), index.expr(), df.collector(ctx)))
}

// PivotAll is Pivot for all the values of the column, up to 10,000. It runs a query now, to find them.
func (g Grouped) PivotAll(ctx context.Context, by Column) Grouped {
	values, err := frames.PivotValues(g.df.plan(), by.unnamed(), g.df.collector(ctx))
	if err != nil {
		g.df = g.df.session.failed(err)
		return g
	}
	return g.Pivot(by, mapped(values, func(value unresolved.Expr) any { return column(value) })...)
}

func (df *DataFrame) collector(ctx context.Context) frames.Collector {
	return func(query unresolved.Plan) (schema types.Schema, rows *vector.Batch, err error) {
		_, err = df.with(query).run(ctx, engine.Request{
			Begin: func(columns types.Schema, _ *time.Location) bool {
				schema = columns
				rows = vector.NewBatch(nil, mapped(columns, func(f types.Field) types.Type { return f.Type }))
				return true
			},
			Yield: func(batch *vector.Batch) bool {
				rows.AppendAll(batch)
				return true
			},
		})
		return schema, rows, err
	}
}
