package sql

import (
	"strconv"
	"strings"

	"github.com/flint/flint/logical/unresolved"
)

func (p *parser) isVariantPath() bool {
	return p.is(":") && (p.peek(1).isName() || p.peek(1).key == "[")
}

// variantPath reads the :a.b[0]['c'] after a value, as a call of variant_get.
func (p *parser) variantPath(input unresolved.Expr) unresolved.Expr {
	p.expect(":")
	var path strings.Builder
	path.WriteString("$")
	name := ""
	for first := true; ; first = false {
		switch {
		case p.is("[") && p.peek(1).kind == stringLiteral:
			p.advance()
			name = p.string()
			path.WriteString(bracketed(name))
			p.expect("]")
		case p.accept("["):
			path.WriteString("[" + strconv.Itoa(p.integer()) + "]")
			p.expect("]")
		case first || p.accept("."):
			// As in Spark, a dot separates names even inside backquotes.
			written := p.name()
			path.WriteString("." + written)
			name = written[strings.LastIndexByte(written, '.')+1:]
		default:
			args := []unresolved.Expr{input, unresolved.Text(path.String())}
			return &unresolved.Call{Name: "variant_get", Args: args, PathEnd: &name}
		}
	}
}

func bracketed(name string) string {
	if strings.Contains(name, "'") {
		return `["` + name + `"]`
	}
	return "['" + name + "']"
}
