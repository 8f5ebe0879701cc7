package flint

import (
	"log/slog"

	"github.com/flint/flint/internal/conf"
	"github.com/flint/flint/internal/engine"
	"github.com/flint/flint/rdd/core"
	"github.com/flint/flint/types"
)

// Option is a choice that is made when a session is opened.
type Option func(*options) error

type options struct {
	engine.Options
	settings []engine.Setting
	logger   *slog.Logger
	start    func(engine.Options, conf.Settings) (core.Cluster, error)
}

const errArgument types.ErrorClass = "INVALID_ARGUMENT"

// minMemoryLimit leaves room for the buffers of a task.
const minMemoryLimit = 16 << 20

// MemoryLimit sets the bytes that queries and cached tables may take together, at least 16 MiB. By default it is 60 %
// of the least of GOMEMLIMIT, the container's limit and the machine's memory.
func MemoryLimit(bytes int64) Option {
	return func(o *options) error {
		if o.MemoryLimit = bytes; bytes < minMemoryLimit {
			return errArgument.Errorf("the memory limit of %d bytes is below the least, 16 MiB", bytes)
		}
		return nil
	}
}

// Cores sets how many tasks run at once. By default it is GOMAXPROCS. There is at most one for each 12 MiB of the
// memory limit.
func Cores(n int) Option {
	return func(o *options) error {
		if o.Cores = n; n < 1 {
			return errArgument.Errorf("a session needs at least one core, not %d", n)
		}
		return nil
	}
}

// Warehouse sets the folder for databases and tables, which is made at the first write. By default it is
// flint-warehouse, in the working folder.
func Warehouse(dir string) Option {
	return func(o *options) error { o.Warehouse = dir; return nil }
}

// TempDir sets the folder for what does not fit in memory. By default it is the system's.
func TempDir(dir string) Option {
	return func(o *options) error { o.TempDir = dir; return nil }
}

// Conf sets a configuration key, as SET does.
func Conf(key, value string) Option {
	return func(o *options) error {
		o.settings = append(o.settings, engine.Setting{Key: key, Value: value})
		return nil
	}
}

// Dialect sets the parser of statements. It serves the package sql/mysql, whose Dialect is the option to use: the
// parser's type is the engine's inside, and may change.
func Dialect(parse engine.Parser) Option {
	return func(o *options) error { o.Dialect = parse; return nil }
}

// Executors has tasks run in other processes. It serves the package cluster, whose Master is the option to use: the
// types here are the engine's inside, and may change.
func Executors(start func(engine.Options, conf.Settings) (core.Cluster, error)) Option {
	return func(o *options) error { o.start = start; return nil }
}

// Backend makes another engine run the statements. It serves the package remote, whose Connect is the option to use:
// the argument's type is the engine's inside, and may change.
func Backend(open engine.OpenBackend) Option {
	return func(o *options) error { o.Backend = open; return nil }
}

// Logger sets where events go: warnings, such as a hint that is ignored, and at the debug level, each statement's end.
// By default they go nowhere.
func Logger(logger *slog.Logger) Option {
	return func(o *options) error { o.logger = logger; return nil }
}
