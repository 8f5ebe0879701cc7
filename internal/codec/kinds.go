package codec

import (
	"encoding"
	"reflect"
	"slices"
	"time"
	"unsafe"
)

func (rules *Rules) lockedCoder(t reflect.Type) *coder {
	rules.mu.Lock()
	defer rules.mu.Unlock()
	return rules.coder(t)
}

// coder notes a type before it looks inside, so the type may refer to itself.
func (rules *Rules) coder(t reflect.Type) *coder {
	if rules.coders[t] == nil {
		c := &coder{}
		rules.coders[t] = c
		*c = rules.compile(t)
	}
	return rules.coders[t]
}

func (rules *Rules) compile(t reflect.Type) coder {
	switch kind := t.Kind(); {
	case t == reflect.TypeFor[time.Time]():
		return timeCoder()
	case marshalsItself(t):
		return marshalerCoder(t)
	case isPlain(t):
		return plainCoder(int(t.Size()))
	case kind == reflect.String:
		return coder{
			func(w *writer, p unsafe.Pointer) { w.text(*(*string)(p)) },
			func(r *reader, p unsafe.Pointer) { *(*string)(p) = r.text() },
		}
	case kind == reflect.Array, kind == reflect.Struct && t.PkgPath() != "unique":
		return rules.partsCoder(partsOf(t))
	case kind == reflect.Pointer:
		return rules.pointerCoder(t)
	case kind == reflect.Slice:
		return rules.sliceCoder(t)
	case kind == reflect.Map:
		return rules.mapCoder(t)
	case kind == reflect.Interface:
		return rules.interfaceCoder(t)
	}
	return coder{func(w *writer, p unsafe.Pointer) {
		if !reflect.NewAt(t, p).Elem().IsZero() {
			w.fail(ErrUnsupported.Errorf("a %s cannot be written to disk or sent to another process", t))
		}
	}, func(*reader, unsafe.Pointer) {}}
}

func (w *writer) text(s string) {
	w.count(len(s))
	w.out = append(w.out, s...)
}

func (r *reader) text() string { return string(r.take(r.count(len(r.in)))) }

// part is a field of a struct, or an element of an array.
type part struct {
	typ    reflect.Type
	offset uintptr
}

func partsOf(t reflect.Type) (parts []part) {
	if t.Kind() == reflect.Array {
		for i := range t.Len() {
			parts = append(parts, part{t.Elem(), uintptr(i) * t.Elem().Size()})
		}
		return parts
	}
	for f := range t.Fields() {
		if f.Name != "_" {
			parts = append(parts, part{f.Type, f.Offset})
		}
	}
	return parts
}

// isPlain reports whether a value is its bytes, with no pointer and no padding among them.
func isPlain(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Array:
		return isPlain(t.Elem())
	case reflect.Struct:
		size := uintptr(0)
		for _, p := range partsOf(t) {
			if size += p.typ.Size(); !isPlain(p.typ) {
				return false
			}
		}
		return size == t.Size()
	}
	return t.Kind() <= reflect.Complex128
}

func bytesAt(p unsafe.Pointer, n int) []byte { return unsafe.Slice((*byte)(p), n) }

func plainCoder(size int) coder {
	return coder{
		func(w *writer, p unsafe.Pointer) { w.out = append(w.out, bytesAt(p, size)...) },
		func(r *reader, p unsafe.Pointer) { copy(bytesAt(p, size), r.take(size)) },
	}
}

func (rules *Rules) partsCoder(parts []part) coder {
	coders := make([]*coder, len(parts))
	for i, p := range parts {
		coders[i] = rules.coder(p.typ)
	}
	return coder{func(w *writer, p unsafe.Pointer) {
		for i, c := range coders {
			c.write(w, unsafe.Add(p, parts[i].offset))
		}
	}, func(r *reader, p unsafe.Pointer) {
		for i, c := range coders {
			c.read(r, unsafe.Add(p, parts[i].offset))
		}
	}}
}

func (rules *Rules) pointerCoder(t reflect.Type) coder {
	target := rules.coder(t.Elem())
	return coder{func(w *writer, p unsafe.Pointer) {
		if to := *(*unsafe.Pointer)(p); w.length(0, to == nil) {
			w.below(target, to)
		}
	}, func(r *reader, p unsafe.Pointer) {
		if r.count(1) == 1 {
			*(*unsafe.Pointer)(p) = reflect.New(t.Elem()).UnsafePointer()
			r.below(target, *(*unsafe.Pointer)(p))
		}
	}}
}

