package kernel

import (
	"unsafe"

	"github.com/flint/flint/internal/vector"
)

// Text1 is Strict1 for a body that appends its result to dst, which is empty.
func Text1[A Value](body func(dst []byte, a A) ([]byte, error)) Func {
	return func(args []*vector.Vector, n int, out *vector.Vector) error {
		Begin(args, n, out)
		a := columnOf[A](args[0])
		w, nulls := NewTextWriter(out), out.Nulls
		for row := range n {
			if nulls != nil && nulls[row] {
				continue
			}
			if text, err := body(w.Room(), a.at(row)); err == nil {
				w.Set(row, text)
			} else if err = settle(err, out, row); err != nil {
				return err
			}
		}
		w.Close()
		return nil
	}
}

// Text2 is Text1 for two arguments.
func Text2[A, B Value](body func(dst []byte, a A, b B) ([]byte, error)) Func {
	return func(args []*vector.Vector, n int, out *vector.Vector) error {
		Begin(args, n, out)
		a, b := columnOf[A](args[0]), columnOf[B](args[1])
		w, nulls := NewTextWriter(out), out.Nulls
		for row := range n {
			if nulls != nil && nulls[row] {
				continue
			}
			if text, err := body(w.Room(), a.at(row), b.at(row)); err == nil {
				w.Set(row, text)
			} else if err = settle(err, out, row); err != nil {
				return err
			}
		}
		w.Close()
		return nil
	}
}

// Text3 is Text1 for three arguments.
func Text3[A, B, C Value](body func(dst []byte, a A, b B, c C) ([]byte, error)) Func {
	return func(args []*vector.Vector, n int, out *vector.Vector) error {
		Begin(args, n, out)
		a, b, c := columnOf[A](args[0]), columnOf[B](args[1]), columnOf[C](args[2])
		w, nulls := NewTextWriter(out), out.Nulls
		for row := range n {
			if nulls != nil && nulls[row] {
				continue
			}
			if text, err := body(w.Room(), a.at(row), b.at(row), c.at(row)); err == nil {
				w.Set(row, text)
			} else if err = settle(err, out, row); err != nil {
				return err
			}
		}
		w.Close()
		return nil
	}
}

// Appender is a body that reads a row of the arguments for itself, and appends its result to dst, which is empty.
type Appender func(dst []byte, args []*vector.Vector, row int) ([]byte, error)

// Text is Text1 for any number of arguments.
func Text(body Appender) Func { return appending(Begin, body) }

// TextRows is Text, except that the body also sees the rows with NULL arguments.
func TextRows(body Appender) Func {
	return appending(func(_ []*vector.Vector, n int, out *vector.Vector) { out.Reset(n) }, body)
}

func appending(begin func(args []*vector.Vector, n int, out *vector.Vector), body Appender) Func {
	return func(args []*vector.Vector, n int, out *vector.Vector) error {
		begin(args, n, out)
		w, nulls := NewTextWriter(out), out.Nulls
		for row := range n {
			if nulls != nil && nulls[row] {
				continue
			}
			if text, err := body(w.Room(), args, row); err == nil {
				w.Set(row, text)
			} else if err = settle(err, out, row); err != nil {
				return err
			}
		}
		w.Close()
		return nil
	}
}

// Append1 is Text1 for a body that always has a result.
func Append1[A Value](body func(dst []byte, a A) []byte) Func {
	return func(args []*vector.Vector, n int, out *vector.Vector) error {
		Begin(args, n, out)
		a := columnOf[A](args[0])
		w, nulls := NewTextWriter(out), out.Nulls
		for row := range n {
			if nulls == nil || !nulls[row] {
				w.Set(row, body(w.Room(), a.at(row)))
			}
		}
		w.Close()
		return nil
	}
}

// Join gives each row of out that is not NULL the strings of the parts, with any separator between them.
func Join(separator *vector.Vector, parts []*vector.Vector, out *vector.Vector) error {
	pieces := make([]Texts, 0, 8)
	for i, part := range parts {
		if i > 0 && separator != nil {
			pieces = append(pieces, TextsOf(separator))
		}
		pieces = append(pieces, TextsOf(part))
	}
	w := NewTextWriter(out)
	for row := range out.Len() {
		if out.Nulls != nil && out.Nulls[row] {
			continue
		}
		text := w.Room()
		for i := range pieces {
			text = pieces[i].appendTo(text, row)
			if len(text) > MaxLength {
				return CheckLength(int64(len(text)))
			}
		}
		w.Set(row, text)
	}
	w.Close()
	return nil
}

// Part is Strict for a result that is a part of the first argument, whose storage it shares. The body is handed that
// argument, and returns a slice of it.
func Part(body func(text []byte, args []*vector.Vector, row int) ([]byte, error)) Func {
	return func(args []*vector.Vector, n int, out *vector.Vector) error {
		Begin(args, n, out)
		out.ShareBuffers(args[0])
		texts, results, nulls := TextsOf(args[0]), vector.Values[vector.View](out), out.Nulls
		for row := range results {
			if nulls != nil && nulls[row] {
				continue
			}
			text, place := texts.Locate(row)
			part, err := body(text, args, row)
			if err != nil {
				if err = settle(err, out, row); err != nil {
					return err
				}
			} else if len(part) > 0 {
				place.SetView(&results[row], offsetIn(text, part), len(part))
			}
		}
		return nil
	}
}

func offsetIn(whole, part []byte) int {
	return int(uintptr(unsafe.Pointer(unsafe.SliceData(part))) - uintptr(unsafe.Pointer(unsafe.SliceData(whole))))
}

// Cached returns a function, for one goroutine, that compiles a pattern or format only the first time that it sees it.
func Cached[T any](compile func(text string) (T, error)) func(text []byte) (T, error) {
	const capacity = 64
	known := map[string]T{}
	var last T
	var lastText string
	return func(text []byte) (T, error) {
		if len(known) > 0 && lastText == string(text) {
			return last, nil
		}
		key := string(text)
		compiled, ok := known[key]
		if !ok {
			var err error
			if compiled, err = compile(key); err != nil {
				return compiled, err
			}
			if len(known) == capacity {
				clear(known)
			}
			known[key] = compiled
		}
		last, lastText = compiled, key
		return compiled, nil
	}
}
