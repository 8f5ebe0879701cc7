package coding

import (
	"bytes"
	"encoding/base64"
	"encoding/hex"
	"math/bits"
	"strings"

	"github.com/flint/flint/builtin"
	"github.com/flint/flint/builtin/declare"
	"github.com/flint/flint/internal/kernel"
	"github.com/flint/flint/types"
)

const conversionInvalid types.ErrorClass = "CONVERSION_INVALID_INPUT"

func init() {
	declare.Register(declare.Function{
		Sig: "hex(x BIGINT|BINARY|STRING) STRING", Traits: declare.Strict,
		Doc: "Writes a number or bytes in hexadecimal.", Examples: "hex(255) => FF\nhex('Az') => 417A",
		Compile: func(call *builtin.Call) (kernel.Func, error) {
			if call.Args[0].Type == types.BigInt {
				return kernel.Append1(func(dst []byte, n int64) []byte {
					for shift := (bits.Len64(uint64(n)|1) - 1) &^ 3; shift >= 0; shift -= 4 {
						dst = append(dst, "0123456789ABCDEF"[n>>shift&15])
					}
					return dst
				}), nil
			}
			return Encoder("hex"), nil
		},
	}, declare.Function{
		Sig: "unhex(str STRING) BINARY", Traits: declare.Safe, Doc: "Reads hexadecimal digits as bytes, or gives NULL.",
		Examples: "string(unhex('417a')) => Az",
		Kernel: kernel.Text1(func(dst, text []byte) ([]byte, error) {
			dst, err := appendUnhex(dst, text)
			return dst, kernel.NullUnless(err == nil)
		}),
	}, declare.Function{
		Sig: "base64(bytes BINARY) STRING", Traits: declare.Strict, Doc: "Writes bytes in Base64, in lines of 76 characters.",
		Examples: "base64('Flint') => RmxpbnQ=", Kernel: Encoder("base64"),
	}, declare.Function{
		Sig: "unbase64(str STRING) BINARY", Traits: declare.Strict, Doc: "Reads Base64, passing over any other characters.",
		Examples: "string(unbase64('RmxpbnQ=')) => Flint",
		Kernel: kernel.Text1(func(dst, text []byte) ([]byte, error) {
			dst, err := appendUnbase64(dst, text, false)
			if err != nil {
				err = conversionInvalid.Errorf("%.60q does not end as Base64 does", text)
			}
			return dst, err
		}),
	}, toBinary("to_binary", ".", true), toBinary("try_to_binary", ", or gives NULL.", false))
}

// Encoder returns the kernel that writes its first argument in hex or base64.
func Encoder(format string) kernel.Func {
	return kernel.Text1(func(dst, data []byte) ([]byte, error) {
		if format == "hex" {
			return kernel.AppendUpperHex(dst, data), kernel.CheckLength(2 * int64(len(data)))
		}
		const perLine = 57
		for ; len(data) > perLine; data = data[perLine:] {
			dst = append(base64.StdEncoding.AppendEncode(dst, data[:perLine]), "\r\n"...)
		}
		dst = base64.StdEncoding.AppendEncode(dst, data)
		return dst, kernel.CheckLength(int64(len(dst)))
	})
}

func appendUnhex(dst, text []byte) ([]byte, error) {
	if len(text)%2 == 1 {
		var err error
		if dst, err = hex.AppendDecode(dst, []byte{'0', text[0]}); err != nil {
			return nil, err
		}
		text = text[1:]
	}
	return hex.AppendDecode(dst, text)
}

// appendUnbase64 needs no padding, but checks what there is. If strict, it passes over nothing but white space.
func appendUnbase64(dst, text []byte, strict bool) ([]byte, error) {
	kept := make([]byte, 0, len(text))
	for _, c := range text {
		if c|0x20-'a' < 26 || c-'0' <= 9 || c == '+' || c == '/' || c == '=' || strict && c > ' ' {
			kept = append(kept, c)
		}
	}
	if digits := bytes.TrimRight(kept, "="); len(digits) == len(kept) {
		return base64.RawStdEncoding.AppendDecode(dst, kept)
	} else if padding := text[bytes.IndexByte(text, '='):]; !bytes.HasPrefix(padding, kept[len(digits):]) ||
		strict && len(padding) > len(kept)-len(digits) {
		return nil, base64.CorruptInputError(len(text) - len(padding))
	}
	return base64.StdEncoding.AppendDecode(dst, kept)
}

var decoders = map[string]func(dst, text []byte) ([]byte, error){
	"hex":    appendUnhex,
	"base64": func(dst, text []byte) ([]byte, error) { return appendUnbase64(dst, text, true) },
	"utf-8":  func(dst, text []byte) ([]byte, error) { return append(dst, text...), nil }, //nolint:unparam // the map sets its type
}

func toBinary(name, otherwise string, raise kernel.Raise) declare.Function {
	decoderOf := func(call *builtin.Call) (func(dst, text []byte) ([]byte, error), bool) {
		format, given := declare.Text(call, 1)
		return decoders[strings.Replace(strings.ToLower(format), "utf8", "utf-8", 1)], given
	}
	return declare.Function{
		Sig: name + "(str STRING, format CONSTANT STRING = 'hex') BINARY", Traits: declare.Strict,
		Doc: "Reads text in the format hex, base64 or utf-8 as bytes" + otherwise, Examples: "hex(" + name + "('QQ==', 'base64')) => 41",
		Result: func(call *builtin.Call, _ []types.Type) (types.Type, error) {
			if decode, given := decoderOf(call); given && decode == nil && bool(raise) {
				return types.Null, declare.Mismatch(call, "INVALID_ARG_VALUE", "the format must be hex, base64 or utf-8")
			}
			return types.Binary, nil
		},
		Compile: func(call *builtin.Call) (kernel.Func, error) {
			decode, _ := decoderOf(call)
			if decode == nil {
				return kernel.AllNull, nil
			}
			return kernel.Text2(func(dst, text, format []byte) ([]byte, error) {
				dst, err := decode(dst, text)
				if err != nil {
					err = raise.Errorf(conversionInvalid, "%.60q is not %s; try_to_binary gives NULL instead", text, format)
				}
				return dst, err
			}), nil
		},
	}
}
