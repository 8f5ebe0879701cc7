package extension

import (
	"reflect"

	"github.com/flint/flint/builtin"
	"github.com/flint/flint/internal/encode"
	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

// Aggregator folds the values of a group into a state, which starts as the zero value.
type Aggregator[In, State, Out any] struct {
	Add    func(State, In) (State, error)
	Merge  func(State, State) (State, error)
	Finish func(State) (Out, error)
}

// Declare returns the aggregate function.
func (a Aggregator[In, State, Out]) Declare() builtin.Function {
	params := []parameter{parameterOf[In]()}
	return builtin.Function{
		Name: "udaf", Kind: builtin.Aggregate, Resolve: resolver[Out](params),
		NewAccumulator: func(call *builtin.Call, arena *memory.Arena) (_ builtin.Accumulator, err error) {
			acc := &accumulator[In, State, Out]{
				steps: a, name: call.Function.Name, params: params, arena: arena, input: argument[In]{call: call},
			}
			if err = encode.CheckWhole(reflect.TypeFor[State]()); err != nil {
				return nil, err
			} else if acc.stateEncoder, err = encode.NewValueEncoder[State](); err != nil {
				return nil, err
			} else if acc.stateDecoder, err = encode.NewValueDecoder[State](acc.stateEncoder.Schema[0], call.Zone); err != nil {
				return nil, err
			}
			acc.resultEncoder, err = encode.NewValueEncoder[Out]()
			return acc, err
		},
	}
}

type accumulator[In, State, Out any] struct {
	steps         Aggregator[In, State, Out]
	name          string
	params        []parameter
	arena         *memory.Arena
	input         argument[In]
	stateEncoder  *encode.Encoder[State]
	stateDecoder  *encode.Decoder[State]
	resultEncoder *encode.Encoder[Out]

	states, partial []State
	rows            []int32
}

func (a *accumulator[In, State, Out]) StateType() types.Type { return a.stateEncoder.Schema[0].Type }

// Resize counts the states themselves against the budget; what they point to cannot be seen.
func (a *accumulator[In, State, Out]) Resize(groups int) {
	a.arena.Charge(int64(groups-len(a.states)) * int64(reflect.TypeFor[State]().Size()))
	if groups <= len(a.states) {
		clear(a.states[groups:])
		a.states = a.states[:groups]
		return
	}
	a.states = append(a.states, make([]State, groups-len(a.states))...)
}

// each calls step for 0 to n-1, until it fails.
func (a *accumulator[In, State, Out]) each(n int, step func(i int) error) error {
	return guard(a.name, func() (err error) {
		for i := 0; i < n && err == nil; i++ {
			err = step(i)
		}
		return failure(a.name, err)
	})
}

func (a *accumulator[In, State, Out]) Update(groups []int32, args []*vector.Vector) error {
	a.rows = callable(a.rows, a.params, args, len(groups))
	if err := a.input.load(args, a.rows); err != nil {
		return err
	}
	return a.each(len(a.rows), func(i int) (err error) {
		state := &a.states[groups[a.rows[i]]]
		*state, err = a.steps.Add(*state, a.input.values[i])
		return err
	})
}

func (a *accumulator[In, State, Out]) Merge(groups []int32, states *vector.Vector) (err error) {
	if a.partial, err = a.stateDecoder.Append(a.partial[:0], []*vector.Vector{states}, vector.Sequence(len(groups))); err != nil {
		return err
	}
	return a.each(len(groups), func(i int) (err error) {
		a.states[groups[i]], err = a.steps.Merge(a.states[groups[i]], a.partial[i])
		return err
	})
}

func (a *accumulator[In, State, Out]) State(from, to int, out *vector.Vector) error {
	out.Reset(0)
	return a.stateEncoder.AppendColumn(out, 0, a.states[from:to])
}

func (a *accumulator[In, State, Out]) Final(from, to int, out *vector.Vector) error {
	results := make([]Out, to-from)
	err := a.each(len(results), func(i int) (err error) {
		results[i], err = a.steps.Finish(a.states[from+i])
		return err
	})
	if err != nil {
		return err
	}
	out.Reset(0)
	return a.resultEncoder.AppendColumn(out, 0, results)
}
