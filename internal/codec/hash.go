package codec

import (
	"math"
	"math/bits"
	"reflect"
	"unsafe"

	"github.com/zeebo/xxh3"
)

// Mix returns a hash of two words.
func Mix(a, b uint64) uint64 {
	hi, lo := bits.Mul64(a^0x9E3779B97F4A7C15, 0xD6E8FEB86659FD93)
	hi, lo = bits.Mul64(hi^lo^b, 0xA0761D6478BD642F)
	return hi ^ lo
}

// Hasher returns a function whose result is the same for equal keys, in every process. It refuses a type that ==
// compares by address, as a copy of such a key is another key.
func Hasher[K comparable]() (func(K) uint64, error) {
	t := reflect.TypeFor[K]()
	leaves, err := leavesOf(t, t, 0)
	switch {
	case err != nil:
		return nil, err
	case t.Kind() == reflect.String:
		return func(key K) uint64 { return xxh3.HashString(*(*string)(unsafe.Pointer(&key))) }, nil
	case t.Kind() <= reflect.Uintptr && t.Size() == 8:
		return func(key K) uint64 { return Mix(0, *(*uint64)(unsafe.Pointer(&key))) }, nil
	}
	return func(key K) (hash uint64) {
		for _, l := range leaves {
			hash = Mix(hash, l.word(unsafe.Add(unsafe.Pointer(&key), l.offset)))
		}
		return hash
	}, nil
}

type leaf struct {
	kind         reflect.Kind
	offset, size uintptr
}

func (l leaf) word(p unsafe.Pointer) uint64 {
	switch {
	case l.kind == reflect.String:
		return xxh3.HashString(*(*string)(p))
	case l.kind == reflect.Float32:
		return math.Float64bits(float64(*(*float32)(p)) + 0) // adding 0 makes the two zeros one
	case l.kind == reflect.Float64:
		return math.Float64bits(*(*float64)(p) + 0)
	case l.size == 8:
		return *(*uint64)(p)
	case l.size == 4:
		return uint64(*(*uint32)(p))
	case l.size == 2:
		return uint64(*(*uint16)(p))
	}
	return uint64(*(*uint8)(p))
}

func leavesOf(key, t reflect.Type, offset uintptr) (leaves []leaf, err error) {
	switch kind := t.Kind(); {
	case kind <= reflect.Float64 || kind == reflect.String:
		return []leaf{{kind, offset, t.Size()}}, nil
	case kind != reflect.Struct && kind != reflect.Array:
		return nil, ErrUnsupported.Errorf("%s cannot be a key, because of the %s in it; make keys of integers, floats, "+
			"booleans and strings, and of structs and arrays of those", key, t)
	}
	for _, p := range partsOf(t) {
		inner, err := leavesOf(key, p.typ, offset+p.offset)
		if err != nil {
			return nil, err
		}
		leaves = append(leaves, inner...)
	}
	return leaves, nil
}
