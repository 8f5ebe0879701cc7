package kernel

import (
	"sync"
	"unsafe"

	"github.com/flint/flint/internal/vector"
)

// buffer is the room in which the rows of one batch are built, one after the other.
type buffer []byte

var buffers = sync.Pool{New: func() any { return new(buffer) }}

func (b *buffer) giveBack() {
	const largestKept = 64 << 10
	if cap(*b) <= largestKept {
		buffers.Put(b)
	}
}

// keep grows the buffer if a result did not fit. It does not take the result's own room, which may be an argument's.
func (b *buffer) keep(result []byte, err error) ([]byte, error) {
	if len(result) > cap(*b) {
		*b = make([]byte, 0, 2*len(result))
	}
	return result, err
}

// Text1 is Strict1 for a body that appends its result to dst, which is empty.
func Text1[A Value](body func(dst []byte, a A) ([]byte, error)) Func {
	return func(args []*vector.Vector, n int, out *vector.Vector) error {
		dst := buffers.Get().(*buffer)
		defer dst.giveBack()
		return runStrict1(args, n, out, func(a A) ([]byte, error) { return dst.keep(body(*dst, a)) })
	}
}

// Text2 is Text1 for two arguments.
func Text2[A, B Value](body func(dst []byte, a A, b B) ([]byte, error)) Func {
	return func(args []*vector.Vector, n int, out *vector.Vector) error {
		dst := buffers.Get().(*buffer)
		defer dst.giveBack()
		return runStrict2(args, n, out, func(a A, b B) ([]byte, error) { return dst.keep(body(*dst, a, b)) })
	}
}

// Text3 is Text1 for three arguments.
func Text3[A, B, C Value](body func(dst []byte, a A, b B, c C) ([]byte, error)) Func {
	return func(args []*vector.Vector, n int, out *vector.Vector) error {
		dst := buffers.Get().(*buffer)
		defer dst.giveBack()
		return runStrict3(args, n, out, func(a A, b B, c C) ([]byte, error) { return dst.keep(body(*dst, a, b, c)) })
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
		dst := buffers.Get().(*buffer)
		defer dst.giveBack()
		begin(args, n, out)
		return Each(out, func(row int) error {
			result, err := dst.keep(body(*dst, args, row))
			if err == nil {
				out.SetBytes(row, result)
			}
			return err
		})
	}
}

// Append1 is Text1 for a body that always has a result.
func Append1[A Value](body func(dst []byte, a A) []byte) Func {
	return Text1(func(dst []byte, a A) ([]byte, error) { return body(dst, a), nil })
}

// Part is Strict for a result that is a part of the first argument, whose storage it shares. The body is handed that
// argument, and returns a slice of it.
func Part(body func(text []byte, args []*vector.Vector, row int) ([]byte, error)) Func {
	return func(args []*vector.Vector, n int, out *vector.Vector) error {
		Begin(args, n, out)
		out.ShareBuffers(args[0])
		views, mask, results := vector.Values[vector.View](args[0]), args[0].Mask(), vector.Values[vector.View](out)
		return Each(out, func(row int) error {
			view := &views[row&mask]
			text := view.Bytes(args[0].Buffers)
			part, err := body(text, args, row)
			if err == nil {
				results[row] = vector.MakeView(part, int(view.Buffer), int(view.Offset)+offsetIn(text, part))
			}
			return err
		})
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
