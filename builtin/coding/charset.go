package coding

import (
	"bytes"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"

	"github.com/flint/flint/builtin"
	"github.com/flint/flint/builtin/declare"
	"github.com/flint/flint/internal/kernel"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

const charsetNames = "US-ASCII, ISO-8859-1, UTF-8, UTF-16BE, UTF-16LE, UTF-16 or UTF-32"

func init() {
	declare.Register(declare.Function{
		Sig: "encode(str STRING, charset STRING) BINARY", Traits: declare.Strict,
		Doc: "Returns the bytes of str in " + charsetNames + ".", Examples: "hex(encode('é', 'UTF-16BE')) => 00E9",
		Compile: transcoding(func(c charset, text []byte) ([]byte, bool) {
			if len(text) == 0 || c.Encoding == unicode.UTF8 {
				return appendValid(nil, text), true
			}
			data, err := c.NewEncoder().Bytes(text)
			return data, err == nil && (!c.isASCII || kernel.IsASCII(text))
		}),
	}, declare.Function{
		Sig: "decode(bytes BINARY, charset STRING) STRING", Traits: declare.Strict,
		Doc: "Is the reverse of encode. With more arguments, decode(x, search, result, ...[, default]) returns the result " +
			"after the first search that equals x.",
		Examples: "decode(X'00E9', 'UTF-16BE') => é\ndecode(2, 1, 'one', 2, 'two') => two",
		Compile:  func(call *builtin.Call) (kernel.Func, error) { return Decoder(call) },
	}, declare.Function{
		Sig: "is_valid_utf8(str STRING) BOOLEAN", Traits: declare.Safe, Doc: "Tells whether the bytes of str are valid UTF-8.",
		Examples: "is_valid_utf8(X'C3') => false", Kernel: kernel.Pure1(utf8.Valid),
	}, declare.Function{
		Sig: "make_valid_utf8(str STRING) STRING", Traits: declare.Safe, Doc: "Replaces what is not valid UTF-8 with U+FFFD.",
		Examples: "hex(make_valid_utf8(X'41C3')) => 41EFBFBD", Kernel: kernel.Append1(appendValid),
	}, validating("validate_utf8", "raises an error", true), validating("try_validate_utf8", "NULL", false))
}

type charset struct {
	encoding.Encoding
	isASCII bool
	// plain is the encoding without a byte order mark, for those that have one.
	plain []encoding.Encoding
}

var (
	bigEndian, littleEndian = unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM), unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	wide                    = utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM)

	charsets = map[string]charset{
		"us-ascii": {Encoding: charmap.ISO8859_1, isASCII: true}, "iso-8859-1": {Encoding: charmap.ISO8859_1},
		"utf-8": {Encoding: unicode.UTF8}, "utf-16be": {Encoding: bigEndian}, "utf-16le": {Encoding: littleEndian},
		"utf-16": {Encoding: unicode.UTF16(unicode.BigEndian, unicode.UseBOM), plain: []encoding.Encoding{bigEndian, littleEndian}},
		"utf-32": {Encoding: wide},
	}
)

// Decoder returns the kernel of decode.
func Decoder(call *builtin.Call) (kernel.Func, error) {
	return transcoding(func(c charset, data []byte) ([]byte, bool) {
		if c.Encoding == unicode.UTF8 || c.isASCII {
			return data, kernel.IsASCII(data) || !c.isASCII && utf8.Valid(data)
		}
		if c.Encoding == wide {
			c.Encoding = utf32.UTF32(utf32.BigEndian, utf32.UseBOM) // Java writes no mark, but reads one
		}
		text, err := c.NewDecoder().Bytes(data)
		if !bytes.ContainsRune(text, utf8.RuneError) {
			return text, err == nil
		}
		// A decoder writes U+FFFD for what is malformed. It was in the data only if the way back gives that again.
		return text, slices.ContainsFunc(append([]encoding.Encoding{c.Encoding}, c.plain...), func(e encoding.Encoding) bool {
			again, err := e.NewEncoder().Bytes(text)
			return err == nil && bytes.HasSuffix(data, again)
		})
	})(call)
}

func transcoding(convert func(charset, []byte) ([]byte, bool)) func(*builtin.Call) (kernel.Func, error) {
	return func(call *builtin.Call) (kernel.Func, error) {
		lookUp := kernel.Cached(func(name string) (charset, error) {
			c, ok := charsets[strings.ToLower(name)]
			if !ok {
				return c, (kernel.InvalidParameter + ".CHARSET").Errorf("the character set must be %s, not %q", charsetNames, name)
			}
			return c, nil
		})
		general := kernel.Strict2(func(in, name []byte) ([]byte, error) {
			c, err := lookUp(name)
			if err != nil {
				return nil, err
			} else if result, ok := convert(c, in); ok {
				return result, kernel.CheckLength(int64(len(result)))
			}
			return nil, types.ErrorClass("MALFORMED_CHARACTER_CODING").Errorf("%s: %.60q does not fit %s", call.Function.Name, in, name)
		})
		if name, _ := declare.Text(call, 1); !strings.EqualFold(name, "utf-8") {
			return general, nil
		}
		return func(args []*vector.Vector, n int, out *vector.Vector) error {
			texts := kernel.TextsOf(args[0])
			for row := range n {
				if text := texts.At(row); len(text) > kernel.MaxLength || !kernel.IsASCII(text) && !utf8.Valid(text) {
					return general(args, n, out)
				}
			}
			return kernel.Identity(args, n, out) // valid UTF-8 is the same bytes either way
		}, nil
	}
}

// appendValid writes one U+FFFD for each longest run of bytes that could start a character.
func appendValid(dst, text []byte) []byte {
	if !utf8.Valid(text) {
		text, _ = unicode.UTF8.NewDecoder().Bytes(text)
	}
	return append(dst, text...)
}

func validating(name, otherwise string, raise kernel.Raise) declare.Function {
	return declare.Function{
		Sig: name + "(str STRING) STRING", Traits: declare.Strict,
		Doc: "Returns str if it is valid UTF-8, and otherwise " + otherwise + ".", Examples: name + "(X'C3A9') => é",
		Kernel: kernel.Part(func(text []byte, _ []*vector.Vector, _ int) ([]byte, error) {
			if !utf8.Valid(text) {
				return nil, raise.Errorf("INVALID_UTF8_STRING", "%.60q is not valid UTF-8", text)
			}
			return text, nil
		}),
	}
}
