package mysql

import (
	"github.com/flint/flint"
	"github.com/flint/flint/engine"
)

// Dialect makes a session read queries and views in MySQL's dialect.
func Dialect() flint.Option {
	return func(o *engine.Choices) error { o.Dialect = parse; return nil }
}
