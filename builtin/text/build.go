package text

import (
	"bytes"
	"math"
	"slices"

	"github.com/flint/flint/builtin"
	"github.com/flint/flint/builtin/declare"
	"github.com/flint/flint/internal/kernel"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

func init() {
	declare.Register(declare.Function{
		Sig: "concat_ws(separator STRING, parts STRING|ARRAY<STRING>...) STRING", Traits: declare.Total,
		Doc:      "Joins strings, and the elements of arrays, with a separator. It leaves out the NULLs.",
		Examples: "concat_ws('-', 'a', NULL, array('b', 'c')) => a-b-c", Compile: separating,
	}, declare.Function{
		Sig: "repeat(str STRING, n INT) STRING", Traits: declare.Strict,
		Doc: "Joins n copies of str.", Examples: "repeat('ab', 2) => abab", Kernel: kernel.Text2(appendCopies),
	}, declare.Function{
		Sig: "space(n INT) STRING", Traits: declare.Strict, Doc: "Returns n spaces.", Examples: "length(space(3)) => 3",
		Kernel: kernel.Text1(func(dst []byte, n int32) ([]byte, error) { return appendCopies(dst, []byte(" "), n) }),
	}, declare.Function{
		Sig: "replace(str STRING, old STRING, new STRING = '') STRING", Traits: declare.Strict,
		Doc: "Replaces every occurrence of old.", Examples: "replace('banana', 'an', 'o') => booa",
		Kernel: kernel.Text3(appendReplaced),
	}, declare.Function{
		Sig: "overlay(str STRING, new STRING, pos INT, len INT = -1) SAME\n" +
			"overlay(str BINARY, new BINARY, pos INT, len INT = -1) SAME", Traits: declare.Safe,
		Doc:      "Replaces len characters from a position on; by default, as many as new has.",
		Examples: "overlay('abcdef' PLACING 'XY' FROM 2) => aXYdef", Kernel: kernel.Text(appendOverlaid),
	}, declare.Function{
		Sig: "elt(n INT, first STRING|BINARY, others STRING|BINARY...) STRING or BINARY",
		Doc: "Returns the n-th of the other arguments.", Examples: "elt(2, 'a', 'b') => b",
		Result: func(_ *builtin.Call, params []types.Type) (types.Type, error) {
			return declare.TextOrBinary(params[1:]), nil
		},
		Compile: func(call *builtin.Call) (kernel.Func, error) {
			return kernel.Rows(func(args []*vector.Vector, row int) ([]byte, error) {
				if args[0].IsNull(row) {
					return nil, kernel.ErrNull
				}
				n := args[0].Integer(row)
				if n < 1 || n >= int64(len(args)) {
					return nil, kernel.Raise(call.ANSI).Errorf("INVALID_ARRAY_INDEX", "elt has no argument %d of %d", n, len(args)-1)
				}
				return args[n].Bytes(row), kernel.NullUnless(!args[n].IsNull(row))
			}), nil
		},
	}, declare.Function{
		Sig: "quote(str STRING) STRING", Traits: declare.Safe,
		Doc: "Puts str in single quotes, and a backslash before each one in it.", Examples: `quote("it's") => 'it\'s'`,
		Kernel: kernel.Text1(func(dst, s []byte) ([]byte, error) {
			dst, err := appendReplaced(append(dst, '\''), s, []byte("'"), []byte(`\'`))
			return append(dst, '\''), err
		}),
	},
		padding("lpad", "start", "lpad('7', 3, '0') => 007"), padding("rpad", "end", "rpad('a', 4, 'xy') => axyx"),
	)
}

// separating leaves to appendSeparated any batch with an array or a NULL.
func separating(*builtin.Call) (kernel.Func, error) {
	general := kernel.TextRows(appendSeparated)
	return func(args []*vector.Vector, n int, out *vector.Vector) error {
		if slices.ContainsFunc(args, func(v *vector.Vector) bool { return v.Nulls != nil || v.Type.IsNested() }) {
			return general(args, n, out)
		}
		out.Reset(n)
		return kernel.Join(args[0], args[1:], out)
	}, nil
}

func appendSeparated(dst []byte, args []*vector.Vector, row int) ([]byte, error) {
	if args[0].IsNull(row) {
		return nil, kernel.ErrNull
	}
	var separator []byte
	for _, arg := range args[1:] {
		if arg.IsNull(row) {
			continue
		}
		from, to := row, row+1
		if arg.Type.IsNested() {
			from, to = kernel.Range(arg, row)
			arg = arg.Children[0]
		}
		for at := from; at < to; at++ {
			if !arg.IsNull(at) {
				dst, separator = append(append(dst, separator...), arg.Bytes(at)...), args[0].Bytes(row)
			}
			if err := kernel.CheckLength(int64(len(dst))); err != nil {
				return nil, err
			}
		}
	}
	return dst, nil
}

func appendCopies(dst, s []byte, n int32) ([]byte, error) {
	size := len(s) * int(n)
	if err := kernel.CheckLength(int64(size)); err != nil || size <= 0 {
		return dst, err
	}
	start := len(dst)
	dst = append(slices.Grow(dst, size), s...)
	for done := len(s); done < size; done *= 2 {
		dst = append(dst, dst[start:start+min(done, size-done)]...)
	}
	return dst, nil
}

func appendReplaced(dst, s, old, replacement []byte) ([]byte, error) {
	for len(old) > 0 {
		at := bytes.Index(s, old)
		if at < 0 {
			break
		}
		dst, s = append(append(dst, s[:at]...), replacement...), s[at+len(old):]
		if err := kernel.CheckLength(int64(len(dst))); err != nil {
			return nil, err
		}
	}
	return append(dst, s...), nil
}

func appendOverlaid(dst []byte, args []*vector.Vector, row int) ([]byte, error) {
	u, s, inserted := unit(args[0].Type == types.Binary), args[0].Bytes(row), args[1].Bytes(row)
	pos, count := int32(kernel.Int(args[2], row)), int32(kernel.Int(args[3], row))
	if count < 0 {
		count = int32(u.length(inserted))
	}
	dst = append(append(dst, u.substring(s, 1, int(pos-1))...), inserted...)
	return append(dst, u.substring(s, int(pos+count), math.MaxInt32)...), nil
}

func padding(name, side, examples string) declare.Function {
	return declare.Function{
		Sig:    name + "(str STRING, len INT[, pad STRING]) SAME\n" + name + "(str BINARY, len INT[, pad BINARY]) SAME",
		Doc:    "Cuts str to a length, or fills it at the " + side + " with pad: by default spaces, or zero bytes.",
		Traits: declare.Strict, Examples: examples,
		Compile: func(call *builtin.Call) (kernel.Func, error) {
			u, pad, atEnd := unitOf(call), []byte(" "), side == "end"
			if u == inBytes {
				pad[0] = 0
			}
			padded := func(dst, s []byte, length int32, pad []byte) ([]byte, error) {
				return u.appendPadded(dst, s, pad, int(length), atEnd)
			}
			if len(call.Args) == 3 {
				return kernel.Text3(padded), nil
			}
			return kernel.Text2(func(dst, s []byte, length int32) ([]byte, error) {
				return padded(dst, s, length, pad)
			}), nil
		},
	}
}

func (u unit) appendPadded(dst, s, pad []byte, length int, atEnd bool) ([]byte, error) {
	missing := length - u.length(s)
	if missing <= 0 || len(pad) == 0 {
		return append(dst, s[:u.offset(s, length)]...), nil
	}
	if atEnd {
		dst, s = append(dst, s...), nil
	}
	if len(pad) == 1 && missing <= 64 {
		for range missing {
			dst = append(dst, pad[0])
		}
		return append(dst, s...), nil
	}
	dst, err := appendCopies(dst, pad, int32(missing/u.length(pad)))
	return append(append(dst, pad[:u.offset(pad, missing%u.length(pad))]...), s...), err
}
