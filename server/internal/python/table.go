package python

import (
	"cmp"
	"encoding/json"
	"errors"
	"strconv"

	"github.com/flint/flint/builtin"
	"github.com/flint/flint/internal/arrowio"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

const errAnalysis types.ErrorClass = "TABLE_VALUED_FUNCTION_FAILED_TO_ANALYZE_IN_PYTHON"

// question describes the arguments to the method analyze. A batch of one row has their types, and the constants.
type question struct {
	IsConstant []bool
	Table      int
}

// answer is the worker's first frame in reply. The second is an empty batch with the function's columns.
type answer struct {
	builtin.TableLayout
	Pickle []byte
}

// tableInput describes the batches of a function that is given a table. The columns after the arguments are keys.
type tableInput struct {
	Arguments int
	Table     int
	IsWhole   bool
}

// prepare is the Prepare of a table function.
func (f *Function) prepare(call *builtin.Call, table int) (*builtin.TableCall, error) {
	own := *f
	var layout builtin.TableLayout
	if f.Analyzes {
		reply, columns, err := f.analyze(call, table)
		if errors.Is(err, ErrRaised) {
			return nil, errAnalysis.Errorf("the method analyze of %s failed: %s", f.Name, err.Error())
		} else if err != nil {
			return nil, err
		}
		own.Result = types.Struct(columns...)
		own.analysis = reply.Pickle
		layout = reply.TableLayout
	}
	mapper := func(input types.Schema, isWhole bool) builtin.PartitionFunc {
		d := own.define(call.Env, input, own.Result.Fields())
		d.table = &tableInput{Arguments: len(call.Args), Table: table, IsWhole: isWhole}
		return d.mapPartition
	}
	return &builtin.TableCall{Generator: own.Builtin(), Columns: own.Result.Fields(), Layout: layout, Map: mapper}, nil
}

func (f *Function) analyze(call *builtin.Call, table int) (reply answer, columns types.Schema, err error) {
	d := f.define(call.Env, nil, nil)
	d.question = &question{Table: table}
	row := &vector.Batch{Len: 1}
	for i, arg := range call.Args {
		row.Columns = append(row.Columns, cmp.Or(arg.Constant, vector.ConstantNull(arg.Type)))
		d.input = append(d.input, types.Field{Name: "_" + strconv.Itoa(i), Type: arg.Type})
		d.question.IsConstant = append(d.question.IsConstant, arg.Constant != nil)
	}
	err = f.Environment.use(call.Context, func(w *worker) (bool, error) {
		if err := cmp.Or(d.begin(w), d.sendBatch(w, row)); err != nil {
			return false, err
		}
		kind, text, err := w.receive()
		if err != nil {
			return kind == frameError, err
		}
		_, empty, err := w.receive()
		if err != nil {
			return false, err
		}
		columns, _, err = arrowio.Decode(empty)
		return true, cmp.Or(err, json.Unmarshal(text, &reply))
	})
	return reply, columns, err
}
