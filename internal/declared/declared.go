package declared

import (
	"sync"

	"github.com/flint/flint/types"
)

// ErrUndeclared refuses what cannot travel to an executor.
const ErrUndeclared types.ErrorClass = "TASK_NOT_SERIALIZABLE"

// Registry is filled while the program starts. The zero Registry is empty.
type Registry[T any] struct{ entries sync.Map }

// Add panics if a name is empty or taken, which is a mistake in the program's text.
func (r *Registry[T]) Add(name string, entry T) {
	if _, taken := r.entries.LoadOrStore(name, entry); taken || name == "" {
		panic("flint: the name \"" + name + "\" is empty, or is declared twice")
	}
}

// Find returns what has a name.
func (r *Registry[T]) Find(name string) (T, error) {
	if entry, ok := r.entries.Load(name); ok {
		return entry.(T), nil
	}
	return *new(T), ErrUndeclared.Errorf("the executor knows nothing by the name %q; declare it in a variable at package level", name)
}