// elementsAt returns the start and length of a slice of any type.
func elementsAt(p unsafe.Pointer) (first unsafe.Pointer, n int) {
	header := *(*[]byte)(p)
	return unsafe.Pointer(unsafe.SliceData(header)), len(header)
}

func (rules *Rules) sliceCoder(t reflect.Type) coder {
	element, size, plain := rules.coder(t.Elem()), int(t.Elem().Size()), isPlain(t.Elem())
	return coder{func(w *writer, p unsafe.Pointer) {
		first, n := elementsAt(p)
		if w.length(n, first == nil); plain {
			w.out = append(w.out, bytesAt(first, n*size)...)
			return
		}
		for i := range n {
			w.below(element, unsafe.Add(first, i*size))
		}
	}, func(r *reader, p unsafe.Pointer) {
		n := r.length(size == 0)
		if n < 0 {
			return
		}
		made := reflect.MakeSlice(t, n, n)
		if reflect.NewAt(t, p).Elem().Set(made); plain {
			copy(bytesAt(made.UnsafePointer(), n*size), r.take(n*size))
			return
		}
		for i := range n {
			r.below(element, unsafe.Add(made.UnsafePointer(), i*size))
		}
	}}
}

func (rules *Rules) mapCoder(t reflect.Type) coder {
	keys, values := rules.coder(t.Key()), rules.coder(t.Elem())
	return coder{func(w *writer, p unsafe.Pointer) {
		m, key, value := reflect.NewAt(t, p).Elem(), reflect.New(t.Key()), reflect.New(t.Elem())
		w.length(m.Len(), m.IsNil())
		for entry := m.MapRange(); w.err == nil && entry.Next(); {
			key.Elem().SetIterKey(entry)
			value.Elem().SetIterValue(entry)
			w.below(keys, key.UnsafePointer())
			w.below(values, value.UnsafePointer())
		}
	}, func(r *reader, p unsafe.Pointer) {
		n := r.length(t.Key().Size()+t.Elem().Size() == 0)
		if n < 0 {
			return
		}
		m := reflect.MakeMap(t)
		for reflect.NewAt(t, p).Elem().Set(m); n > 0 && r.err == nil; n-- {
			key, value := reflect.New(t.Key()), reflect.New(t.Elem())
			r.below(keys, key.UnsafePointer())
			if r.below(values, value.UnsafePointer()); !key.Elem().Comparable() {
				r.malformed()
				return
			}
			m.SetMapIndex(key.Elem(), value.Elem())
		}
	}}
}

func (rules *Rules) interfaceCoder(t reflect.Type) coder {
	return coder{func(w *writer, p unsafe.Pointer) {
		held := reflect.NewAt(t, p).Elem().Elem()
		if !held.IsValid() {
			w.count(0)
			return
		}
		at := slices.Index(rules.members, held.Type())
		if w.count(at + 1); at < 0 {
			w.fail(ErrUnsupported.Errorf("a %s inside an interface cannot be written to disk or sent to another process", held.Type()))
			return
		}
		value := reflect.New(held.Type())
		value.Elem().Set(held)
		w.below(rules.lockedCoder(held.Type()), value.UnsafePointer())
	}, func(r *reader, p unsafe.Pointer) {
		at := r.count(len(rules.members)) - 1
		if at < 0 {
			return
		} else if !rules.members[at].Implements(t) {
			r.malformed()
			return
		}
		value := reflect.New(rules.members[at])
		r.below(rules.lockedCoder(rules.members[at]), value.UnsafePointer())
		reflect.NewAt(t, p).Elem().Set(value.Elem())
	}}
}

type marshaler interface {
	encoding.BinaryMarshaler
	encoding.BinaryUnmarshaler
}

// marshalsItself leaves out a struct that embeds another, whose methods may cover only that part.
func marshalsItself(t reflect.Type) bool {
	if t.Kind() != reflect.Struct || isPlain(t) || !reflect.PointerTo(t).Implements(reflect.TypeFor[marshaler]()) {
		return false
	}
	return !slices.ContainsFunc(slices.Collect(t.Fields()), func(f reflect.StructField) bool { return f.Anonymous })
}

func marshalerCoder(t reflect.Type) coder {
	return coder{func(w *writer, p unsafe.Pointer) {
		data, err := reflect.NewAt(t, p).Interface().(marshaler).MarshalBinary()
		w.fail(err)
		w.text(string(data))
	}, func(r *reader, p unsafe.Pointer) {
		if data := r.text(); r.err == nil {
			r.err = reflect.NewAt(t, p).Interface().(marshaler).UnmarshalBinary([]byte(data))
		}
	}}
}
