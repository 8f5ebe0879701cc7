package datetime

import (
	"cmp"
	"math"
	"time"

	"github.com/flint/flint/builtin"
	"github.com/flint/flint/builtin/declare"
	"github.com/flint/flint/internal/calendar"
	"github.com/flint/flint/internal/coerce"
	"github.com/flint/flint/internal/kernel"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

func init() {
	declare.Register(declare.Function{
		Sig: "sequence(start ANY, stop ANY[, step ANY]) ARRAY", Traits: declare.Strict,
		Doc:      "Returns the integers, dates or timestamps from start to stop. The step is by default 1, or a day, towards stop.",
		Examples: "sequence(5, 1, -2) => [5, 3, 1]\nsequence(DATE'2024-01-31', DATE'2024-03-01', INTERVAL 1 MONTH) => [2024-01-31, 2024-02-29]",
		Result:   resolveSequence,
		Compile: func(call *builtin.Call) (kernel.Func, error) {
			if call.Args[0].Type.IsInteger() {
				return kernel.Collections(countUp), nil
			}
			zone := calendar.NewZone(time.UTC)
			if call.Args[0].Type == types.Timestamp {
				zone = calendar.NewZone(call.Zone)
			}
			return kernel.Collections(func(args []*vector.Vector, row int, out *vector.Vector) error {
				return stepThrough(args, row, out.Children[0], zone)
			}), nil
		},
	})
}

func resolveSequence(call *builtin.Call, params []types.Type) (types.Type, error) {
	bounds := params
	if len(params) == 3 && (coerce.IsInterval(params[2]) || params[2] == types.CalendarInterval) {
		bounds = params[:2]
	}
	t, err := declare.Unite(call, bounds)
	fits := t.IsInteger() && len(bounds) == len(params) || coerce.IsDatetime(t) && len(bounds) == 2
	if err != nil || !fits {
		return t, declare.Mismatch(call, "SEQUENCE_WRONG_INPUT_TYPES",
			"the arguments must be integers, or two dates or timestamps and an interval")
	}
	return types.Array(t), nil
}

// steps returns how many steps fit between two bounds.
func steps(start, stop, step int64) (int64, error) {
	switch {
	case start == stop:
		return 0, nil
	case step == 0 || step > 0 != (stop > start):
		return 0, kernel.InvalidParameter.Errorf("the step of a sequence must lead from its start towards its stop")
	case step < 0:
		start, stop, step = stop, start, -step
	}
	return int64(min(uint64(stop-start)/uint64(step), math.MaxInt64/2)), nil
}

func countUp(args []*vector.Vector, row int, out *vector.Vector) error {
	start, stop, elements := args[0].Integer(row), args[1].Integer(row), out.Children[0]
	step := int64(cmp.Compare(stop, start))
	if len(args) == 3 {
		step = args[2].Integer(row)
	}
	count, err := steps(start, stop, step)
	if err = cmp.Or(err, kernel.CheckElements(int64(elements.Len())+count+1)); err != nil {
		return err
	}
	at := elements.Grow(int(count + 1))
	for i := range count + 1 {
		kernel.SetInteger(elements, at+int(i), start+i*step)
	}
	return nil
}

// stepThrough adds multiples of the step to the start, so that a short month does not shorten those after it.
func stepThrough(args []*vector.Vector, row int, elements *vector.Vector, zone *calendar.Zone) error {
	unit := int64(1)
	if elements.Type == types.Date {
		unit = calendar.Day
	}
	start, startFits := calendar.MulAdd(args[0].Integer(row), unit, 0)
	stop, stopFits := calendar.MulAdd(args[1].Integer(row), unit, 0)
	if _, err := inRange(start, startFits && stopFits); err != nil {
		return err
	}
	step := calendar.Interval{Days: int32(cmp.Or(cmp.Compare(stop, start), 1))}
	if len(args) == 3 {
		step = kernel.Step(args[2], row)
	}
	if elements.Type == types.Date && step.Months == 0 && step.Days == 0 {
		return kernel.InvalidParameter.Errorf("the step of a sequence of dates must be a day or more")
	}
	length := (28*int64(step.Months)+int64(step.Days))*calendar.Day + step.Micros
	count, err := steps(start, stop, length)
	if err = cmp.Or(err, kernel.CheckElements(int64(elements.Len())+count+1)); err != nil {
		return err
	}
	// A change of the clocks can make room for one step more than count.
	for i := int64(0); i <= count+1; i++ {
		offset, ok := times(step, i)
		t, fits := offset.AddTo(start, zone)
		if !ok || !fits || i > 0 && (length == 0 || cmp.Compare(t, stop) == cmp.Compare(length, 0)) {
			break
		}
		kernel.SetInteger(elements, elements.Grow(1), calendar.FloorDiv(t, unit))
	}
	return nil
}
