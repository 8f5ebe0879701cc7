package all_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/flint/flint/builtin"
	"github.com/flint/flint/e2e/sqltest"
	"github.com/flint/flint/internal/cast"
	"github.com/flint/flint/internal/conf"
	"github.com/flint/flint/internal/kernel"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/sql"
	"github.com/flint/flint/types"
)

// edges holds awkward values of each type. Rows are drawn from them.
var edges = []struct {
	t      types.Type
	values []string
}{
	{types.String, []string{"", " ", "a", "é🙂 and a longer text", "\xff\xe2", "%", "1", "day", "yyyy-MM", "2024-02-29", `{"a": [1]}`, "$.a", "(a)|"}},
	{types.Int, []string{"0", "1", "-1", "2", "7", "-300", "2147483647", "-2147483648"}},
	{types.BigInt, []string{"0", "1", "-5", "9223372036854775807", "-9223372036854775808"}},
	{types.Double, []string{"0", "-0.0", "1.5", "-2.5", "1e308", "4.9e-324", "NaN", "-Infinity"}},
	{types.Decimal(9, 2), []string{"0", "-0.05", "9999999.99"}},
	{types.Decimal(38, 10), []string{"0", "1.5", "-9999999999999999999999999999.9999999999"}},
	{types.Boolean, []string{"true", "false"}},
	{types.Binary, []string{"", "0123456789abcdef", "\x00\xff"}},
	{types.Date, []string{"1970-01-01", "2024-02-29", "-5877641-06-23", "+5881580-07-11"}},
	{types.Timestamp, []string{"1969-12-31 23:59:59.5", "2024-03-31 02:30:00", "+294247-01-01"}},
	{types.Time(3), []string{"00:00", "12:30:01.5", "23:59:59.999"}},
	{types.Interval(types.Day, types.Second), []string{"0 00:00:00", "-1 02:00:00.5", "106751991 04:00:54"}},
	{types.Interval(types.Year, types.Month), []string{"0-0", "-1-1", "178956970-7"}},
	{types.Array(types.Int), []string{"[]", "[1]", "[2, null, 2, -1]"}},
	{types.Array(types.String), []string{"[]", `["a", null, "a text that is not inline"]`}},
	{types.Map(types.String, types.Int), []string{"{}", `{"a": 1, "": null}`}},
	{types.Variant, []string{"null", "1.50", `"a"`, "[]", `{"a": [1, {"b": "a text that is not inline"}]}`}},
}

// run calls a function on n rows, and returns them as text, or nil if it raises an error.
func run(t *testing.T, call *builtin.Call, args []*vector.Vector, n int) (rows []string) {
	defer func() {
		if cause := recover(); cause != nil {
			t.Errorf("%s panics: %v\n%s", describe(call, args), cause, debug.Stack())
		}
	}()
	out := vector.New(call.Result)
	if kernel, err := call.Function.Compile(call); err != nil || kernel(args, n, out) != nil {
		return nil
	}
	for row := range n {
		rows = append(rows, string(cast.AppendText(nil, time.UTC, out, row)))
	}
	return rows
}

func describe(call *builtin.Call, args []*vector.Vector) string {
	text := []byte(call.Function.Name)
	for _, arg := range args {
		text = fmt.Appendf(text, " %s %q", arg.Type, cast.AppendText(nil, time.UTC, arg, 0))
	}
	return string(text)
}

// Each kernel is called with every short list of types that it takes as they are. It must not panic, must keep what
// its traits promise, and must give the same for a row of a batch as for the constants of that row.
func TestKernelsAgreeWithThemselves(t *testing.T) {
	columns := edgeColumns(t)
	random := rand.New(rand.NewPCG(1, 2))
	for _, ansi := range []bool{true, false} {
		env := kernel.NewEnv(conf.Settings{})
		env.ParseType = sql.ParseTypeOrSchema
		env.ANSI, env.Zone = ansi, time.UTC
		for _, f := range functions() {
			// A sequence between two of these values can be very long.
			if f.Compile == nil || f.Volatile || f.LambdaParams != nil || f.Name == "sequence" {
				continue
			}
			eachList(columns, nil, min(3, 2+strings.Count(f.Sig, ",")/2), func(sources []*vector.Vector) {
				if call := resolve(env, f, sources); call != nil {
					checkKernel(t, call, sources, random)
				}
			})
		}
	}
}

