package python

import (
	"cmp"
	"context"
	"encoding/json"
	"iter"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/flint/flint/builtin"
	"github.com/flint/flint/internal/arrowio"
	"github.com/flint/flint/internal/kernel"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/rdd/core"
	"github.com/flint/flint/types"
)

// Kind is PySpark's number for the way in which a function is called.
type Kind int32

// Shape is what a kind of function is in a plan.
type Shape uint8

const (
	unknown Shape = iota
	// Scalar gives a value for each row.
	Scalar
	// Aggregate gives a value for a list of rows.
	Aggregate
	// Table gives rows for each row.
	Table
	// Groups gives rows for a key and one or two lists of rows.
	Groups
	// Partitions gives batches for those of a partition.
	Partitions
)

// Shape is 0 for a kind that worker.py does not have.
func (k Kind) Shape() Shape {
	switch k {
	case 100, 101, 200, 204, 250, 251:
		return Scalar
	case 202, 252:
		return Aggregate
	case 300, 301, 302:
		return Table
	case 201, 206, 209, 210, 215, 216:
		return Groups
	case 205, 207:
		return Partitions
	}
	return unknown
}

// Function is one that a client sent.
type Function struct {
	Environment *Environment
	Name        string
	Kind        Kind
	Pickle      []byte
	Version     string
	// Result is a struct of the columns, for a function that gives rows.
	Result   types.Type
	Volatile bool
	// Analyzes is set for a table function whose method analyze gives the Result of each call.
	Analyzes bool
	// analysis is the pickle of what that method returned.
	analysis []byte
	// names has the name of each argument that is passed by one.
	names []string
}

// Check refuses a function that cannot be run.
func (f *Function) Check() error {
	switch shape := f.Kind.Shape(); {
	case shape == unknown:
		return types.UnsupportedFeature.Errorf("Flint does not support Python functions of PySpark's kind %d", f.Kind)
	case shape >= Table && f.Result.Kind() != types.KindStruct:
		return types.ErrorClass("INVALID_ARGUMENT").Errorf("%s gives rows, so its type must be a struct, not %s", f.Name, f.Result)
	}
	return nil
}

// definition is a function with the columns that it reads and gives.
type definition struct {
	*Function
	id            uint64
	zone          string
	input, output types.Schema
	// isOnce is set for a table function whose arguments are constants.
	isOnce bool
	// question is set to run the method analyze, and table to run a table function on a table.
	question *question
	table    *tableInput
}

var lastID atomic.Uint64

func (f *Function) define(env *kernel.Env, input, output types.Schema) *definition {
	d := &definition{Function: f, id: lastID.Add(1), input: input, output: output}
	if env.Zone != time.Local { // which is the worker's too
		d.zone = env.Zone.String()
	}
	return d
}

// begin starts a call, after defining the function if the worker lacks it.
func (d *definition) begin(w *worker) error {
	id := strconv.AppendUint(nil, d.id, 10)
	if !w.defined[d.id] {
		if len(w.defined) >= mostDefined {
			w.send(frameForget, nil)
			clear(w.defined)
		}
		header, err := json.Marshal(struct {
			ID, Version, Zone string
			Kind              Kind
			Names             []string
			IsOnce            bool
			Analysis          []byte
			Question          *question
			Table             *tableInput
		}{string(id), d.Version, d.zone, d.Kind, d.names, d.isOnce, d.analysis, d.question, d.table})
		schema, schemaErr := arrowio.Encode(d.output, vector.NewBatch(nil, typesOf(d.output)))
		if err := cmp.Or(err, schemaErr); err != nil {
			return err
		}
		w.send(frameDefine, header)
		w.send(frameBatch, d.Pickle)
		w.send(frameBatch, schema)
		w.defined[d.id] = true
	}
	w.send(frameCall, id)
	return nil
}

func typesOf(schema types.Schema) (all []types.Type) {
	for _, f := range schema {
		all = append(all, f.Type)
	}
	return all
}

func (d *definition) sendBatch(w *worker, batch *vector.Batch) error {
	data, err := arrowio.Encode(d.input, batch)
	if err == nil {
		w.send(frameBatch, data)
	}
	return err
}

