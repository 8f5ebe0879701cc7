package codec

import (
	"reflect"
	"time"
	"unsafe"
)

// Sizer estimates the memory that values take. It is not safe for concurrent use.
type Sizer[T any] struct {
	beyond measure
	walk   walk
}

// A measure returns the bytes that a value refers to. It is nil for a type that refers to none.
type measure func(*walk, unsafe.Pointer) int64

// walk notes where it has been only when it is deep, so that flat values cost nothing and cycles still end.
type walk struct {
	depth    int
	seen     map[unsafe.Pointer]bool
	measures map[reflect.Type]*measure
}

// NewSizer returns a sizer.
func NewSizer[T any]() *Sizer[T] {
	s := &Sizer[T]{walk: walk{measures: map[reflect.Type]*measure{}, seen: map[unsafe.Pointer]bool{}}}
	s.beyond = *s.walk.measure(reflect.TypeFor[T]())
	return s
}

// Fixed reports whether all values have the same size.
func (s *Sizer[T]) Fixed() bool { return s.beyond == nil }

// Size returns the bytes of some values, and of what they refer to.
func (s *Sizer[T]) Size(values []T) int64 {
	size := int64(len(values)) * int64(unsafe.Sizeof(*new(T)))
	for i := 0; s.beyond != nil && i < len(values); i++ {
		size += s.beyond(&s.walk, unsafe.Pointer(&values[i]))
	}
	if len(s.walk.seen) > 0 {
		clear(s.walk.seen)
	}
	return size
}

func (w *walk) measure(t reflect.Type) *measure {
	if w.measures[t] == nil {
		// What is being compiled refers to itself only through a pointer, so it is not nil in the end.
		m := measure(func(*walk, unsafe.Pointer) int64 { return 0 })
		w.measures[t] = &m
		m = w.compile(t)
	}
	return w.measures[t]
}

// values measures n values that lie side by side, and are referred to.
func (w *walk) values(m measure, first unsafe.Pointer, n int, size uintptr) int64 {
	const shallow = 4
	if w.depth > shallow {
		if w.seen[first] || w.depth > maxDepth {
			return 0
		}
		w.seen[first] = true
	}
	total := int64(n) * int64(size)
	w.depth++
	for i := 0; m != nil && i < n; i++ {
		total += m(w, unsafe.Add(first, uintptr(i)*size))
	}
	w.depth--
	return total
}

// copyOf measures a value that has no address.
func (w *walk) copyOf(v reflect.Value) int64 {
	m := *w.measure(v.Type())
	if m == nil {
		return int64(v.Type().Size())
	}
	held := reflect.New(v.Type())
	held.Elem().Set(v)
	return w.values(m, held.UnsafePointer(), 1, v.Type().Size())
}

func (w *walk) compile(t reflect.Type) measure {
	if isPlain(t) || t == reflect.TypeFor[time.Time]() {
		return nil
	}
	switch t.Kind() {
	case reflect.String:
		return func(_ *walk, p unsafe.Pointer) int64 { return int64(len(*(*string)(p))+7) &^ 7 }
	case reflect.Struct, reflect.Array:
		return w.parts(partsOf(t))
	case reflect.Pointer:
		target, size := w.measure(t.Elem()), t.Elem().Size()
		return func(w *walk, p unsafe.Pointer) int64 {
			if to := *(*unsafe.Pointer)(p); to != nil {
				return w.values(*target, to, 1, size)
			}
			return 0
		}
	case reflect.Slice:
		element, size := w.measure(t.Elem()), t.Elem().Size()
		return func(w *walk, p unsafe.Pointer) int64 {
			first, n := elementsAt(p)
			spare := min(cap(*(*[]byte)(p))-n, n) // any more is likely to be part of another slice
			return w.values(*element, first, n, size) + int64(spare)*int64(size)
		}
	case reflect.Map:
		entries := measure(func(w *walk, p unsafe.Pointer) (size int64) {
			for key, value := range reflect.NewAt(t, unsafe.Pointer(&p)).Elem().Seq2() {
				size += w.copyOf(key) + w.copyOf(value) + int64(t.Key().Size()+t.Elem().Size())/2
			}
			return size
		})
		const header = 48
		return func(w *walk, p unsafe.Pointer) int64 { return w.values(entries, *(*unsafe.Pointer)(p), 1, header) }
	case reflect.Interface:
		return func(w *walk, p unsafe.Pointer) int64 {
			if held := reflect.NewAt(t, p).Elem().Elem(); held.IsValid() {
				return w.copyOf(held)
			}
			return 0
		}
	}
	return nil
}

func (w *walk) parts(all []part) measure {
	var offsets []uintptr
	var measures []*measure
	for _, p := range all {
		if m := w.measure(p.typ); *m != nil {
			offsets, measures = append(offsets, p.offset), append(measures, m)
		}
	}
	if measures == nil {
		return nil
	}
	return func(w *walk, p unsafe.Pointer) (size int64) {
		for i, m := range measures {
			size += (*m)(w, unsafe.Add(p, offsets[i]))
		}
		return size
	}
}
