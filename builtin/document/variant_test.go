package document

import (
	"fmt"
	"testing"
	"time"

	"github.com/flint/flint/builtin"
	"github.com/flint/flint/internal/conf"
	"github.com/flint/flint/internal/kernel"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

// BenchmarkPath reports how many times as fast the kernel of variant_get is as that of get_json_object.
func BenchmarkPath(b *testing.B) {
	const rows = 2048
	texts, path := vector.New(types.String), vector.ConstantText(types.String, "$.user.name")
	for id := range rows {
		texts.AppendString(fmt.Sprintf(`{"id":%d,"kind":"kind%d","at":"2024-02-29T12:00:00.000Z",`+
			`"user":{"name":"user%[1]d","age":%[2]d,"active":true},"items":[{"sku":%[1]d,"price":1.25}],"tags":["new"]}`,
			id, id%7))
	}
	prepare := func(name string, out *vector.Vector, args ...*vector.Vector) func() time.Duration {
		call := &builtin.Call{Env: kernel.NewEnv(conf.Settings{}), Result: out.Type}
		call.Args = []builtin.Arg{{}, {Constant: path}}
		run, err := builtin.Lookup(name).Compile(call)
		return func() time.Duration {
			start := time.Now()
			if err != nil || run(args, rows, out) != nil || out.Nulls != nil {
				b.Fatalf("%s fails", name)
			}
			return time.Since(start)
		}
	}
	variants := vector.New(types.Variant)
	prepare("parse_json", variants, texts)()
	fromText := prepare("get_json_object", vector.New(types.String), texts, path)
	fromVariants := prepare("variant_get", vector.New(types.String), variants, path)
	overText, overVariants := time.Hour, time.Hour
	for b.Loop() {
		overText = min(overText, fromText())
		overVariants = min(overVariants, fromVariants())
	}
	b.ReportMetric(float64(overText)/float64(overVariants), "times-as-fast")
	b.ReportMetric(float64(overVariants)/rows, "ns/row")
}
