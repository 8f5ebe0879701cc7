package flint

import (
	"log/slog"

	"github.com/flint/flint/engine"
	"github.com/flint/flint/storage/store"
	"github.com/flint/flint/types"
)

// Option is a choice that is made when a session is opened.
type Option func(*engine.Choices) error

const errArgument types.ErrorClass = "INVALID_ARGUMENT"

// minMemoryLimit leaves room for the buffers of a task.
const minMemoryLimit = 16 << 20

// MemoryLimit sets the bytes that queries and cached tables may take together, at least 16 MiB. By default it is 60 %
// of the least of GOMEMLIMIT, the container's limit and the machine's memory.
func MemoryLimit(bytes int64) Option {
	return func(o *engine.Choices) error {
		if o.MemoryLimit = bytes; bytes < minMemoryLimit {
			return errArgument.Errorf("the memory limit of %d bytes is below the least, 16 MiB", bytes)
		}
		return nil
	}
}

// Cores sets how many tasks run at once. By default it is GOMAXPROCS. There is at most one for each 12 MiB of the
// memory limit.
func Cores(n int) Option {
	return func(o *engine.Choices) error {
		if o.Cores = n; n < 1 {
			return errArgument.Errorf("a session needs at least one core, not %d", n)
		}
		return nil
	}
}

// Warehouse sets the folder for databases and tables, which is made at the first write. By default it is
// flint-warehouse, in the working folder.
func Warehouse(dir string) Option {
	return func(o *engine.Choices) error { o.Warehouse = dir; return nil }
}

// TempDir sets the folder for what does not fit in memory. By default it is the system's.
func TempDir(dir string) Option {
	return func(o *engine.Choices) error { o.TempDir = dir; return nil }
}

// Store lets statements reach the URLs of a store, such as s3.New(). Without one, they reach no network.
func Store(s store.Store) Option {
	return func(o *engine.Choices) error {
		if s == nil {
			return errArgument.Errorf("a store is nil")
		}
		o.AddedStores = append(o.AddedStores, s)
		return nil
	}
}

// AllowPath confines what statements read and write to a folder, or to the URLs below one, and to those of other calls.
// The folder of the option Warehouse is allowed too. No statement can lift that, or change the settings of stores.
func AllowPath(prefix string) Option {
	return func(o *engine.Choices) error {
		o.AllowedPaths = append(o.AllowedPaths, prefix)
		return nil
	}
}

// Conf sets a configuration key, as SET does.
func Conf(key, value string) Option {
	return func(o *engine.Choices) error {
		o.Settings = append(o.Settings, engine.Setting{Key: key, Value: value})
		return nil
	}
}

// Logger sets where events go: warnings, such as a hint that is ignored, and at the debug level, each statement's end.
// By default they go nowhere.
func Logger(logger *slog.Logger) Option {
	return func(o *engine.Choices) error { o.Logger = logger; return nil }
}
