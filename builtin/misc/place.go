package misc

import (
	"cmp"
	"encoding/binary"

	"github.com/google/uuid"

	"github.com/flint/flint/builtin"
	"github.com/flint/flint/builtin/declare"
	"github.com/flint/flint/internal/kernel"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

func init() {
	const traits = declare.Volatile | declare.Total
	declare.Register(declare.Function{
		Sig: "spark_partition_id() INT", Traits: traits, Doc: "Returns the number of the row's partition.",
		Examples: "spark_partition_id() => 0",
		Compile: func(call *builtin.Call) (kernel.Func, error) {
			task := cmp.Or(call.Task, &builtin.Task{})
			return kernel.Rows(func([]*vector.Vector, int) (int32, error) { return int32(task.Partition), nil }), nil
		},
	}, declare.Function{
		Sig: "monotonically_increasing_id() BIGINT", Traits: traits,
		Doc:      "Returns a unique number: that of the partition times 2^33, plus that of the row within it.",
		Examples: "monotonically_increasing_id() => 0",
		Compile: func(call *builtin.Call) (kernel.Func, error) {
			const rowBits = 33
			task, last, partition := cmp.Or(call.Task, &builtin.Task{}), int64(0), -1
			return kernel.Rows(func([]*vector.Vector, int) (int64, error) {
				if last++; partition != task.Partition {
					partition, last = task.Partition, int64(task.Partition)<<rowBits
				}
				return last, nil
			}), nil
		},
	}, declare.Function{
		Sig: "uuid() STRING", Traits: traits, Doc: "Returns a random UUID.", Examples: "length(uuid()) => 36",
		Kernel: uuids(uuid.New),
	}, declare.Function{
		Sig: "seeded_uuid(seed CONSTANT BIGINT) STRING", Traits: traits | declare.Hidden,
		Doc: "Returns in each partition the UUIDs that Spark's DataFrames give for a seed.", Examples: "length(seeded_uuid(1)) => 36",
		Compile: func(call *builtin.Call) (kernel.Func, error) {
			return uuids(seededUUIDs(declare.NewTwister(call, 0))), nil
		},
	}, declare.Function{
		Sig: "version() STRING", Traits: declare.Total,
		Doc: "Returns the version of Spark whose answers Flint gives, and the word flint.", Examples: "version() => 4.1.2 flint",
		Kernel: kernel.Always(vector.ConstantText(types.String, "4.1.2 flint")),
	})
}

func uuids(next func() uuid.UUID) kernel.Func {
	return kernel.TextRows(func(dst []byte, _ []*vector.Vector, _ int) ([]byte, error) {
		return append(dst, next().String()...), nil
	})
}

func seededUUIDs(random *declare.Twister) func() uuid.UUID {
	return func() (id uuid.UUID) {
		for at := 0; at < len(id); at += 4 {
			binary.BigEndian.PutUint32(id[at:], random.Uint32())
		}
		id[6] = id[6]&0x0f | 0x40 // the version
		id[8] = id[8]&0x3f | 0x80 // the variant
		return id
	}
}
