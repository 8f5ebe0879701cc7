package aggregate

import (
	"github.com/flint/flint/exec/operator"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/optimizer"
)

// noFilter is the position of the filter of a call that has none.
const noFilter = -1

// operands is the input of an aggregate, with everything computed and its batches bounded. The keys come first.
type operands struct {
	operator.Producer
	keyCount      int
	calls         []callOperands
	distinctCalls int
	// areStates is set if each call has one operand, a partial result.
	areStates bool
}

// callOperands says where a call finds its columns.
type callOperands struct {
	logical.AggregateCall
	args   []int
	filter int
}

// computeOperands puts the keys, arguments and filters of all calls in one projection, so that they share one bound.
func computeOperands(input operator.Producer, n *logical.Aggregate) *operands {
	var exprs []logical.Expr
	var columns []logical.Column
	positions := map[logical.ColumnID]int{}
	add := func(e logical.Expr) int {
		if ref, isRef := e.(*logical.Ref); isRef {
			positions[ref.Column.ID] = len(exprs)
		}
		exprs = append(exprs, e)
		columns = append(columns, logical.Column{Type: e.Type()})
		return len(exprs) - 1
	}
	findOrAdd := func(e logical.Expr) int {
		if ref, isRef := e.(*logical.Ref); isRef {
			if at, found := positions[ref.Column.ID]; found {
				return at
			}
		}
		return add(e)
	}
	for _, key := range n.Keys {
		add(key)
	}
	made := &operands{keyCount: len(n.Keys)}
	for _, call := range n.Calls {
		found := callOperands{AggregateCall: call, filter: noFilter}
		if call.Filter != nil {
			found.filter = findOrAdd(call.Filter)
		}
		for _, arg := range call.Args {
			if call.Filter != nil && optimizer.CanFail(arg) {
				arg = &logical.Case{Conditions: []logical.Expr{call.Filter}, Results: []logical.Expr{arg}, Else: logical.Null(arg.Type())}
			}
			found.args = append(found.args, findOrAdd(arg))
		}
		made.calls = append(made.calls, found)
		made.distinctCalls += vector.OneIf(call.Distinct)
	}
	made.Producer = operator.Project(input, exprs, columns).Bounded()
	return made
}

// stateOperands is for an input that has the keys, and then a partial result for each call.
func stateOperands(input operator.Producer, keyCount int, calls []logical.AggregateCall) *operands {
	made := &operands{Producer: input.Bounded(), keyCount: keyCount, areStates: true}
	for i, call := range calls {
		made.calls = append(made.calls, callOperands{AggregateCall: call, args: []int{keyCount + i}, filter: noFilter})
	}
	return made
}

// shortBatches cuts the batches of an input to so many rows.
type shortBatches struct {
	input    operator.Source
	mostRows int
	// The rows of batch from at on are still to be given.
	batch, out *vector.Batch
	at         int
}

func (s *shortBatches) Next() (*vector.Batch, error) {
	if s.batch == nil || s.at == s.batch.Len {
		batch, err := s.input.Next()
		s.batch, s.at = batch, 0
		if batch == nil || err != nil {
			return nil, err
		}
	}
	s.out.Slice(s.batch, s.at, min(s.at+s.mostRows, s.batch.Len))
	s.at += s.out.Len
	return s.out, nil
}
