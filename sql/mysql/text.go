package mysql

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/flint/flint/logical/unresolved"
	"github.com/flint/flint/types"
)

func bytesOf(e unresolved.Expr) unresolved.Expr { return cast(cast(e, types.String), types.Binary) }

// substring gives nothing for the position 0, or for one before the start.
func substring(a args) unresolved.Expr {
	if position, ok := a[1].(*unresolved.Literal); ok && position.Value.Type == types.Int && position.Value.Integer(0) > 0 {
		return call("substring", a...)
	}
	return with(a, func(a args) unresolved.Expr {
		outside := or(binary("=", a[1], integer(0)), binary("<", binary("+", a[1], call("char_length", a[0])), integer(0)))
		return call("if", outside, call("left", a[0], integer(0)), call("substring", a...))
	})
}

// trim takes the text, then what to remove, then from where. It removes a whole string, not any of its characters.
func trim(t *translator, a args) unresolved.Expr {
	removed, side := " ", "BOTH"
	if len(a) > 1 {
		var ok bool
		if removed, ok = constantText(a[1]); !ok || strings.Contains(removed, `\E`) {
			return t.refuse("TRIM of anything but a constant string")
		}
	}
	if len(a) > 2 {
		side, _ = constantText(a[2])
	}
	repeated := `(?:\Q` + removed + `\E)+`
	name, pattern := "trim", `\A`+repeated+`|`+repeated+`\z`
	switch side {
	case "LEADING":
		name, pattern = "ltrim", `\A`+repeated
	case "TRAILING":
		name, pattern = "rtrim", repeated+`\z`
	}
	if utf8.RuneCountInString(removed) <= 1 {
		return call(name, unresolved.Text(removed), a[0])
	}
	return call("regexp_replace", a[0], unresolved.Text(pattern), unresolved.Text(""))
}

// padding gives NULL for a negative length, and nothing where there is nothing to pad with.
func padding(name string) rewrite {
	return repeating(3, 3, func(a args) unresolved.Expr {
		cannot := and(binary("=", call("char_length", a[2]), integer(0)), binary(">", a[1], call("char_length", a[0])))
		return &unresolved.Case{
			Conditions: args{binary("<", a[1], integer(0)), cannot}, Results: args{unresolved.Null(), unresolved.Text("")},
			Else: call(name, a...),
		}
	})
}

// locate finds even an empty string only inside the text.
func locate(a args) unresolved.Expr {
	if len(a) == 2 {
		return call("locate", a...)
	}
	inside := &unresolved.Between{Input: a[2], Low: integer(1), High: binary("+", call("char_length", a[1]), integer(1))}
	isEmpty := binary("=", call("char_length", a[0]), integer(0))
	return call("if", and(isEmpty, inside), a[2], call("if", isEmpty, integer(0), call("locate", a...)))
}

// matching is a function of a text and a pattern. Its further arguments mean other things in Spark.
func matching(name string, count int) rewrite {
	return rewrite{count, many, func(t *translator, a args) unresolved.Expr {
		if len(a) > count {
			return t.refuse("a position, an occurrence or flags in the functions of regular expressions")
		}
		return call(name, slices.Concat(args{a[0], javaPattern(a[1])}, a[2:])...)
	}}
}

// javaPattern rewrites classes such as [:alpha:], which Java reads as a list of characters.
func javaPattern(pattern unresolved.Expr) unresolved.Expr {
	const classes = `\[:(alnum|alpha|blank|cntrl|digit|graph|lower|print|punct|space|upper|xdigit):\]`
	return call("regexp_replace", pattern, unresolved.Text(classes), unresolved.Text(`\\p{Is$1}`))
}
