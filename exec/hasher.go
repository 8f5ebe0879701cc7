package exec

import (
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

// hasher maps keys to partitions.
type hasher struct {
	flat   []*vector.Vector
	hashes []uint64
}

// newHasher returns a hasher for keys of some types.
func (t *task) newHasher(keys []types.Type) *hasher {
	return &hasher{flat: vector.NewBatch(t.scratch, keys).Columns}
}

// place writes the partition of each row. Different seeds give unrelated placements.
func (h *hasher) place(keys []*vector.Vector, seed uint64, partitions int, places []int32) {
	h.hashes = vector.Sized(h.hashes, len(places))
	for i := range h.hashes {
		h.hashes[i] = seed
	}
	for i, key := range keys {
		vector.Hash(key.Flat(h.flat[i]), h.hashes)
	}
	for i, hash := range h.hashes {
		places[i] = int32(hash >> 32 * uint64(partitions) >> 32)
	}
}
