package logical

import "github.com/flint/flint/internal/vector"

// ExprMap maps expressions, which are one key if they are the Same, to values. The zero value is empty.
type ExprMap[V any] struct {
	buckets map[uint64][]exprEntry[V]
	// hashes remembers tall expressions, so that hashing each node of one is linear.
	hashes map[Expr]uint64
}

type exprEntry[V any] struct {
	key   Expr
	value V
}

const (
	tallHeight = 8
	// byteMultiplier is a prime that is larger than any byte, or the numbers of a long list would collide.
	byteMultiplier = 1099511628211
)

// Get returns the value of an expression, and whether it has one.
func (m *ExprMap[V]) Get(e Expr) (value V, ok bool) {
	if m.buckets == nil {
		return value, false
	}
	for _, entry := range m.buckets[m.hashOf(e)] {
		if Same(entry.key, e) {
			return entry.value, true
		}
	}
	return value, false
}

// Add gives an expression a value, and reports true, unless it already has one.
func (m *ExprMap[V]) Add(e Expr, value V) bool {
	if _, ok := m.Get(e); ok {
		return false
	}
	if m.buckets == nil {
		m.buckets = map[uint64][]exprEntry[V]{}
	}
	hash := m.hashOf(e)
	m.buckets[hash] = append(m.buckets[hash], exprEntry[V]{e, value})
	return true
}

func (m *ExprMap[V]) hashOf(e Expr) uint64 {
	hash, _ := m.measure(e)
	return hash
}

func (m *ExprMap[V]) measure(e Expr) (hash uint64, height int) {
	switch n := e.(type) {
	case *Ref:
		return uint64(n.Column.ID), 0
	case *Literal:
		var room [64]byte
		for _, b := range vector.AppendKey(room[:0], n.Value, 0) {
			hash = hash*byteMultiplier + uint64(b)
		}
		return hash, 0
	case *Compare:
		hash = uint64(n.Op)
	case *GetField:
		hash = uint64(n.Index)
	}
	if known, ok := m.hashes[e]; ok {
		return known, tallHeight
	}
	for _, operand := range Operands(e) {
		inner, below := m.measure(operand)
		hash, height = vector.Mix(hash, inner), max(height, below+1)
	}
	if height >= tallHeight {
		if m.hashes == nil {
			m.hashes = map[Expr]uint64{}
		}
		m.hashes[e] = hash
	}
	return hash, height
}
