package server

import (
	"cmp"

	"github.com/flint/flint/internal/wire"
	"github.com/flint/flint/logical/frames"
	"github.com/flint/flint/logical/unresolved"
)

// statisticsNode returns nil unless a relation is one of DataFrame.na or DataFrame.stat.
func (t *translator) statisticsNode(r *wire.Relation) plan {
	switch {
	case r.Fill != nil:
		return t.fill(r.Fill)
	case r.DropNulls != nil:
		least := cmp.Or(r.DropNulls.Least, new(int32(-1)))
		return frames.DropNulls(t.relation(r.DropNulls.Input), int(*least), bare(r.DropNulls.Names))
	case r.Replace != nil:
		return t.replace(r.Replace)
	case r.Summary != nil:
		return frames.Summary(t.relation(r.Summary.Input), r.Summary.Names, nil)
	case r.Describe != nil:
		return frames.Describe(t.relation(r.Describe.Input), bare(r.Describe.Names))
	case r.Crosstab != nil:
		return frames.Crosstab(t.relation(r.Crosstab.Input), r.Crosstab.First, r.Crosstab.Second, t.collector)
	case r.Covariance != nil:
		return frames.Covariance(t.relation(r.Covariance.Input), r.Covariance.First, r.Covariance.Second)
	case r.Correlation != nil && cmp.Or(r.Correlation.Method, "pearson") == "pearson":
		return frames.Correlation(t.relation(r.Correlation.Input), r.Correlation.First, r.Correlation.Second)
	case r.Quantiles != nil:
		return frames.Quantiles(t.relation(r.Quantiles.Input), bare(r.Quantiles.Names), r.Quantiles.Probabilities)
	case r.Frequent != nil:
		return frames.FrequentItems(t.relation(r.Frequent.Input), bare(r.Frequent.Names), *cmp.Or(r.Frequent.Support, new(0.01)))
	case r.SampleBy != nil:
		input, strata := t.relation(r.SampleBy.Input), r.SampleBy.Strata
		values := mapped(mapped(strata, (*wire.SampleBy_Stratum).GetValue), t.literal)
		return frames.SampleBy(input, t.expr(r.SampleBy.Column), values, mapped(strata, (*wire.SampleBy_Stratum).GetFraction), r.SampleBy.Seed)
	}
	return nil
}

// bare takes the backquotes off the names that have them.
func bare(names []string) []string {
	return mapped(names, func(name string) string {
		if parts, _ := frames.SplitName(name); len(parts) == 1 {
			return parts[0]
		}
		return name
	})
}

func (t *translator) constants(literals []*wire.Literal) (values []*unresolved.Literal, _ error) {
	for _, literal := range literals {
		value, err := t.valueOf(literal)
		if err != nil {
			return nil, err
		}
		values = append(values, &unresolved.Literal{Value: value})
	}
	return values, nil
}

func (t *translator) fill(f *wire.Fill) plan {
	values, err := t.constants(f.Values)
	if err != nil {
		return failed(err)
	} else if len(values) == 1 {
		return frames.Fill(t.relation(f.Input), values[0], bare(f.Names))
	}
	return frames.FillEach(t.relation(f.Input), values, bare(f.Names))
}

func (t *translator) replace(r *wire.Replace) plan {
	from, fromErr := t.constants(mapped(r.Changes, (*wire.Replace_Change).GetFrom))
	to, toErr := t.constants(mapped(r.Changes, (*wire.Replace_Change).GetTo))
	if err := cmp.Or(fromErr, toErr); err != nil {
		return failed(err)
	}
	return frames.Replace(t.relation(r.Input), from, to, bare(r.Names))
}
