package sql

import (
	"strings"

	"github.com/flint/flint/logical/unresolved"
)

// options reads (key [=] value, ...), and puts the keys in lower case.
func (p *parser) options() unresolved.Options { return p.keysAndValues(strings.ToLower) }

// properties is options, with the keys as they are written.
func (p *parser) properties() unresolved.Options {
	return p.keysAndValues(func(key string) string { return key })
}

func (p *parser) keysAndValues(normalize func(string) string) unresolved.Options {
	options := unresolved.Options{}
	p.expect("(")
	for more := true; more; more = p.accept(",") {
		first, key := p.peek(0), normalize(p.optionKey())
		if _, repeated := options[key]; repeated {
			p.failAt(first, "DUPLICATE_KEY", "%s is given twice", key)
		}
		p.accept("=")
		options[key] = p.optionValue()
	}
	p.expect(")")
	return options
}

func (p *parser) optionKey() string {
	if !p.isString(0) {
		return strings.Join(p.qualifiedName(), ".")
	}
	return p.oneString() // a second is the value
}

func (p *parser) optionValue() string {
	switch t := p.peek(0); {
	case p.isOneOf(",", ")"):
		return "true"
	case p.isOneOf("TRUE", "FALSE"):
		return strings.ToLower(p.advance().key)
	case t.isName():
		return p.name()
	case t.kind == number:
		return p.textOf(p.advance())
	case p.peek(1).kind == number && p.accept("-"):
		return "-" + p.textOf(p.advance())
	}
	return p.string()
}

// takeOption removes an option, and returns its value.
func takeOption(options unresolved.Options, key string) string {
	value := options[key]
	delete(options, key)
	return value
}

func (p *parser) optionalPartition() []unresolved.PartitionValue {
	if !p.is("PARTITION", "(") {
		return nil
	}
	return p.partition()
}

func (p *parser) partition() []unresolved.PartitionValue {
	p.expect("PARTITION")
	return parenthesizedList(p, func() unresolved.PartitionValue {
		entry := unresolved.PartitionValue{Column: p.name()}
		if p.accept("=") {
			entry.Value = p.expr()
		}
		return entry
	})
}