// Builtin returns the function for a plan, unless its shape is Partitions.
func (f *Function) Builtin() *builtin.Function {
	declared := &builtin.Function{Name: strings.ToLower(f.Name), Volatile: f.Volatile}
	declared.Foreign = &builtin.Foreign{Title: f.Name, Aggregates: f.Kind.Shape() == Aggregate, WithNames: func(names []string) *builtin.Function {
		named := *f
		named.names = names
		return named.Builtin()
	}}
	result := f.Result
	if f.Kind.Shape() >= Table {
		declared.Kind, result = builtin.Generator, types.Array(f.Result)
	}
	if f.Kind.Shape() == Table {
		declared.Foreign.Prepare = f.prepare
	}
	declared.Resolve = func(call *builtin.Call) (params []types.Type, _ types.Type, _ error) {
		for _, arg := range call.Args {
			params = append(params, arg.Type)
		}
		return params, result, nil
	}
	declared.Compile = func(call *builtin.Call) (kernel.Func, error) {
		d := f.define(call.Env, nil, types.Schema{{Name: "result", Type: result}})
		d.isOnce = true
		for i, arg := range call.Args {
			d.input = append(d.input, types.Field{Name: "_" + strconv.Itoa(i), Type: arg.Type})
			d.isOnce = d.isOnce && arg.Constant != nil
		}
		return func(args []*vector.Vector, n int, out *vector.Vector) error {
			return d.call(call.Context, &vector.Batch{Len: n, Columns: args}, out)
		}, nil
	}
	return declared
}

func (d *definition) call(ctx context.Context, args *vector.Batch, out *vector.Vector) error {
	return d.Environment.use(ctx, func(w *worker) (bool, error) {
		if err := cmp.Or(d.begin(w), d.sendBatch(w, args)); err != nil {
			return false, err
		}
		kind, payload, err := w.receive()
		if err != nil {
			return kind == frameError, err
		}
		results, err := arrowio.DecodeAs(payload, d.output)
		if err != nil {
			return false, err
		}
		if results.Len != args.Len {
			return true, ErrRaised.Errorf("%s gave %d results for %d rows", d.Name, results.Len, args.Len)
		}
		out.Slice(results.Columns[0], 0, args.Len)
		return true, nil
	})
}

// BindTransform is the logical.BindTransform of a function whose shape is Partitions.
func (f *Function) BindTransform(input types.Schema, env *kernel.Env) (logical.TransformFunc, types.Schema, error) {
	d := f.define(env, input, f.Result.Fields())
	return func(task *core.Task, batches logical.Batches) logical.Batches {
		return d.mapPartition(task.Context, batches)
	}, d.output, nil
}

func (d *definition) mapPartition(ctx context.Context, batches logical.Batches) logical.Batches {
	return func(yield func(*vector.Batch, error) bool) {
		isWanted := true
		err := d.Environment.use(ctx, func(w *worker) (bool, error) {
			return d.stream(w, batches, func(batch *vector.Batch) bool {
				isWanted = yield(batch, nil)
				return isWanted
			})
		})
		if err != nil && isWanted {
			yield(nil, err)
		}
	}
}

// resultRows is the most rows in a batch that operators are given.
const resultRows = 2048

func (d *definition) stream(w *worker, input logical.Batches, yield func(*vector.Batch) bool) (isSound bool, _ error) {
	next, stop := iter.Pull2(input)
	defer stop()
	err := d.begin(w)
	for err == nil {
		var kind byte
		var payload []byte
		kind, payload, err = w.receive()
		switch kind {
		case frameDone, frameError:
			return true, err
		case frameNext:
			if batch, failure, hasMore := next(); !hasMore {
				w.send(frameDone, nil)
			} else if err = failure; err == nil {
				err = d.sendBatch(w, batch)
			}
		case frameBatch:
			var rows *vector.Batch
			rows, err = arrowio.DecodeAs(payload, d.output)
			for from := 0; err == nil && from < rows.Len; from += resultRows {
				piece := vector.NewBatch(nil, typesOf(d.output))
				if piece.Slice(rows, from, min(from+resultRows, rows.Len)); !yield(piece) {
					return false, nil
				}
			}
		}
	}
	return false, err
}
