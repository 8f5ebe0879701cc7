package iceberg

import (
	"math"
	"slices"

	ice "github.com/apache/iceberg-go"

	"github.com/flint/flint/builtin/transform"
	"github.com/flint/flint/format"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

// partitionTests tells, by partition values, which files and manifests may have rows that pass some predicates. It
// serves one goroutine.
type partitionTests struct {
	view       *view
	predicates []format.Predicate
	bySpec     map[int][]*partitionTest
}

// partitionTest is a predicate that the partition value of every wanted row passes.
type partitionTest struct {
	format.Predicate
	// position is that of the field in its spec.
	position int
	// wrapsFrom is the least value that may stand for the least integers, since truncating those wraps around; or nil.
	wrapsFrom *vector.Vector
	min, max  *vector.Vector
}

func (v *view) newPartitionTests(predicates []format.Predicate) *partitionTests {
	return &partitionTests{view: v, predicates: predicates, bySpec: map[int][]*partitionTest{}}
}

func (p *partitionTests) of(spec *storedSpec) []*partitionTest {
	tests, isKnown := p.bySpec[spec.ID]
	if isKnown {
		return tests
	}
	for _, predicate := range p.predicates {
		column := p.view.column(predicate.Column)
		for position, partition := range spec.Fields {
			if column == nil || column.id != partition.SourceID() || column.isUUID() {
				continue
			}
			if test := project(predicate, column.typ, transformOf(partition)); test != nil {
				test.position = position
				tests = append(tests, test)
			}
		}
	}
	p.bySpec[spec.ID] = tests
	return tests
}

// project returns nil if a predicate on a column says nothing of its transform.
func project(p format.Predicate, column types.Type, by transform.Transform) *partitionTest {
	result, isKnown := by.ResultType(column)
	if !isKnown || by.Kind == transform.Void {
		return nil
	}
	test := &partitionTest{Predicate: p, min: vector.New(result), max: vector.New(result)}
	if by.Kind == transform.Identity || p.Values == nil {
		return test
	}
	isEquality := p.Operator == format.Equal || p.Operator == format.In
	if p.Operator == format.NotEqual || by.Kind == transform.Bucket && !isEquality {
		return nil
	}
	values := p.Values.Flat(vector.New(column))
	switch p.Operator {
	case format.Less:
		test.Operator = format.LessOrEqual
		values = justBelow(values)
	case format.Greater:
		test.Operator = format.GreaterOrEqual
	default:
	}
	test.Values = vector.New(result)
	by.Apply(values, test.Values)
	switch {
	case by.Kind == transform.Truncate && column.IsInteger() && !isEquality:
		return test.mindingWraps(values, by.Width)
	case by.Kind != transform.Truncate && by.Kind != transform.Bucket:
		test.mindEarlyTimes()
	}
	return test
}

// justBelow makes the constant of x < c into that of x <= c, where the type has steps. It keeps a whole day out of ts < midnight.
func justBelow(value *vector.Vector) *vector.Vector {
	if !value.Layout().IsInteger() || value.Integer(0) == math.MinInt32 || value.Integer(0) == math.MinInt64 {
		return value
	}
	return vector.ConstantInteger(value.Type, value.Integer(0)-1).Flat(vector.New(value.Type))
}

func (t *partitionTest) mindingWraps(constant *vector.Vector, width int32) *partitionTest {
	if vector.Compare(t.Values, 0, constant, 0) > 0 {
		return nil
	}
	greatest := int64(math.MaxInt64)
	if constant.Type == types.Int {
		greatest = math.MaxInt32
	}
	t.wrapsFrom = vector.ConstantInteger(constant.Type, greatest-int64(width))
	return t
}

// mindEarlyTimes allows for Iceberg before 0.11, which put times before 1970 in the partition after their own.
func (t *partitionTest) mindEarlyTimes() {
	for i := range t.Values.Len() {
		if value := t.Values.Integer(i); value < 0 {
			vector.AppendValue(t.Values, int32(value+1)) // a predicate may hold if it does for any of its values
		}
	}
}

func (t *partitionTest) mayHold(lower, upper encoded, noNulls, noValues bool) bool {
	t.min.Reset(0)
	t.max.Reset(0)
	lower.appendBound(t.min)
	upper.appendBound(t.max)
	if t.wrapsFrom != nil && !noValues && (t.max.IsNull(0) || vector.Compare(t.max, 0, t.wrapsFrom, 0) >= 0) {
		return true
	}
	return t.MayHold(format.Bounds{Min: t.min, Max: t.max, NoNulls: noNulls, NoValues: noValues})
}

func (p *partitionTests) mayHoldIn(f *file) bool {
	return !slices.ContainsFunc(p.of(f.spec), func(t *partitionTest) bool {
		value := f.partition[t.position]
		return !t.mayHold(value, value, value != nil, value == nil)
	})
}

func (p *partitionTests) mayHoldAmong(manifest ice.ManifestFile) bool {
	spec := p.view.metadata.spec(int(manifest.PartitionSpecID()))
	summaries := manifest.Partitions()
	if spec == nil || len(summaries) != len(spec.Fields) {
		return true
	}
	return !slices.ContainsFunc(p.of(spec), func(t *partitionTest) bool {
		summary := summaries[t.position]
		upper := valueOf(summary.UpperBound)
		mayHaveNaN := t.max.Type.IsFloating() && (summary.ContainsNaN == nil || *summary.ContainsNaN)
		if mayHaveNaN {
			upper = nil
		}
		noValues := summary.ContainsNull && summary.LowerBound == nil && summary.UpperBound == nil && !mayHaveNaN
		return !t.mayHold(valueOf(summary.LowerBound), upper, !summary.ContainsNull, noValues)
	})
}
