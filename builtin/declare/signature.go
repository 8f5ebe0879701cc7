package declare

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/flint/flint/builtin"
	"github.com/flint/flint/internal/cast"
	"github.com/flint/flint/internal/coerce"
	"github.com/flint/flint/internal/kernel"
	"github.com/flint/flint/internal/lazy"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

type parameter struct {
	// kind is the text of classes, and fallback that of the default.
	kind, fallback string
	classes        []class
	isConstant     bool
	isLambda       bool
	hasDefault     bool
}

// signature is one overload.
type signature struct {
	params      []parameter
	least, most int
	result      types.Type
	isSame      bool
}

type overloads []signature

var (
	signatureText = lazy.Regexp(`^\w+\((.*)\) (.+)$`)
	parameterText = lazy.Regexp(
		`^(\[?)(?:, )?\w+ (CONSTANT )?((?:[A-Z_|<>,]+[A-Z>]|\(\d+,\d+\))+)(\.\.\.)?(?: = ('[^']*'|[\w.-]+))?\]*`)
)

// parseOverloads panics on a fault in the text, which the test of the function's examples then shows.
func parseOverloads(text string, resultIsProse bool) (all overloads) {
	for line := range strings.SplitSeq(text, "\n") {
		parts := signatureText().FindStringSubmatch(line)
		if parts == nil {
			panic("declare: cannot read the signature " + line)
		}
		s := signature{isSame: parts[2] == "SAME"}
		if !s.isSame && !resultIsProse {
			s.result = parseType(parts[2])
		}
		for rest := parts[1]; rest != ""; {
			rest = s.parseParameter(rest)
		}
		all = append(all, s)
	}
	return all
}

func (s *signature) parseParameter(text string) (rest string) {
	parts := parameterText().FindStringSubmatch(text)
	if parts == nil {
		panic("declare: cannot read the parameter " + text)
	}
	p := parameter{
		kind: parts[3], fallback: strings.Trim(parts[5], "'"),
		isConstant: parts[2] != "", isLambda: parts[3] == "LAMBDA", hasDefault: parts[5] != "",
	}
	for name := range strings.SplitSeq(strings.Replace(p.kind, "LAMBDA", "ANY", 1), "|") {
		p.classes = append(p.classes, parseClass(name))
	}
	s.params = append(s.params, p)
	s.most++
	if parts[4] != "" {
		s.most = math.MaxInt
	} else if parts[1] == "" && !p.hasDefault {
		s.least++
	}
	return text[len(parts[0]):]
}

// match picks the overload that needs the fewest casts, and the first of those.
func (all overloads) match(call *builtin.Call) (best *signature, params []types.Type, result types.Type, err error) {
	fewest := math.MaxInt
	for i := range all {
		if s := &all[i]; len(call.Args) >= s.least && len(call.Args) <= s.most {
			offered, casts, failure := s.match(call)
			if failure == nil && casts < fewest {
				best, params, fewest = s, offered, casts
			}
			err = cmp.Or(err, failure)
		}
	}
	switch {
	case best != nil && best.isSame:
		return best, params, params[0], nil
	case best != nil:
		return best, params, best.result, nil
	case err == nil:
		err = WrongCount(call)
	}
	return nil, nil, types.Null, err
}

func (s *signature) match(call *builtin.Call) (params []types.Type, casts int, err error) {
	for i, arg := range call.Args {
		p := s.params[min(i, len(s.params)-1)]
		t, ok := p.accept(Rules(call), arg.Type)
		switch {
		case !ok && p.kind == "ORDERED":
			return nil, 0, Unordered(call, arg.Type)
		case !ok || p.isLambda != (arg.Arity > 0):
			return nil, 0, WrongType(call, i, p.kind)
		case p.isConstant && arg.Constant == nil:
			return nil, 0, Mismatch(call, "NON_FOLDABLE_INPUT", "argument %d must be a constant", i+1)
		}
		params, casts = append(params, t), casts+vector.OneIf(!t.Equal(arg.Type))
	}
	return params, casts, nil
}

func (p parameter) accept(rules coerce.Rules, t types.Type) (types.Type, bool) {
	if slices.ContainsFunc(p.classes, func(c class) bool { return c.has(t) }) {
		return t, true
	}
	for _, c := range p.classes {
		if to, ok := c.cast(rules, t); ok {
			return to, true
		}
	}
	return t, false
}

// withDefaults compiles a call as if the defaults had been written.
func (s *signature) withDefaults(
	call *builtin.Call, compile func(*builtin.Call) (kernel.Func, error),
) (kernel.Func, error) {
	full, given := *call, len(call.Args)
	full.Args = slices.Clone(call.Args)
	all := make([]*vector.Vector, given)
	for _, p := range s.params[min(given, len(s.params)):] {
		if !p.hasDefault {
			break
		}
		value, err := cast.Constant(call.Env, vector.ConstantText(types.String, p.fallback), p.classes[0].usual, cast.Store)
		if err != nil {
			return nil, err
		}
		full.Args, all = append(full.Args, builtin.Arg{Type: value.Type, Constant: value}), append(all, vector.New(value.Type))
	}
	inner, err := compile(&full)
	if err != nil || len(all) == given {
		return inner, err
	}
	return func(args []*vector.Vector, n int, out *vector.Vector) error {
		for i := copy(all, args); i < len(all); i++ {
			all[i].Slice(full.Args[i].Constant, 0, n)
		}
		return inner(all, n, out)
	}, nil
}
