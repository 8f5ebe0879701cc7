package exec

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"github.com/flint/flint/builtin"
	"github.com/flint/flint/builtin/special"
	"github.com/flint/flint/catalog"
	"github.com/flint/flint/catalog/folder"
	"github.com/flint/flint/exec/operator"
	"github.com/flint/flint/exec/scan"
	"github.com/flint/flint/internal/codec"
	"github.com/flint/flint/internal/conf"
	"github.com/flint/flint/internal/declared"
	"github.com/flint/flint/internal/kernel"
	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/internal/metrics"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/physical"
	"github.com/flint/flint/rdd/core"
	"github.com/flint/flint/rdd/core/blocks"
	"github.com/flint/flint/rdd/core/dag"
	"github.com/flint/flint/types"
)

// What a program has declared, for its executors to find: functions, and jobs, which return their transforms.
var (
	Functions declared.Registry[*builtin.Function]
	Jobs      declared.Registry[func(args []byte) ([]logical.BindTransform, error)]
)

const loaderName = "sql"

// shipment is all that an executor in another process needs to run the tasks of a stage.
type shipment struct {
	code     stageCode
	settings conf.Settings
	now      time.Time
	zone     zonePrint
}

// Ship implements core.RDD.
func (s *stage) Ship() (loader string, encoded []byte, err error) {
	env := s.query.Env
	shipped := shipment{code: s.stageCode, settings: env.Settings, now: env.Now, zone: printOf(env.Zone)}
	if s.caching != nil {
		shipped.code.caching = &Caching{Memory: s.caching.Memory, Disk: s.caching.Disk}
	}
	c := &operator.Compiler{Runtime: operator.NewRuntime(env, s.query.Executor, &metrics.Progress{}), Context: s.shipping}
	defer c.Release()
	shipped.code.plan = pack(c, s.plan)
	if c.Err != nil {
		return "", nil, c.Err
	}
	encoded, err = codec.Marshal(wireRules(), shipped)
	return loaderName, encoded, err
}

func init() {
	core.Loaders[loaderName] = func(executor *core.Executor) core.Loader {
		opener := folder.NewOpener()
		opener.Stores = executor.Stores
		return func(ctx context.Context, encoded []byte, inputs *dag.Inputs) (dag.Program, error) {
			shipped, err := codec.Unmarshal[shipment](wireRules(), encoded)
			if err != nil {
				return nil, err
			}
			env := kernel.NewEnv(shipped.settings)
			env.Now, env.Context = shipped.now, ctx
			if printOf(env.Zone) != shipped.zone {
				return nil, types.UnsupportedFeature.Errorf("an executor is in another time zone than the driver; set %s", conf.TimeZone.Name)
			}
			p := &program{stageCode: shipped.code, counters: &metrics.Operator{}}
			if err := unpack(ctx, p.plan, env, opener); err != nil {
				return nil, err
			}
			return p, p.compile(ctx, operator.NewRuntime(env, executor, &metrics.Progress{}), inputs)
		}
	}
}

// zonePrint tells zones apart, even the system's own, which has no name to send.
type zonePrint [8]int

func printOf(zone *time.Location) (offsets zonePrint) {
	for i := range offsets {
		_, offsets[i] = time.Date(1980+i/2*15, time.Month(1+i%2*6), 1, 0, 0, 0, 0, time.UTC).In(zone).Zone()
	}
	return offsets
}

// serializable has an example of each type that may stand in an interface of a stage's plan, other than its nodes.
var serializable = []any{
	&logical.Literal{}, &logical.Ref{}, &logical.Call{}, &logical.Cast{}, &logical.Compare{}, &logical.And{}, &logical.Or{},
	&logical.Not{}, &logical.IsNull{}, &logical.In{}, &logical.Case{}, &logical.Coalesce{}, &logical.GetField{},
	&logical.Lambda{}, &logical.Tentative{},
	&packedSource{}, &cachedSource{},
}

var wireRules = sync.OnceValue(func() *codec.Rules {
	examples := slices.Clone(serializable)
	for _, kind := range physical.Kinds() {
		examples = append(examples, kind)
	}
	rules := codec.NewRules(examples...)
	codec.Substitute(rules, packVector, unpackVector)
	codec.Substitute(rules, nameFunction, findFunction)
	codec.Substitute(rules, packSettings, unpackSettings)
	return rules
})

// packedSettings have no secrets, wherever in a stage they stand.
type packedSettings conf.Settings

func packSettings(s conf.Settings) (packedSettings, error) {
	return packedSettings(s.WithoutSecrets()), nil
}

func unpackSettings(p packedSettings) (conf.Settings, error) { return conf.Settings(p), nil }

type packedVector struct {
	typ      types.Type
	constant bool
	data     []byte
}

func packVector(v *vector.Vector) (*packedVector, error) {
	if v == nil {
		return nil, nil
	}
	flat := vector.New(v.Type)
	rows := v.Len()
	if v.Encoding == vector.Constant {
		rows = 1
	}
	flat.AppendRange(v, 0, rows)
	return &packedVector{v.Type, v.Encoding == vector.Constant && v.Len() == 1, vector.Encode(nil, flat)}, nil
}

func unpackVector(p *packedVector) (*vector.Vector, error) {
	if p == nil {
		return nil, nil
	}
	v := vector.New(p.typ)
	vector.Decode(v, append(blocks.Aligned(nil, len(p.data))[:0], p.data...))
	if p.constant {
		return vector.ConstantAt(v, 0), nil
	}
	return v, nil
}

