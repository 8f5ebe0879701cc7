package frames

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/flint/flint/internal/coerce"
	"github.com/flint/flint/logical/unresolved"
	"github.com/flint/flint/types"
)

// Describe is Summary with the count, mean, stddev, min and max.
func Describe(input plan, names []string) plan {
	return Summary(input, []string{"count", "mean", "stddev", "min", "max"}, names)
}

// Summary gives a row for each measure, as text, of those of the named columns, or of all, that are numbers or strings.
// A measure is count, count_distinct, approx_count_distinct, mean, stddev, min, max, or a percentile such as 25%.
func Summary(input plan, measures, names []string) plan {
	if len(measures) == 0 {
		measures = []string{"count", "mean", "stddev", "min", "25%", "50%", "75%", "max"}
	}
	measures, names = slices.Clone(measures), slices.Clone(names)
	return byColumns(input, names, func(input plan, chosen types.Schema) plan {
		chosen = slices.DeleteFunc(slices.Clone(chosen), func(f types.Field) bool {
			return !f.Type.IsNumeric() && f.Type.Kind() != types.KindString
		})
		aggregates, cells := []expr{unresolved.Apply("count", integer(1))}, []expr{integer(len(measures))}
		for _, measure := range measures {
			cells = append(cells, unresolved.Text(measure))
			for _, f := range chosen {
				name := "m" + strconv.Itoa(len(aggregates))
				aggregates = append(aggregates, unresolved.Named(cast(measured(measure, f), types.String), name))
				cells = append(cells, unresolved.Column(name))
			}
		}
		headings := []string{"summary"}
		for _, f := range chosen {
			at := slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, f.Name) })
			if at >= 0 && !slices.Contains(names, f.Name) {
				f.Name = names[at]
			}
			headings = append(headings, f.Name)
		}
		return selecting(selecting(input, aggregates...), &unresolved.Alias{Input: unresolved.Apply("stack", cells...), Names: headings})
	})
}

func measured(measure string, f types.Field) expr {
	var value, number expr = unresolved.Column(f.Name), unresolved.Column(f.Name)
	if !f.Type.IsNumeric() {
		number = &unresolved.Cast{Input: value, To: types.Double, Try: true}
	}
	switch name := strings.ToLower(measure); name {
	case "count", "min", "max", "approx_count_distinct":
		return unresolved.Apply(name, value)
	case "count_distinct":
		return &unresolved.Call{Name: "count", Args: []expr{value}, Distinct: true}
	case "mean", "stddev":
		return unresolved.Apply(name, number)
	}
	digits, isShare := strings.CutSuffix(measure, "%")
	percent, err := strconv.ParseFloat(digits, 64)
	if !isShare || err != nil {
		return &unresolved.Invalid{Err: errArgument.Errorf("%q is no measure; some are count, mean, max and 25%%", measure)}
	}
	return unresolved.Apply("percentile_approx", number, double(percent/100))
}

// Covariance gives that of a sample of two columns, in which NULL counts as 0.
func Covariance(input plan, first, second string) plan {
	return ofPair(input, "covar_samp", "cov", first, second, 0)
}

// Correlation gives Pearson's of two columns, in which NULL counts as 0. It is NaN if there is none.
func Correlation(input plan, first, second string) plan {
	return ofPair(input, "corr", "corr", first, second, math.NaN())
}

func ofPair(input plan, function, heading, first, second string, otherwise float64) plan {
	return byNumbers(input, []string{first, second}, func(input plan, numbers []expr) plan {
		for i := range numbers {
			numbers[i] = unresolved.Apply("coalesce", numbers[i], double(0))
		}
		return selecting(input, unresolved.Named(unresolved.Apply("coalesce", unresolved.Apply(function, numbers...), double(otherwise)), heading))
	})
}

func byNumbers(input plan, names []string, build func(input plan, doubles []expr) plan) plan {
	if len(names) == 0 {
		return invalid(errArgument, "no column is named")
	}
	return byColumns(input, names, func(input plan, chosen types.Schema) plan {
		var doubles []expr
		for _, f := range chosen {
			if !f.Type.IsNumeric() {
				return invalid(errArgument, "the column %s is no number, but has the type %s", f.Name, f.Type)
			}
			doubles = append(doubles, cast(unresolved.Column(f.Name), types.Double))
		}
		return build(input, doubles)
	})
}

