package sketch

import (
	"cmp"
	"encoding/binary"
	"math"
	"slices"
	"unsafe"

	"github.com/apache/datasketches-go/kll"
)

var kllFamily = family{"KLL", "KLL_INVALID_INPUT_SKETCH_BUFFER"}

// item is a type that KLL sketches hold.
type item interface{ int64 | float32 | float64 }

// items tells the library how they are encoded. Unlike its own, this believes no count that the bytes cannot hold.
type items[T item] struct{}

func (items[T]) SizeOf(value T) int { return int(unsafe.Sizeof(value)) }

func (s items[T]) SizeOfMany(encoded []byte, offset, count int) (int, error) {
	size := count * s.SizeOf(0)
	if count < 0 || size > len(encoded)-offset {
		return 0, errLayout
	}
	return size, nil
}

func (items[T]) SerializeManyToSlice(values []T) []byte {
	encoded, _ := binary.Append(nil, binary.LittleEndian, values) // which fails only for a type of no fixed size
	return encoded
}

func (s items[T]) SerializeOneToSlice(value T) []byte { return s.SerializeManyToSlice([]T{value}) }

func (s items[T]) DeserializeManyFromSlice(encoded []byte, offset, count int) ([]T, error) {
	if _, err := s.SizeOfMany(encoded, offset, count); err != nil {
		return nil, err
	}
	values := make([]T, count)
	_, err := binary.Decode(encoded[offset:], binary.LittleEndian, values)
	return values, err
}

// decodeKLL refuses a sketch of items of another width. Those of one width cannot be told apart.
func decodeKLL[T item](encoded []byte) (*kll.ItemsSketch[T], error) {
	return guarded(kllFamily, func() (*kll.ItemsSketch[T], error) {
		sketch, err := kll.NewKllItemsSketchFromSlice(slices.Clip(encoded), cmp.Less[T], items[T]{})
		if err != nil {
			return nil, err
		}
		size, err := sketch.GetSerializedSizeBytes()
		if err == nil && size != len(encoded) {
			return nil, errLayout
		}
		return sketch, err
	})
}

// kllState becomes the first sketch that it merges, unless it has begun.
type kllState[T item] struct {
	sketch   *kll.ItemsSketch[T]
	ofFloats bool
}

// leastLevel is how few items a level may have room for. Spark knows no other value.
const leastLevel = 8

func (s *kllState[T]) begin(k uint16) (err error) {
	s.sketch, err = kll.NewKllItemsSketch(k, leastLevel, cmp.Less[T], items[T]{})
	return err
}

func (s *kllState[T]) add(value []byte) error {
	if !s.ofFloats {
		s.sketch.Update(T(integerOf(value)))
	} else if number := floatOf(value); !math.IsNaN(number) {
		s.sketch.Update(T(number))
	}
	return nil
}

func (s *kllState[T]) merge(encoded []byte) error {
	other, err := decodeKLL[T](encoded)
	if err != nil {
		return err
	}
	if s.sketch == nil {
		s.sketch = other
		return nil
	}
	return kllFamily.guard(func() error {
		s.sketch.Merge(other)
		return nil
	})
}

func (s *kllState[T]) encode() ([]byte, error) {
	if s.sketch == nil {
		if err := s.begin(usualK); err != nil {
			return nil, err
		}
	}
	return guarded(kllFamily, s.sketch.ToSlice)
}

func (s *kllState[T]) bytes() int64 {
	const overhead = 200
	return overhead + 8*(int64(s.sketch.GetK())+int64(s.sketch.GetNumRetained()))
}
