package folder

import (
	"cmp"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/flint/flint/internal/vector"
)

// Mask says which rows of a file count, by their positions. It never changes, and nil stands for all rows.
type Mask struct {
	// Rows are those that are left out or, with Keeps, the only ones that are not.
	Rows  *roaring64.Bitmap
	Keeps bool
}

// And returns the mask of the rows that pass both.
func (m *Mask) And(other *Mask) *Mask {
	switch {
	case m == nil || other == nil:
		return cmp.Or(m, other)
	case m.Keeps && other.Keeps:
		return &Mask{Rows: roaring64.And(m.Rows, other.Rows), Keeps: true}
	case m.Keeps:
		return &Mask{Rows: roaring64.AndNot(m.Rows, other.Rows), Keeps: true}
	case other.Keeps:
		return other.And(m)
	}
	return &Mask{Rows: roaring64.Or(m.Rows, other.Rows)}
}

// count returns how many pass of the n rows from a position on.
func (m *Mask) count(position, n int64) int64 {
	if m == nil || n == 0 {
		return n
	}
	marked := int64(m.Rows.Rank(uint64(position + n - 1)))
	if position > 0 {
		marked -= int64(m.Rows.Rank(uint64(position - 1)))
	}
	if m.Keeps {
		return marked
	}
	return n - marked
}

// appendPassing appends those that pass of the n rows from a position on, counted from there.
func (m *Mask) appendPassing(rows []int32, position int64, n int) []int32 {
	all := vector.Sequence(n)
	marked := m.Rows.Iterator()
	marked.AdvanceIfNeeded(uint64(position))
	next := 0
	for marked.HasNext() && marked.PeekNext() < uint64(position)+uint64(n) {
		row := int(marked.Next() - uint64(position))
		if m.Keeps {
			rows = append(rows, int32(row))
		} else {
			rows = append(rows, all[next:row]...)
		}
		next = row + 1
	}
	if m.Keeps {
		return rows
	}
	return append(rows, all[next:]...)
}

// packedMask is a Mask as plain data.
type packedMask struct {
	rows  []byte
	keeps bool
}

func (m *Mask) pack() (packedMask, error) {
	if m == nil {
		return packedMask{}, nil
	}
	rows, err := m.Rows.ToBytes()
	return packedMask{rows, m.Keeps}, err
}

func (p packedMask) unpack() (*Mask, error) {
	if len(p.rows) == 0 {
		return nil, nil
	}
	m := &Mask{Rows: roaring64.New(), Keeps: p.keeps}
	return m, m.Rows.UnmarshalBinary(p.rows)
}
