package coding

import (
	"bytes"
	"encoding/hex"
	"regexp"
	"slices"
	"sync"
	"unicode/utf8"

	"github.com/flint/flint/builtin"
	"github.com/flint/flint/builtin/declare"
	"github.com/flint/flint/internal/kernel"
	"github.com/flint/flint/internal/vector"
)

func init() {
	declare.Register(declare.Function{
		Sig: "url_encode(str STRING) STRING", Traits: declare.Safe, Doc: "Writes str as a value of a web form.",
		Examples: "url_encode('a b&c') => a+b%26c",
		Kernel:   kernel.Append1(appendFormValue),
	}, urlDecoding("url_decode", "", true), urlDecoding("try_url_decode", ", or gives NULL", false))
	declare.RegisterWithTry(declare.Function{
		Sig: "parse_url(url STRING, part STRING[, key STRING]) STRING", Traits: declare.Strict,
		Doc:      "Returns the PROTOCOL, AUTHORITY, USERINFO, HOST, FILE, PATH, QUERY or REF of a URL, or the value of a key in its QUERY.",
		Examples: "parse_url('https://example.org/a?x=1', 'HOST') => example.org\nparse_url('https://example.org/a?x=1', 'QUERY', 'x') => 1",
		Compile: func(call *builtin.Call) (kernel.Func, error) {
			keyForm := kernel.Cached(func(key string) (*regexp.Regexp, error) { return regexp.Compile("(?:&|^)" + key + "=([^&]*)") })
			return kernel.Strict(func(args []*vector.Vector, row int) ([]byte, error) {
				name := string(args[1].Bytes(row))
				if len(args) == 3 && name != "QUERY" {
					return nil, kernel.ErrNull
				}
				part, ok := urlPart(args[0].Bytes(row), name)
				if !ok {
					return nil, kernel.Raise(call.ANSI).Errorf("INVALID_URL", "%q is not a URL; try_parse_url gives NULL instead", args[0].Bytes(row))
				} else if len(args) == 2 || part == nil {
					return part, kernel.NullUnless(part != nil)
				}
				form, err := keyForm(args[2].Bytes(row))
				if err != nil {
					return nil, (kernel.InvalidParameter + ".PATTERN").Errorf("the key of parse_url is a regular expression: %w", err)
				} else if found := form.FindSubmatch(part); found != nil {
					return found[1], nil
				}
				return nil, kernel.ErrNull
			}), nil
		},
	})
}

// inForms holds what stands for each byte in a form, as Java has it, or 0 if that takes an escape.
var inForms = func() (table [256]byte) {
	for _, c := range []byte("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_.*") {
		table[c] = c
	}
	table[' '] = '+'
	return table
}()

func appendFormValue(dst, text []byte) []byte {
	for i, c := range text {
		if inForms[c] != 0 {
			dst = append(dst, inForms[c])
		} else {
			dst = kernel.AppendUpperHex(append(dst, '%'), text[i:i+1])
		}
	}
	return dst
}

// appendFromForm reports whether each % starts an escape.
func appendFromForm(dst, text []byte) ([]byte, bool) {
	for i := 0; i < len(text); i++ {
		c := text[i]
		switch c {
		case '%':
			var decoded [1]byte
			if count, _ := hex.Decode(decoded[:], text[i+1:min(i+3, len(text))]); count != 1 {
				return nil, false
			}
			c, i = decoded[0], i+2
		case '+':
			c = ' '
		}
		dst = append(dst, c)
	}
	return dst, true
}

func urlDecoding(name, otherwise string, raise kernel.Raise) declare.Function {
	return declare.Function{
		Sig: name + "(str STRING) STRING", Traits: declare.Strict, Doc: "Reads what url_encode writes" + otherwise + ".",
		Examples: name + "('a+b%26c') => a b&c",
		Kernel: kernel.Text1(func(dst, text []byte) ([]byte, error) {
			plain, ok := appendFromForm(dst, text)
			if !ok {
				return nil, raise.Errorf("CANNOT_DECODE_URL", "in %q, a %% is not followed by two hexadecimal digits", text)
			}
			if !utf8.Valid(plain) {
				plain = appendValid(nil, plain)
			}
			return plain, nil
		}),
	}
}

// The grammar is that of RFC 2396 as Java's URI has it. Package url takes much that it refuses.
var urlForm, serverForm = sync.OnceValue(func() *regexp.Regexp {
	with := func(more string) string {
		return `(?:[\w!~*'().$,;&=+` + more + `-]|%[[:xdigit:]]{2}|[^\x00-\x7f\p{Cc}\pZ])`
	}
	path, query := with(`:@/`), with(`:@/?\[\]`)
	authority := `(?://(` + with(`:@`) + `*|(?:` + with(`:`) + `*@)?\[[[:xdigit:]:.]+\](?::\d*)?))`
	return regexp.MustCompile(`^(?:([a-zA-Z][a-zA-Z\d+.-]*):)?(?:` + authority + `(/` + path + `*|)|(` + path + `*))` +
		`(?:\?(` + query + `*))?(?:#(` + query + `*))?$`)
}), sync.OnceValue(func() *regexp.Regexp {
	const label, octet = `[a-z\d](?:[a-z\d-]*[a-z\d])?`, `(?:25[0-5]|2[0-4]\d|[01]?\d?\d)`
	return regexp.MustCompile(`(?i)^(?:([^@]*)@)?((?:` + octet + `\.){3}` + octet + `|\[.*\]|` + label + `\.?|(?:` + label +
		`\.)+[a-z](?:[a-z\d-]*[a-z\d])?\.?)(?::\d*)?$`)
})

// urlPart returns nil for a part that is missing, and reports whether the URL is valid.
func urlPart(text []byte, name string) ([]byte, bool) {
	parts := urlForm().FindSubmatch(text)
	if parts == nil {
		return nil, false
	}
	scheme, authority, path, query, fragment := parts[1], parts[2], parts[3], parts[5], parts[6]
	if authority == nil {
		path = parts[4]
	}
	switch first, _, _ := bytes.Cut(path, []byte("/")); {
	case scheme == nil && bytes.Contains(first, []byte(":")),
		len(authority)+len(path) == 0 && query == nil && (authority != nil && fragment == nil || authority == nil && scheme != nil):
		return nil, false
	case scheme != nil && authority == nil && !bytes.HasPrefix(path, []byte("/")): // opaque, as mailto:a is
		path, query = nil, nil
	case len(authority) == 0:
		authority = nil
	}
	switch name {
	case "PROTOCOL":
		return scheme, true
	case "AUTHORITY":
		return authority, true
	case "USERINFO", "HOST":
		if server := serverForm().FindSubmatch(authority); server != nil {
			return server[1+vector.OneIf(name == "HOST")], true
		}
	case "FILE":
		if query != nil {
			return slices.Concat(path, []byte("?"), query), true
		}
		return path, true
	case "PATH":
		return path, true
	case "QUERY":
		return query, true
	case "REF":
		return fragment, true
	}
	return nil, true
}
