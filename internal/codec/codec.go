package codec

import (
	"encoding/binary"
	"reflect"
	"sync"
	"time"
	"unsafe"

	"github.com/flint/flint/types"
)

const (
	// ErrUnsupported refuses a value that bytes cannot stand for.
	ErrUnsupported types.ErrorClass = "ENCODER_NOT_FOUND"
	errMalformed   types.ErrorClass = "MALFORMED_ENCODING"
	// maxDepth ends a cycle of pointers before it ends the stack.
	maxDepth = 50_000
)

// Rules say how interfaces, and types with an identity, are written. They are safe for concurrent use once set up.
type Rules struct {
	members []reflect.Type
	mu      sync.Mutex
	coders  map[reflect.Type]*coder
}

// NewRules returns rules under which an interface may hold a value of a basic type, or of the type of an example.
func NewRules(examples ...any) *Rules {
	r := &Rules{coders: map[reflect.Type]*coder{}}
	basic := []any{
		false, "", 0, int8(0), int16(0), int32(0), int64(0), uint(0), uint8(0), uint16(0), uint32(0), uint64(0),
		float32(0), 0.0, []byte{}, []any{}, map[string]any{}, time.Time{}, time.Duration(0),
	}
	for _, example := range append(basic, examples...) {
		r.members = append(r.members, reflect.TypeOf(example))
	}
	return r
}

// Substitute has each T written as an S. It must come before the first use of the rules.
func Substitute[T, S any](rules *Rules, to func(T) (S, error), from func(S) (T, error)) {
	inner := sync.OnceValue(func() Codec[S] { return For[S](rules) })
	rules.coders[reflect.TypeFor[T]()] = &coder{
		write: func(w *writer, p unsafe.Pointer) {
			substitute, err := to(*(*T)(p))
			if w.fail(err); w.err == nil {
				inner().coder.write(w, unsafe.Pointer(&substitute))
			}
		},
		read: func(r *reader, p unsafe.Pointer) {
			var substitute S
			if inner().coder.read(r, unsafe.Pointer(&substitute)); r.err == nil {
				*(*T)(p), r.err = from(substitute)
			}
		},
	}
}

// Codec writes and reads values of one type. Goroutines may share one.
type Codec[T any] struct{ coder *coder }

// For returns the codec of a type. A value that cannot be written is refused only when that is tried.
func For[T any](rules *Rules) Codec[T] { return Codec[T]{rules.lockedCoder(reflect.TypeFor[T]())} }

// Append writes values until out has at least limit bytes, and returns how many it wrote: at least one.
func (c Codec[T]) Append(out []byte, values []T, limit int) (_ []byte, n int, err error) {
	w := &writer{out: out}
	for n < len(values) && w.err == nil && (n == 0 || len(w.out) < limit) {
		c.coder.write(w, unsafe.Pointer(&values[n]))
		n++
	}
	return w.out, n, w.err
}

// Read fills values, which must be zero, from all of in. They share nothing with it.
func (c Codec[T]) Read(values []T, in []byte) error {
	r := &reader{in: in}
	for i := 0; i < len(values) && r.err == nil; i++ {
		c.coder.read(r, unsafe.Pointer(&values[i]))
	}
	if len(r.in) > 0 {
		r.malformed()
	}
	return r.err
}

// Marshal returns the bytes of one value.
func Marshal[T any](rules *Rules, value T) ([]byte, error) {
	out, _, err := For[T](rules).Append(nil, []T{value}, 0)
	return out, err
}

// Unmarshal undoes Marshal.
func Unmarshal[T any](rules *Rules, in []byte) (T, error) {
	var value [1]T
	err := For[T](rules).Read(value[:], in)
	return value[0], err
}

type coder struct {
	write func(*writer, unsafe.Pointer)
	read  func(*reader, unsafe.Pointer)
}

// writer keeps its first error, after which nothing that it holds matters.
type writer struct {
	out   []byte
	depth int
	err   error
}

func (w *writer) fail(err error) {
	if w.err == nil {
		w.err = err
	}
}

func (w *writer) count(n int) { w.out = binary.AppendUvarint(w.out, uint64(n)) }

// length writes 0 for nil, and otherwise one more than n. It reports whether contents are to follow.
func (w *writer) length(n int, isNil bool) bool {
	if isNil {
		n = -1
	}
	w.count(n + 1)
	return !isNil
}

// below writes what a pointer, slice, map or interface refers to.
func (w *writer) below(c *coder, p unsafe.Pointer) {
	if w.depth++; w.depth > maxDepth {
		w.fail(ErrUnsupported.Errorf("a value refers to itself, or is nested over %d deep", maxDepth))
	}
	if w.err == nil {
		c.write(w, p)
	}
	w.depth--
}

// reader keeps its first error, after which it reads only zeros.
type reader struct {
	in    []byte
	depth int
	err   error
}

func (r *reader) malformed() {
	if r.in = nil; r.err == nil {
		r.err = errMalformed.Errorf("some bytes are not the encoding of the value that was expected")
	}
}

func (r *reader) count(most int) int {
	n, size := binary.Uvarint(r.in)
	if size <= 0 || n > uint64(most) {
		r.malformed()
		return 0
	}
	r.in = r.in[size:]
	return int(n)
}

// length returns -1 for nil. Every element takes at least a byte, unless it is empty.
func (r *reader) length(empty bool) int {
	if empty {
		return r.count(1<<31-1) - 1
	}
	return r.count(len(r.in)) - 1
}

func (r *reader) take(n int) []byte {
	if n > len(r.in) {
		r.malformed()
		return nil
	}
	taken := r.in[:n]
	r.in = r.in[n:]
	return taken
}

func (r *reader) below(c *coder, p unsafe.Pointer) {
	if r.depth++; r.depth > maxDepth {
		r.malformed()
	}
	if r.err == nil {
		c.read(r, p)
	}
	r.depth--
}
