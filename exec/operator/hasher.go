package operator

import (
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

// Hasher maps keys to partitions.
type Hasher struct {
	flat   []*vector.Vector
	hashes []uint64
}

// NewHasher returns a hasher for keys of some types.
func (t *Task) NewHasher(keys []types.Type) *Hasher {
	return &Hasher{flat: vector.NewBatch(t.Scratch, keys).Columns}
}

// Place writes the partition of each row. Different seeds give unrelated placements.
func (h *Hasher) Place(keys []*vector.Vector, seed uint64, partitions int, places []int32) {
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
