package join

import (
	"slices"

	"github.com/flint/flint/internal/kernel"
	"github.com/flint/flint/internal/vector"
)

// nullPattern has a bit for each equality of a lenient lookup whose operand is NULL in some row.
type nullPattern uint16

// signer gives the rows of one side their signatures: hashes such that two rows which meet a lookup share one. A
// signature covers the number of the row's key too.
type signer struct {
	*lookup
	operands []operand
	// values has a vector for each operand, and hashes the hash of each of its rows unless it takes elements.
	values []*vector.Vector
	hashes [][]uint64
	// elements and elementHashes are scratch space for one array.
	elements      []*vector.Vector
	elementHashes []uint64
}

func newSigner(l *lookup, side func(equality) operand) *signer {
	s := &signer{lookup: l}
	for _, e := range slices.Concat(l.alternatives...) {
		s.operands = append(s.operands, side(e))
		s.elements = append(s.elements, vector.New(side(e).valueType()))
	}
	s.hashes = make([][]uint64, len(s.operands))
	return s
}

// start takes the flat operands of some rows.
func (s *signer) start(values []*vector.Vector) {
	s.values = values
	for i, v := range values {
		if !s.operands[i].elements {
			s.hashes[i] = hashesOf(s.hashes[i], v)
		}
	}
}

func hashesOf(out []uint64, v *vector.Vector) []uint64 {
	out = vector.Sized(out, v.Len())
	clear(out)
	vector.Hash(v, out)
	return out
}

// appendSignatures adds those of a row, for a lookup that is not lenient.
func (s *signer) appendSignatures(out []uint64, row int, key int32) []uint64 {
	first := 0
	for i, equalities := range s.alternatives {
		signature := vector.Mix(vector.Mix(0, uint64(key)), uint64(i))
		if s.operands[first].elements {
			out = s.appendElements(out, first, row, signature)
		} else if !s.failsByNull(equalities, first, row) {
			for _, hashes := range s.hashes[first : first+len(equalities)] {
				signature = vector.Mix(signature, hashes[row])
			}
			out = append(out, signature)
		}
		first += len(equalities)
	}
	return out
}

func (s *signer) failsByNull(equalities []equality, first, row int) bool {
	for i, e := range equalities {
		if !e.nullSafe && s.values[first+i].IsNull(row) {
			return true
		}
	}
	return false
}

func (s *signer) appendElements(out []uint64, operand, row int, seed uint64) []uint64 {
	arrays, elements := s.values[operand], s.elements[operand]
	if arrays.IsNull(row) {
		return out
	}
	from, to := kernel.Range(arrays, row)
	elements.Slice(arrays.Children[0], from, to)
	s.elementHashes = hashesOf(s.elementHashes, elements)
	first := len(out)
	for i, hash := range s.elementHashes {
		if !elements.IsNull(i) {
			out = append(out, vector.Mix(seed, hash))
		}
	}
	slices.Sort(out[first:])
	return out[:first+len(slices.Compact(out[first:]))]
}

func (s *signer) nullsOf(row int) (nulls nullPattern) {
	for i, v := range s.values {
		if v.IsNull(row) {
			nulls |= 1 << i
		}
	}
	return nulls
}

// lenientSignature is that of a row in a pair whose rows have the given NULLs: only the other operands have to agree.
func (s *signer) lenientSignature(row int, key int32, build, probe nullPattern) uint64 {
	signature := vector.Mix(vector.Mix(0, uint64(key)), uint64(build))
	for i, hashes := range s.hashes {
		if (build|probe)>>i&1 == 0 {
			signature = vector.Mix(signature, hashes[row])
		}
	}
	return signature
}
