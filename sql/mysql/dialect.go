package mysql

import "github.com/flint/flint"

// Dialect makes a session read queries and views in MySQL's dialect.
func Dialect() flint.Option { return flint.Dialect(parse) }
