package numeric

import (
	"bytes"
	"errors"
	"math"
	"strconv"
	"strings"
	"unicode"

	"github.com/flint/flint/builtin"
	"github.com/flint/flint/builtin/declare"
	"github.com/flint/flint/internal/kernel"
)

func init() {
	declare.Register(declare.Function{
		Sig: "bin(n BIGINT) STRING", Traits: declare.Safe,
		Doc: "Writes n in binary, a negative one as its two's complement.", Examples: "bin(13) => 1101",
		Kernel: kernel.Append1(func(dst []byte, n int64) []byte { return strconv.AppendUint(dst, uint64(n), 2) }),
	}, declare.Function{
		Sig: "conv(number STRING, from INT, to INT) STRING", Traits: declare.Strict,
		Doc:      "Rewrites an unsigned 64-bit number in another base, from 2 to 36. A negative base gives a signed result.",
		Examples: "conv('ff', 16, 2) => 11111111\nconv('-10', 16, -10) => -16",
		Compile: func(call *builtin.Call) (kernel.Func, error) {
			return kernel.Text3(func(dst, number []byte, from, to int32) ([]byte, error) {
				return convert(dst, bytes.Trim(number, " "), int(from), int(to), call.ANSI)
			}), nil
		},
	})
}

func convert(dst, number []byte, from, to int, ansi bool) ([]byte, error) {
	if from < 2 || from > 36 || max(to, -to) < 2 || max(to, -to) > 36 || len(number) == 0 {
		return nil, kernel.ErrNull
	}
	number, negative := bytes.CutPrefix(number, []byte("-"))
	if end := bytes.IndexFunc(number, func(r rune) bool {
		return !strings.ContainsRune("0123456789abcdefghijklmnopqrstuvwxyz"[:from], unicode.ToLower(r))
	}); end >= 0 {
		number = number[:end]
	}
	value, err := strconv.ParseUint(string(number), from, 64)
	if ansi && errors.Is(err, strconv.ErrRange) {
		return nil, kernel.ArithmeticOverflow.Errorf("%s in base %d does not fit 64 bits", number, from)
	}
	switch high := int64(value) < 0; {
	case to > 0 && negative && high:
		value = math.MaxUint64
	case to > 0 && negative:
		value = -value
	case to < 0 && high:
		value, negative = -value, true
	}
	if negative && to < 0 {
		dst = append(dst, '-')
	}
	return bytes.ToUpper(strconv.AppendUint(dst, value, max(to, -to))), nil
}
