package text

import (
	"bytes"

	"github.com/flint/flint/builtin"
	"github.com/flint/flint/builtin/declare"
	"github.com/flint/flint/internal/kernel"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

func init() {
	declare.Register(declare.Function{
		Sig: "substring(str STRING|BINARY, pos INT, len INT = 2147483647) SAME", Aliases: "substr", Traits: declare.Safe,
		Doc:      "Returns up to len characters from a position. A negative position counts from the end.",
		Examples: "substring('harbour', 2, 3) => arb\nsubstring('harbour' FROM -3) => our",
		Compile: func(call *builtin.Call) (kernel.Func, error) {
			u := unitOf(call)
			if call.Args[1].Constant != nil && call.Args[2].Constant != nil {
				pos, _ := declare.Integer(call, 1)
				count, _ := declare.Integer(call, 2)
				return kernel.Part(func(s []byte, _ []*vector.Vector, _ int) ([]byte, error) {
					return u.substring(s, int(pos), int(count)), nil
				}), nil
			}
			return kernel.Part(func(s []byte, args []*vector.Vector, row int) ([]byte, error) {
				return u.substring(s, kernel.Int(args[1], row), kernel.Int(args[2], row)), nil
			}), nil
		},
	}, declare.Function{
		Sig: "left(str STRING|BINARY, len INT) SAME", Traits: declare.Safe,
		Doc: "Returns the first len characters.", Examples: "left('harbour', 3) => har",
		Compile: func(call *builtin.Call) (kernel.Func, error) {
			return kernel.Part(func(s []byte, args []*vector.Vector, row int) ([]byte, error) {
				return s[:unitOf(call).offset(s, kernel.Int(args[1], row))], nil
			}), nil
		},
	}, declare.Function{
		Sig: "right(str STRING, len INT) STRING", Traits: declare.Safe,
		Doc: "Returns the last len characters.", Examples: "right('harbour', 3) => our",
		Kernel: kernel.Part(func(s []byte, args []*vector.Vector, row int) ([]byte, error) {
			skipped := len(s) - min(max(kernel.Int(args[1], row), 0), len(s))
			if !kernel.IsASCII(s) {
				skipped = kernel.CharOffset(s, kernel.CharCount(s)-kernel.Int(args[1], row))
			}
			return s[skipped:], nil
		}),
	}, declare.Function{
		Sig: "substring_index(str STRING, delimiter STRING, count INT) STRING", Traits: declare.Safe,
		Doc:      "Returns what comes before the count-th delimiter or, if count is negative, after that one from the end.",
		Examples: "substring_index('a.b.c', '.', 2) => a.b\nsubstring_index('a.b.c', '.', -1) => c",
		Kernel:   kernel.Part(substringIndex),
	}, declare.Function{
		Sig: "split_part(str STRING, delimiter STRING, n INT) STRING", Traits: declare.Strict,
		Doc:      "Returns the n-th field, counted from the end if n is negative, or an empty string if there is none.",
		Examples: "split_part('a,b,c', ',', -1) => c", Kernel: kernel.Part(splitPart),
	},
		trimming("trim", "both ends", "trim(BOTH 'x' FROM 'xaxx') => a", 1, bytes.Trim),
		trimming("ltrim", "the start", "ltrim('x', 'xax') => ax", 1, bytes.TrimLeft),
		trimming("rtrim", "the end", "rtrim('x', 'xax') => xa", 1, bytes.TrimRight),
		trimming("btrim", "both ends", "btrim('xaxx', 'x') => a", 0, bytes.Trim),
	)
}

// unit is what positions count.
type unit bool

const (
	inCharacters unit = false
	inBytes      unit = true
)

func unitOf(call *builtin.Call) unit { return call.Args[0].Type == types.Binary }

func (u unit) length(s []byte) int {
	if u == inBytes {
		return len(s)
	}
	return kernel.CharCount(s)
}

func (u unit) offset(s []byte, count int) int {
	if u == inBytes {
		return min(max(count, 0), len(s))
	}
	return kernel.CharOffset(s, count)
}

func (u unit) substring(s []byte, pos, count int) []byte {
	start := max(pos-1, 0)
	// The usual case needs one look at the bytes up to the end of the result.
	if end := min(start+max(count, 0), len(s)); pos >= 0 && end <= 64 && (u == inBytes || kernel.IsASCII(s[:end])) {
		return s[min(start, end):end]
	}
	if pos < 0 {
		start = u.length(s) + pos
		count += min(start, 0)
	}
	s = s[u.offset(s, start):]
	if count >= len(s) {
		return s
	}
	return s[:u.offset(s, count)]
}

// trimming declares a function that, given characters too, has its string at a position.
func trimming(name, where, examples string, position int, trim func([]byte, string) []byte) declare.Function {
	params := []string{"str STRING, characters STRING", "characters STRING, str STRING"}[position]
	return declare.Function{
		Sig: name + "(str STRING) STRING\n" + name + "(" + params + ") STRING", Traits: declare.Safe,
		Doc: "Removes spaces, or any of the given characters, from " + where + ".", Examples: examples,
		Compile: func(call *builtin.Call) (kernel.Func, error) {
			characters := " "
			k := kernel.Part(func(s []byte, args []*vector.Vector, row int) ([]byte, error) {
				if len(args) == 2 && string(args[1].Bytes(row)) != characters {
					characters = string(args[1].Bytes(row))
				}
				return trim(s, characters), nil
			})
			if len(call.Args) == 2 && position == 1 {
				k = kernel.Swapped(k)
			}
			return k, nil
		},
	}
}

// substringIndex counts delimiters that overlap, as Spark does.
func substringIndex(s []byte, args []*vector.Vector, row int) ([]byte, error) {
	delimiter, count := args[1].Bytes(row), args[2].Integer(row)
	if len(delimiter) == 0 || count == 0 {
		return nil, nil
	}
	if count > 0 {
		at := -1
		for range count {
			found := bytes.Index(s[at+1:], delimiter)
			if found < 0 {
				return s, nil
			}
			at += found + 1
		}
		return s[:at], nil
	}
	end := len(s)
	for range -count {
		found := bytes.LastIndex(s[:end], delimiter)
		if found < 0 {
			return s, nil
		}
		end = found + len(delimiter) - 1
	}
	return s[end+1:], nil
}

func splitPart(s []byte, args []*vector.Vector, row int) ([]byte, error) {
	delimiter, n := args[1].Bytes(row), kernel.Int(args[2], row)
	switch {
	case n == 0:
		return nil, kernel.IndexOfZero()
	case len(delimiter) == 0 && (n == 1 || n == -1):
		return s, nil
	case len(delimiter) == 0:
		return nil, nil
	case n < 0:
		n += bytes.Count(s, delimiter) + 2
	}
	for found := true; found && n > 0; n-- {
		var field []byte
		if field, s, found = bytes.Cut(s, delimiter); n == 1 {
			return field, nil
		}
	}
	return nil, nil
}
