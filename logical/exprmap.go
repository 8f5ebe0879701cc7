package logical

import "github.com/flint/flint/internal/vector"

// ExprMap maps expressions, which are one key if they are the Same, to values. The zero value is empty.
type ExprMap[V any] struct{ buckets map[uint64][]exprEntry[V] }

type exprEntry[V any] struct {
	key   Expr
	value V
}

// hashDepth bounds the work of hashing an expression, so that hashing each node of a deep one is linear.
const hashDepth = 4

// Get returns the value of an expression, and whether it has one.
func (m *ExprMap[V]) Get(e Expr) (value V, ok bool) {
	if m.buckets == nil {
		return value, false
	}
	for _, entry := range m.buckets[hashExpr(e, hashDepth)] {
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
	hash := hashExpr(e, hashDepth)
	m.buckets[hash] = append(m.buckets[hash], exprEntry[V]{e, value})
	return true
}

func hashExpr(e Expr, depth int) uint64 {
	var hash uint64
	switch n := e.(type) {
	case *Ref:
		return uint64(n.Column.ID)
	case *Literal:
		var room [64]byte
		for _, b := range vector.AppendKey(room[:0], n.Value, 0) {
			hash = hash*31 + uint64(b)
		}
		return hash
	case *Compare:
		hash = uint64(n.Op)
	case *GetField:
		hash = uint64(n.Index)
	}
	if depth > 0 {
		for _, operand := range Operands(e) {
			hash = vector.Mix(hash, hashExpr(operand, depth-1))
		}
	}
	return hash
}