type functionName struct {
	name, declared string
	kind           builtin.Kind
	volatile       bool
}

// unregistered are the functions that only the analyzer can call.
var unregistered = []*builtin.Function{special.Let, special.TimeWindows}

func builtinNamed(name string) *builtin.Function {
	for _, f := range unregistered {
		if f.Name == name {
			return f
		}
	}
	return builtin.Lookup(name)
}

func nameFunction(f *builtin.Function) (*functionName, error) {
	if f == nil {
		return nil, nil
	} else if f.Declared == "" && builtinNamed(f.Name) != f {
		return nil, declared.ErrUndeclared.Errorf("the Go function %s cannot be sent to executors; name it with its "+
			"method Declare, in a variable at package level", f.Name)
	}
	return &functionName{f.Name, f.Declared, f.Kind, f.Volatile}, nil
}

func findFunction(n *functionName) (*builtin.Function, error) {
	if n == nil {
		return nil, nil
	} else if n.declared == "" {
		return builtinNamed(n.name), nil
	}
	found, err := Functions.Find(n.declared)
	if err != nil {
		return nil, err
	}
	f := *found
	f.Name = n.name
	f.Kind = n.kind
	f.Volatile = n.volatile
	return &f, nil
}

// packedSource stands for a source on its way: files that executors can open, or else rows that the driver has read.
type packedSource struct {
	catalog.Source
	files *folder.Snapshot
	rows  []*vector.Batch
}

// pack returns a plan as plain data, with its nodes in the same order.
func pack(c *operator.Compiler, p logical.Plan) logical.Plan {
	return logical.TransformUp(p, func(p logical.Plan) logical.Plan {
		switch n := p.(type) {
		case *physical.Stage:
			return &physical.Stage{ID: n.ID, Layout: n.Layout, Columns: n.Columns, Sizes: n.Sizes}
		case *physical.Scan:
			packed := *n
			files, err := folder.SnapshotOf(c.Context, n.Source, scan.Pruning(c, n))
			c.Fail(err)
			source := &packedSource{files: files}
			packed.Source = source
			if cached, ok := n.Source.(*Cached); ok {
				packed.Source = &cached.cachedSource
			} else if source.files == nil && c.Err == nil {
				source.rows, c.Err = readSource(c, n)
			}
			return &packed
		case *physical.Transform:
			if n.Origin == nil {
				c.Fail(declared.ErrUndeclared.Errorf("the Go function of %s cannot be sent to executors; build the Dataset "+
					"inside a job that flint.Declare has named", n.Name))
			}
			packed := *n
			packed.Run = nil
			return &packed
		}
		return p
	})
}

const maxShipped = 512 << 20

// readSource returns a batch for each split of a source that only the driver can read.
func readSource(c *operator.Compiler, n *physical.Scan) (batches []*vector.Batch, _ error) {
	unfiltered := *n
	unfiltered.RuntimeFilters = nil
	rows := c.Whole(&unfiltered).Bounded()
	arena := c.SharedArena("rows on their way to executors")
	keep := func(batch *vector.Batch) error {
		batches[len(batches)-1].AppendAll(batch)
		if arena.Used() > maxShipped {
			return declared.ErrUndeclared.Errorf("only the driver can read %s, which has over %s to send to "+
				"executors; write it to a table first", n.Source.Name(), memory.FormatBytes(maxShipped))
		}
		return nil
	}
	err := c.Executor.RunTask(c.Context, func(running *core.Task) error {
		t := c.NewTask(running)
		source := rows.Create(t)
		err := cmp.Or(c.Err, t.Err)
		for split := 0; split < rows.Partitions && err == nil; split++ {
			batches = append(batches, vector.NewBatch(arena, logical.TypesOf(n.Columns)))
			err = operator.DrainPartition(source, split, keep)
		}
		return err
	})
	return batches, err
}

// unpack undoes pack, in place.
func unpack(ctx context.Context, p logical.Plan, env *kernel.Env, files *folder.Opener) (err error) {
	for _, node := range nodesOf(p) {
		switch n := node.(type) {
		case *physical.Scan:
			source, isPacked := n.Source.(*packedSource)
			if isPacked && source.files != nil {
				n.Source, err = files.Restore(ctx, source.files)
			} else if isPacked {
				n.Source = catalog.NewBatches("rows from the driver", logical.SchemaOf(n.Columns), source.rows)
			}
		case *physical.Transform:
			n.Run, err = rebind(n, env)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func rebind(n *physical.Transform, env *kernel.Env) (logical.TransformFunc, error) {
	build, err := Jobs.Find(n.Origin.Job)
	if err != nil {
		return nil, err
	}
	binds, err := build(n.Origin.Args)
	if err != nil {
		return nil, err
	} else if n.Origin.Index < len(binds) {
		run, schema, err := binds[n.Origin.Index](n.Bound, env)
		if err == nil && slices.EqualFunc(schema, n.Columns, func(f types.Field, c logical.Column) bool { return f.Type.Equal(c.Type) }) {
			return run, nil
		}
	}
	return nil, declared.ErrUndeclared.Errorf("the job %q built something else on an executor; it must depend on its argument alone", n.Origin.Job)
}