// Quantiles gives one value: for each column, an array of its quantiles, which is empty if it has only NULL and NaN.
func Quantiles(input plan, names []string, probabilities []float64) plan {
	shares := unresolved.Apply("array")
	for _, p := range probabilities {
		shares.Args = append(shares.Args, double(p))
	}
	return byNumbers(input, names, func(input plan, numbers []expr) plan {
		all := unresolved.Apply("array")
		for _, number := range numbers {
			found := unresolved.Apply("percentile_approx", unresolved.Apply("nanvl", number, cast(unresolved.Null(), types.Double)), shares)
			all.Args = append(all.Args, unresolved.Apply("coalesce", found, unresolved.Apply("array")))
		}
		return selecting(input, unresolved.Named(all, "approx_quantile"))
	})
}

// FrequentItems gives one row with, for each column, the values that at least a share of the rows have.
func FrequentItems(input plan, names []string, support float64) plan {
	if len(names) == 0 || !(support > 0 && support <= 1) { //nolint:staticcheck // NaN must fail too
		return invalid(errArgument, "frequent items need a column, and a support above 0 and up to 1")
	}
	var all plan
	for _, name := range names {
		value, count := unresolved.Column("value"), unresolved.Column("n")
		counts := &unresolved.Select{
			Items:   []expr{unresolved.Named(unresolved.Column(name), "value"), unresolved.Named(unresolved.Apply("count", integer(1)), "n")},
			GroupBy: unresolved.Keys(unresolved.Column(name)), From: input,
		}
		total := &unresolved.Subquery{Plan: selecting(input, unresolved.Apply("count", integer(1)))}
		// A struct keeps NULL in the list.
		list := &unresolved.Field{Input: unresolved.Apply("collect_list", &unresolved.Row{Items: []expr{value}, Keyword: true}), Name: "value"}
		var frequent plan = &unresolved.Select{
			Items: []expr{unresolved.Named(list, name+"_freqItems")}, From: counts, Where: binary(count, ">=", binary(total, "*", double(support))),
		}
		if all != nil {
			frequent = &unresolved.Join{Left: all, Right: frequent}
		}
		all = frequent
	}
	return all
}

// SampleBy keeps each row whose key is strata[i] with the chance fractions[i], and no other.
func SampleBy(input plan, key expr, strata []expr, fractions []float64, seed int64) plan {
	if len(strata) == 0 {
		return &unresolved.Filter{Condition: unresolved.Bool(false), Input: input}
	}
	chance := &unresolved.Case{Else: double(0)}
	for i, stratum := range strata {
		if !(fractions[i] >= 0 && fractions[i] <= 1) { //nolint:staticcheck // NaN must fail too
			return invalid(errArgument, "the fraction of a sample must be from 0 to 1, not %v", fractions[i])
		}
		chance.Conditions = append(chance.Conditions, binary(key, "<=>", stratum))
		chance.Results = append(chance.Results, double(fractions[i]))
	}
	return &unresolved.Filter{Condition: binary(random(seed), "<", chance), Input: input}
}

func random(seed int64) expr { return unresolved.Apply("rand", unresolved.Integer(types.BigInt, seed)) }

// Share keeps the rows whose random number lies from one bound up to another. With one seed, shares that do not overlap
// have no row in common, as each partition is first put in a fixed order.
func Share(input plan, from, to float64, seed int64) plan {
	return byColumns(input, nil, func(input plan, all types.Schema) plan {
		sorted := &unresolved.Sort{Local: true, Input: input}
		for _, f := range all {
			if coerce.Orderable(f.Type) {
				sorted.Keys = append(sorted.Keys, unresolved.SortKey{Expr: unresolved.Column(f.Name)})
			}
		}
		if sorted.Keys != nil {
			input = sorted
		}
		number := unresolved.Column("random number")
		drawn := &unresolved.WithColumns{Names: number.Parts, Exprs: []expr{random(seed)}, Input: input}
		within := &unresolved.And{Terms: []expr{binary(number, ">=", double(from)), binary(number, "<", double(to))}}
		return &unresolved.Drop{Columns: []*unresolved.Name{number}, Input: &unresolved.Filter{Condition: within, Input: drawn}}
	})
}

// Resample is a sample with replacement: each row comes a random number of times, whose mean is the fraction.
func Resample(input plan, fraction float64, seed int64) plan {
	const mostFraction = 1e6
	if !(fraction >= 0 && fraction <= mostFraction) { //nolint:staticcheck // NaN must fail too
		return invalid(errArgument, "the fraction of a sample with replacement must be from 0 to a million, not %v", fraction)
	}
	times := unresolved.Apply("poisson_quantile", random(seed), double(fraction))
	copies := unresolved.Apply("explode", unresolved.Apply("array_repeat", unresolved.Bool(true), times))
	marker := unresolved.Column("copy of the row")
	repeated := &unresolved.WithColumns{Names: marker.Parts, Exprs: []expr{copies}, Input: input}
	return &unresolved.Drop{Columns: []*unresolved.Name{marker}, Input: repeated}
}
