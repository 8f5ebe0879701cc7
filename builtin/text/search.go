package text

import (
	"bytes"
	"unicode/utf8"

	"github.com/flint/flint/builtin"
	"github.com/flint/flint/builtin/declare"
	"github.com/flint/flint/internal/kernel"
	"github.com/flint/flint/internal/vector"
)

func init() {
	declare.Register(declare.Function{
		Sig: "length(str STRING|BINARY) INT", Aliases: "len char_length character_length", Traits: declare.Safe,
		Doc: "Returns the number of characters in a string, or of bytes in a binary value.", Examples: "length('café') => 4",
		Compile: func(call *builtin.Call) (kernel.Func, error) {
			u := unitOf(call)
			return kernel.Pure1(func(s []byte) int32 { return int32(u.length(s)) }), nil
		},
	}, declare.Function{
		Sig: "octet_length(str STRING|BINARY) INT", Traits: declare.Safe, Doc: "Returns the number of bytes.",
		Examples: "octet_length('café') => 5", Kernel: kernel.Pure1(func(s []byte) int32 { return int32(len(s)) }),
	}, declare.Function{
		Sig: "bit_length(str STRING|BINARY) INT", Traits: declare.Safe, Doc: "Returns the number of bits.",
		Examples: "bit_length('ab') => 16", Kernel: kernel.Pure1(func(s []byte) int32 { return int32(8 * len(s)) }),
	}, declare.Function{
		Sig: "instr(str STRING, part STRING) INT", Traits: declare.Safe,
		Doc: "Returns the position at which part first occurs, or 0.", Examples: "instr('banana', 'an') => 2",
		Kernel: kernel.Pure2(func(s, part []byte) int32 { return locate(part, s, 1) }),
	}, declare.Function{
		Sig: "locate(part STRING, str STRING, start INT = 1) INT", Aliases: "position", Traits: declare.Total,
		Doc:      "Returns the first position from start on at which part occurs, or 0.",
		Examples: "locate('an', 'banana', 3) => 4\nposition('n' IN 'banana') => 3",
		Kernel: func(args []*vector.Vector, n int, out *vector.Vector) error {
			err := locating(args, n, out)
			for row := 0; row < n && args[2].Nulls != nil; row++ {
				if args[2].IsNull(row) { // which gives 0, whatever the others are
					vector.Values[int32](out)[row], out.Nulls[row] = 0, false
				}
			}
			return err
		},
	}, declare.Function{
		Sig: "find_in_set(item STRING, list STRING) INT", Traits: declare.Safe,
		Doc: "Returns the position of an item in a list with commas, or 0.", Examples: "find_in_set('b', 'a,b,c') => 2",
		Kernel: kernel.Pure2(func(item, list []byte) (position int32) {
			for field := range bytes.SplitSeq(list, []byte(",")) {
				if position++; bytes.Equal(field, item) {
					return position
				}
			}
			return 0
		}),
	}, declare.Function{
		Sig: "ascii(str STRING) INT", Traits: declare.Safe,
		Doc: "Returns the code point of the first character, or 0.", Examples: "ascii('A') => 65",
		Kernel: kernel.Pure1(func(s []byte) int32 {
			c, size := utf8.DecodeRune(s)
			return c * int32(min(size, 1))
		}),
	}, declare.Function{
		Sig: "levenshtein(a STRING, b STRING[, threshold INT]) INT", Traits: declare.Strict,
		Doc:      "Returns the fewest edits that turn a into b, or -1 if they are more than the threshold.",
		Examples: "levenshtein('kitten', 'sitting') => 3\nlevenshtein('kitten', 'sitting', 2) => -1",
		Compile:  func(*builtin.Call) (kernel.Func, error) { return kernel.Integers(new(editor).distance), nil },
	}, declare.Function{
		Sig: "luhn_check(digits STRING) BOOLEAN", Traits: declare.Safe,
		Doc: "Tells whether a number ends in the right Luhn check digit.", Examples: "luhn_check('18') => true",
		Kernel: kernel.Pure1(luhn),
	},
		finding("contains", "occurs in", "contains('banana', 'nan') => true", bytes.Contains),
		finding("startswith", "is the start of", "startswith('banana', 'ban') => true", bytes.HasPrefix),
		finding("endswith", "is the end of", "endswith('banana', 'ban') => false", bytes.HasSuffix),
	)
}

func finding(name, relation, examples string, test func(s, part []byte) bool) declare.Function {
	return declare.Function{
		Sig:    name + "(str STRING, part STRING) BOOLEAN\n" + name + "(str BINARY, part BINARY) BOOLEAN",
		Traits: declare.Safe, Doc: "Tells whether part " + relation + " str.", Examples: examples, Kernel: kernel.Pure2(test),
	}
}

var locating = kernel.Strict3(func(part, s []byte, start int32) (int32, error) {
	return locate(part, s, int(start)), nil
})

func locate(part, s []byte, start int) int32 {
	if start < 1 {
		return 0
	} else if len(part) == 0 {
		return 1
	}
	from := 0
	if start > 1 {
		from = kernel.CharOffset(s, start-1)
	}
	found := bytes.Index(s[from:], part)
	if found < 0 {
		return 0
	}
	return int32(kernel.CharCount(s[:from+found]) + 1)
}

func luhn(digits []byte) bool {
	sum := 0
	for i, c := range digits {
		if c-'0' > 9 {
			return false
		}
		digit := int(c-'0') * (2 - (len(digits)-i)%2)
		sum += digit/10 + digit%10
	}
	return len(digits) > 0 && sum%10 == 0
}

// maxEditCells bounds the time that one edit distance takes, to seconds.
const maxEditCells = 1 << 32

// editor holds the room in which edit distances are computed.
type editor struct {
	target []rune
	costs  []int
}

func (e *editor) distance(args []*vector.Vector, row int) (int64, error) {
	source := args[0].Bytes(row)
	e.target = e.target[:0]
	for _, c := range string(args[1].Bytes(row)) {
		e.target = append(e.target, c)
	}
	if int64(len(source))*int64(len(e.target)) > maxEditCells {
		return 0, kernel.InvalidParameter.Errorf("levenshtein takes lengths whose product is at most %d", int64(maxEditCells))
	}
	e.costs = vector.Sized(e.costs, len(e.target)+1)
	for i := range e.costs {
		e.costs[i] = i
	}
	for _, c := range string(source) {
		diagonal := e.costs[0]
		e.costs[0]++
		for i, d := range e.target {
			diagonal, e.costs[i+1] = e.costs[i+1], min(e.costs[i]+1, e.costs[i+1]+1, diagonal+vector.OneIf(c != d))
		}
	}
	distance := int64(e.costs[len(e.target)])
	if len(args) == 3 && distance > args[2].Integer(row) {
		return -1, nil
	}
	return distance, nil
}
