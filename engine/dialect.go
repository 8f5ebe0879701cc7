package engine

import (
	"strings"

	"github.com/flint/flint/internal/conf"
	"github.com/flint/flint/logical/unresolved"
	"github.com/flint/flint/sql"
	"github.com/flint/flint/types"
)

// Parser reads one statement.
type Parser func(text string) (unresolved.Statement, error)

// Parse reads a statement in the engine's dialect.
func (e *Engine) Parse(text string) (unresolved.Statement, error) {
	if e.Dialect == nil {
		return sql.Parse(text)
	}
	return e.Dialect(text)
}

// Parse reads a statement, in which each ${name} is first replaced by the value of that setting, if it has been set.
func (s *Session) Parse(text string) (unresolved.Statement, error) {
	text, err := substitute(text, s.Settings())
	if err != nil {
		return nil, err
	}
	return s.parseIn(s.Settings(), text)
}

func (e *Engine) parseIn(settings conf.Settings, text string) (unresolved.Statement, error) {
	if e.Dialect == nil {
		text = SpellTypes(text, settings)
	}
	return e.Parse(text)
}

// SpellTypes returns SQL in which no type depends on the settings.
func SpellTypes(text string, settings conf.Settings) string {
	if conf.TimestampType(settings) == types.TimestampNTZ {
		return sql.SpellTimestampsNTZ(text)
	}
	return text
}

// parseView reads the stored text of a view, in the dialect that it was written in.
func (e *Engine) parseView(text string) (unresolved.Statement, error) {
	if strings.HasPrefix(text, sql.MySQLMarker) {
		return e.Parse(text)
	}
	return sql.Parse(text)
}
