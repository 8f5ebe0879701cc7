package pattern

import (
	"bytes"
	"cmp"
	"errors"

	"github.com/flint/flint/builtin"
	"github.com/flint/flint/builtin/declare"
	"github.com/flint/flint/internal/kernel"
	"github.com/flint/flint/internal/regex"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

func init() {
	declare.Register(declare.Function{
		Sig: "rlike(str STRING, regexp STRING) BOOLEAN", Aliases: "regexp regexp_like", Traits: declare.Strict,
		Doc: "Tells whether a regular expression matches any part of str.", Examples: "'banana' RLIKE '^b(an)+a$' => true",
		Compile: searching(func(m *regex.Matcher) (bool, error) { return m.Find(), nil }),
	}, declare.Function{
		Sig: "regexp_count(str STRING, regexp STRING) INT", Traits: declare.Strict,
		Doc: "Counts the matches of a regular expression.", Examples: "regexp_count('banana', 'an') => 2",
		Compile: searching(func(m *regex.Matcher) (count int32, _ error) {
			for m.Find() {
				count++
			}
			return count, nil
		}),
	}, declare.Function{
		Sig: "regexp_instr(str STRING, regexp STRING[, ignored INT]) INT", Traits: declare.Strict,
		Doc: "Returns the position, from 1, of the first match, or 0.", Examples: "regexp_instr('banana', 'n.') => 3",
		Compile: searching(func(m *regex.Matcher) (int32, error) {
			if !m.Find() {
				return 0, nil
			}
			start, _ := m.Bounds()
			return int32(kernel.UTF16Length(m.Text()[:start]) + 1), nil
		}),
	}, declare.Function{
		Sig: "regexp_substr(str STRING, regexp STRING) STRING", Traits: declare.Strict,
		Doc: "Returns the first match, or NULL if there is none or it is empty.", Examples: "regexp_substr('banana', 'n.') => na",
		Compile: searching(func(m *regex.Matcher) ([]byte, error) {
			found := m.Find()
			return m.Group(0), kernel.NullUnless(found && len(m.Group(0)) > 0)
		}),
	}, declare.Function{
		Sig: "regexp_extract(str STRING, regexp STRING, group INT = 1) STRING", Traits: declare.Strict,
		Doc:      "Returns a group of the first match, or an empty string. Group 0 is the whole match.",
		Examples: "regexp_extract('10-20', '([0-9]+)-([0-9]+)', 2) => 20",
		Compile: func(call *builtin.Call) (kernel.Func, error) {
			start := newSearcher(call)
			return kernel.Part(func(text []byte, args []*vector.Vector, row int) ([]byte, error) {
				m, err := start(text, args[1].Bytes(row))
				if err != nil {
					return nil, err
				} else if !m.Find() {
					return text[:0], failure(m)
				}
				return group(m, int64(kernel.Int(args[2], row)))
			}), nil
		},
	}, declare.Function{
		Sig: "regexp_extract_all(str STRING, regexp STRING, group INT = 1) ARRAY<STRING>", Traits: declare.Strict,
		Doc: "Returns a group of each match.", Examples: "regexp_extract_all('a1b22', '([0-9]+)') => [1, 22]",
		Compile: func(call *builtin.Call) (kernel.Func, error) {
			start := newSearcher(call)
			return kernel.Collections(func(args []*vector.Vector, row int, out *vector.Vector) error {
				m, err := start(args[0].Bytes(row), args[1].Bytes(row))
				if err != nil {
					return err
				}
				for m.Find() {
					text, err := group(m, args[2].Integer(row))
					if err != nil {
						return err
					}
					out.Children[0].AppendBytes(text)
				}
				return failure(m)
			}), nil
		},
	}, declare.Function{
		Sig: "regexp_replace(str STRING, regexp STRING, replacement STRING, position CONSTANT INT = 1) STRING", Traits: declare.Strict,
		Doc:      "Replaces each match from a position on. In the replacement, $1 or ${name} stands for a group.",
		Examples: "regexp_replace('10-20', '([0-9]+)-([0-9]+)', '$2 to $1') => 20 to 10",
		Result: func(call *builtin.Call, _ []types.Type) (types.Type, error) {
			if position, ok := declare.Integer(call, 3); ok && position < 1 {
				return types.Null, declare.Mismatch(call, "VALUE_OUT_OF_RANGE", "the first position is 1")
			}
			return types.String, nil
		},
		Compile: replacing,
	})
}

// searcher starts a search of a text.
type searcher func(text, pattern []byte) (*regex.Matcher, error)

func newSearcher(call *builtin.Call) searcher {
	compile := kernel.Cached(func(text string) (*regex.Matcher, error) {
		p, err := regex.Compile(text)
		if err != nil {
			return nil, (kernel.InvalidParameter + ".PATTERN").Errorf("%s cannot use the pattern %.200q: %w", call.Function.Name, text, err)
		}
		return regex.NewMatcher(call.Context, p), nil
	})
	return func(text, pattern []byte) (*regex.Matcher, error) {
		m, err := compile(pattern)
		if err == nil {
			m.Reset(text)
		}
		return m, err
	}
}

func failure(m *regex.Matcher) error {
	if m.Err() != nil && errors.Is(m.Err(), regex.ErrTooCostly) {
		return types.ErrorClass("REGEXP_TOO_COSTLY").Errorf("a regular expression was given up on %.40q: %w", m.Text(), m.Err())
	}
	return m.Err()
}

func searching[R kernel.Value](body func(*regex.Matcher) (R, error)) func(*builtin.Call) (kernel.Func, error) {
	return func(call *builtin.Call) (kernel.Func, error) {
		start := newSearcher(call)
		return kernel.Strict2(func(text, pattern []byte) (result R, _ error) {
			m, err := start(text, pattern)
			if err != nil {
				return result, err
			}
			result, err = body(m)
			return result, cmp.Or(failure(m), err)
		}), nil
	}
}

func group(m *regex.Matcher, number int64) ([]byte, error) {
	if number < 0 || number > int64(m.Groups()) {
		return nil, (kernel.InvalidParameter + ".REGEX_GROUP_INDEX").Errorf(
			"the pattern has the groups 0 to %d, and no group %d", m.Groups(), number)
	}
	return m.Group(int(number)), nil
}

func replacing(call *builtin.Call) (kernel.Func, error) {
	start := newSearcher(call)
	position, _ := declare.Integer(call, 3)
	return kernel.Text3(func(dst, text, pattern, replacement []byte) ([]byte, error) {
		skipped := kernel.CharOffset(text, int(position-1))
		dst, text = append(dst, text[:skipped]...), text[skipped:]
		m, err := start(text, pattern)
		if err != nil || len(text) == 0 && position > 1 {
			return dst, err
		}
		copied := 0
		for m.Find() {
			from, to := m.Bounds()
			var ok bool
			if dst, ok = expand(append(dst, text[copied:from]...), replacement, m); !ok {
				return nil, types.ErrorClass("INVALID_REGEXP_REPLACE").Errorf(
					`in the replacement %q, each $ must name a group, and each \ be followed by a character`, replacement)
			} else if err := kernel.CheckLength(int64(len(dst))); err != nil {
				return nil, err
			}
			copied = to
		}
		return append(dst, text[copied:]...), failure(m)
	}), nil
}

// expand appends a replacement, and reports whether it is valid. A group's number is as long as names a group.
func expand(dst, rest []byte, m *regex.Matcher) ([]byte, bool) {
	for len(rest) > 0 && len(dst) <= kernel.MaxLength {
		c := rest[0]
		switch rest = rest[1:]; {
		case c != '$' && c != '\\':
			dst = append(dst, c)
		case len(rest) == 0:
			return nil, false
		case c == '\\':
			dst, rest = append(dst, rest[0]), rest[1:]
		case rest[0] == '{':
			name, after, closed := bytes.Cut(rest[1:], []byte("}"))
			if !closed || m.Named(name) == 0 {
				return nil, false
			}
			dst, rest = append(dst, m.Group(m.Named(name))...), after
		default:
			number := int(rest[0] - '0')
			if number > min(9, m.Groups()) {
				return nil, false
			}
			for rest = rest[1:]; len(rest) > 0 && rest[0]-'0' <= 9 && 10*number+int(rest[0]-'0') <= m.Groups(); rest = rest[1:] {
				number = 10*number + int(rest[0]-'0')
			}
			dst = append(dst, m.Group(number)...)
		}
	}
	return dst, true
}
