package collated

import (
	"bytes"

	"github.com/flint/flint/builtin"
	"github.com/flint/flint/builtin/declare"
	"github.com/flint/flint/internal/collation"
	"github.com/flint/flint/internal/kernel"
	"github.com/flint/flint/internal/vector"
)

// Prefix starts the name of a function's collated form. That takes the same arguments, with none left out.
const Prefix = "collated_"

// register declares the collated form of a function.
func register(name, params, result string, traits declare.Traits, compile func(*collation.Collator) kernel.Func) {
	declare.Register(declare.Function{
		Sig: Prefix + name + "(" + params + ", collation CONSTANT STRING) " + result, Traits: traits | declare.Hidden,
		Doc: "Is " + name + " by a collation.",
		Compile: func(call *builtin.Call) (kernel.Func, error) {
			last := len(call.Args) - 1
			name, _ := declare.Text(call, last)
			c, err := collation.New(name)
			if err != nil {
				return nil, err
			}
			k := compile(c)
			return func(args []*vector.Vector, n int, out *vector.Vector) error { return k(args[:last], n, out) }, nil
		},
	})
}

func init() {
	finding("contains", func([]collation.Match, int) bool { return true })
	finding("startswith", func(matches []collation.Match, _ int) bool { return matches[0].From == 0 })
	finding("endswith", func(matches []collation.Match, size int) bool { return matches[len(matches)-1].To == size })
	register("instr", "str STRING, part STRING", "INT", declare.Safe, func(c *collation.Collator) kernel.Func {
		return kernel.Pure2(func(s, part []byte) int32 { return locate(c, part, s, 1) })
	})
	register("locate", "part STRING, str STRING, start INT", "INT", declare.Safe,
		func(c *collation.Collator) kernel.Func {
			return kernel.Strict3(func(part, s []byte, start int32) (int32,
				error) {
				return locate(c, part, s, int(start)), nil
			})
		})
	register("find_in_set", "item STRING, list STRING", "INT", declare.Safe, findInSet)
	register("replace", "str STRING, old STRING, new STRING", "STRING", declare.Strict, replace)
	register("substring_index", "str STRING, delimiter STRING, count INT", "STRING", declare.Safe, substringIndex)
	register("split_part", "str STRING, delimiter STRING, n INT", "STRING", declare.Strict, splitPart)
	register("str_to_map", "str STRING, between STRING, inside STRING", "MAP<STRING,STRING>", declare.Strict,
		stringToMap)
}

// finding declares a test of the matches, of which there are some, in a text of some size.
func finding(name string, test func(matches []collation.Match, size int) bool) {
	register(name, "str STRING, part STRING", "BOOLEAN", declare.Safe, func(c *collation.Collator) kernel.Func {
		return kernel.Pure2(func(s, part []byte) bool {
			s, part = c.Trimmed(s), c.Trimmed(part)
			matches := c.Matches(s, part)
			return len(part) == 0 || len(matches) > 0 && test(matches, len(s))
		})
	})
}

func locate(c *collation.Collator, part, s []byte, start int) int32 {
	part = c.Trimmed(part)
	if start < 1 {
		return 0
	} else if len(part) == 0 {
		return 1
	}
	from := kernel.CharOffset(s, start-1)
	for _, match := range c.Matches(s, part) {
		if match.From >= from {
			return int32(kernel.CharCount(s[:match.From]) + 1)
		}
	}
	return 0
}

func findInSet(c *collation.Collator) kernel.Func {
	var wanted, key []byte
	return kernel.Pure2(func(item, list []byte) (position int32) {
		wanted = c.AppendKey(wanted[:0], item)
		for field := range bytes.SplitSeq(list, []byte(",")) {
			position++
			key = c.AppendKey(key[:0], field)
			if bytes.Equal(key, wanted) {
				return position
			}
		}
		return 0
	})
}

func replace(c *collation.Collator) kernel.Func {
	return kernel.Text3(func(dst, s, old, replacement []byte) ([]byte, error) {
		matches := c.Separate(s, old)
		if err := kernel.CheckLength(int64(len(matches)) * int64(len(replacement))); err != nil {
			return nil, err
		}
		copied := 0
		for _, match := range matches {
			dst = append(dst, s[copied:match.From]...)
			dst = append(dst, replacement...)
			copied = match.To
		}
		return append(dst, s[copied:]...), nil
	})
}

func substringIndex(c *collation.Collator) kernel.Func {
	return kernel.Part(func(s []byte, args []*vector.Vector, row int) ([]byte, error) {
		delimiter, count := c.Trimmed(args[1].Bytes(row)), kernel.Int(args[2], row)
		switch matches := c.Matches(s, delimiter); {
		case len(delimiter) == 0 || count == 0:
			return nil, nil
		case max(count, -count) > len(matches):
			return s, nil
		case count > 0:
			return s[:matches[count-1].From], nil
		default:
			return s[matches[len(matches)+count].To:], nil
		}
	})
}

// appendFields appends what is around and between the delimiters in s.
func appendFields(fields [][]byte, s []byte, delimiters []collation.Match) [][]byte {
	from := 0
	for _, match := range delimiters {
		fields = append(fields, s[from:match.From])
		from = match.To
	}
	return append(fields, s[from:])
}

func splitPart(c *collation.Collator) kernel.Func {
	var fields [][]byte
	return kernel.Part(func(s []byte, args []*vector.Vector, row int) ([]byte, error) {
		fields = appendFields(fields[:0], s, c.Separate(s, c.Trimmed(args[1].Bytes(row))))
		switch n := kernel.Int(args[2], row); {
		case n == 0:
			return nil, kernel.IndexOfZero()
		case max(n, -n) > len(fields):
			return nil, nil
		case n > 0:
			return fields[n-1], nil
		default:
			return fields[len(fields)+n], nil
		}
	})
}

// stringToMap takes its delimiters as text, not as regular expressions, as Spark does under a collation. It leaves
// repeated keys to the analyzer, which has them found by that collation.
func stringToMap(c *collation.Collator) kernel.Func {
	var pairs [][]byte
	return kernel.Collections(func(args []*vector.Vector, row int, out *vector.Vector) error {
		s := args[0].Bytes(row)
		pairs = appendFields(pairs[:0], s, c.Separate(s, c.Trimmed(args[1].Bytes(row))))
		for _, pair := range pairs {
			if matches := c.Matches(pair, c.Trimmed(args[2].Bytes(row))); len(matches) > 0 {
				out.Children[0].AppendBytes(pair[:matches[0].From])
				out.Children[1].AppendBytes(pair[matches[0].To:])
			} else {
				out.Children[0].AppendBytes(pair)
				out.Children[1].AppendNulls(1)
			}
		}
		return nil
	})
}
