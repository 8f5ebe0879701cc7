package kernel

import (
	"context"
	"time"

	"github.com/flint/flint/internal/conf"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

// Func is a kernel. It computes n rows into out, which it resets or points at its arguments' storage, in any
// encoding. Each argument is flat or constant and has n rows, with n above 0. It raises nothing for a NULL row.
type Func func(args []*vector.Vector, n int, out *vector.Vector) error

// Env is what a function may know of its query.
type Env struct {
	Settings conf.Settings
	// ANSI and Zone are read from Settings.
	ANSI bool
	Zone *time.Location
	// Now is when the query started.
	Now time.Time
	// Context ends when the query is cancelled. A kernel looks at it if one row can take long.
	Context context.Context
	// ParseType reads a type, or a list of columns as a struct. Whoever analyzes a query hands it in.
	ParseType func(text string) (types.Type, error)
}

// NewEnv returns the environment of a query that starts now.
func NewEnv(settings conf.Settings) *Env {
	return &Env{
		Settings: settings,
		ANSI:     conf.ANSI.Get(settings),
		Zone:     conf.TimeZone.GetOr(settings, time.Local),
		Now:      time.Now(),
		Context:  context.Background(),
	}
}
