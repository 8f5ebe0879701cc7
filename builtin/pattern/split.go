package pattern

import (
	"github.com/flint/flint/builtin"
	"github.com/flint/flint/builtin/collection"
	"github.com/flint/flint/builtin/declare"
	"github.com/flint/flint/internal/kernel"
	"github.com/flint/flint/internal/vector"
)

func init() {
	declare.Register(declare.Function{
		Sig: "split(str STRING, regexp STRING, limit INT = -1) ARRAY<STRING>", Traits: declare.Strict,
		Doc:      "Cuts str at each match of a regular expression, into at most limit parts if that is positive.",
		Examples: "split('a1b22c', '[0-9]+') => [a, b, c]\nsplit('a,b,c', ',', 2) => [a, b,c]",
		Compile: func(call *builtin.Call) (kernel.Func, error) {
			return (&splitter{start: newSearcher(call)}).run, nil
		},
	}, declare.Function{
		Sig: "str_to_map(str STRING, betweenPairs STRING = ',', insidePair STRING = ':') MAP<STRING,STRING>", Traits: declare.Strict,
		Doc:      "Cuts str into keys and values, at the matches of two regular expressions.",
		Examples: "str_to_map('a:1,b') => {a -> 1, b -> null}",
		Compile: func(call *builtin.Call) (kernel.Func, error) {
			between, inside := newSearcher(call), newSearcher(call)
			var pairs, sides [][]byte
			return collection.CheckingKeys(call, kernel.Collections(func(args []*vector.Vector, row int, out *vector.Vector) (err error) {
				if pairs, err = between.split(pairs[:0], args[0].Bytes(row), args[1].Bytes(row), 0); err != nil {
					return err
				}
				for _, pair := range pairs {
					if sides, err = inside.split(sides[:0], pair, args[2].Bytes(row), 2); err != nil {
						return err
					} else if out.Children[0].AppendBytes(sides[0]); len(sides) == 2 {
						out.Children[1].AppendBytes(sides[1])
					} else {
						out.Children[1].AppendNulls(1)
					}
				}
				return nil
			})), nil
		},
	})
}

// split appends at least one part. An empty match at the start cuts nothing, nor does an empty pattern at the end.
func (start searcher) split(parts [][]byte, text, pattern []byte, limit int) ([][]byte, error) {
	m, err := start(text, pattern)
	if err != nil {
		return nil, err
	}
	cut := 0
	for len(parts)+1 != limit && m.Find() {
		if from, to := m.Bounds(); to > 0 && (len(pattern) > 0 || from < len(text)) {
			parts, cut = append(parts, text[cut:from]), to
		}
		if err := kernel.CheckElements(int64(len(parts))); err != nil {
			return nil, err
		}
	}
	return append(parts, text[cut:]), failure(m)
}