// edgeColumns returns a vector for each type, with a NULL at the end.
func edgeColumns(t *testing.T) (columns []*vector.Vector) {
	env := kernel.NewEnv(conf.Settings{})
	env.ParseType = sql.ParseTypeOrSchema
	env.Zone = time.UTC
	for _, edge := range edges {
		texts, column := vector.New(types.String), vector.New(edge.t)
		for _, value := range edge.values {
			texts.AppendString(value)
		}
		texts.AppendNulls(1)
		convert, err := cast.Compile(env, types.String, edge.t, cast.Default)
		if edge.t.IsNested() || edge.t == types.Variant {
			convert, err = builtin.Lookup("from_json").Compile(&builtin.Call{Env: env, Result: edge.t})
		}
		if err != nil || convert([]*vector.Vector{texts}, texts.Len(), column) != nil {
			t.Fatalf("the values of %s cannot be read", edge.t)
		}
		columns = append(columns, column)
	}
	return columns
}

func eachList(columns, list []*vector.Vector, longest int, visit func([]*vector.Vector)) {
	for _, column := range columns {
		if visit(append(list, column)); len(list)+1 < longest {
			eachList(columns, append(list, column), longest, visit)
		}
	}
}

// resolve returns nil unless the function takes the arguments with no cast.
func resolve(env *kernel.Env, f *builtin.Function, args []*vector.Vector) *builtin.Call {
	call := &builtin.Call{Env: env, Function: f}
	for _, arg := range args {
		call.Args = append(call.Args, builtin.Arg{Type: arg.Type})
	}
	params, result, err := f.Resolve(call)
	if call.Result = result; err != nil || !slices.EqualFunc(params, args, func(t types.Type, v *vector.Vector) bool { return t.Equal(v.Type) }) {
		return nil
	}
	return call
}

func checkKernel(t *testing.T, call *builtin.Call, sources []*vector.Vector, random *rand.Rand) {
	draws := 40
	if strings.Contains(call.Function.Sig, "ANY") {
		draws = 6
	}
	var want []string
	batch := make([]*vector.Vector, len(sources))
	for i, source := range sources {
		batch[i] = vector.New(source.Type)
	}
	for range draws {
		var args []*vector.Vector
		for _, source := range sources {
			args = append(args, vector.ConstantAt(source, random.IntN(source.Len())))
		}
		alone := run(t, call, args, 1)
		switch hasNull := slices.ContainsFunc(args, func(v *vector.Vector) bool { return v.IsNull(0) }); {
		case call.Function.Strict && hasNull && !slices.Equal(alone, []string{"null"}):
			t.Errorf("%s gives %v, though it is strict", describe(call, args), alone)
		case alone == nil && call.Function.Total:
			t.Errorf("%s raises an error, though it is total", describe(call, args))
		case alone != nil:
			want = append(want, alone[0])
			for i, arg := range args {
				batch[i].AppendRow(arg, 0)
			}
		}
	}
	if len(want) > 0 {
		if got := run(t, call, batch, len(want)); !slices.Equal(got, want) {
			t.Errorf("a batch that starts with %s gives %q, and its rows alone %q", describe(call, batch), got, want)
		}
	}
}

func TestCancellingEndsASlowMatch(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	_, err := sqltest.Ask(ctx, sqltest.Default.Open(t).SQL(`SELECT repeat('a', 60 + id) RLIKE r'^(a|aa)+\1b' FROM range(1)`))
	if !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("the query ends with %v", err)
	}
}
