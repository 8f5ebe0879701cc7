package memory

import (
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/flint/flint/types"
)

// owner is all arenas of one name, such as those of a sort's tasks.
type owner struct {
	name   string
	held   atomic.Int64
	advice atomic.Pointer[string]
}

func (b *Budget) ownerNamed(name string) *owner {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.owners[name] == nil {
		b.owners[name] = &owner{name: name}
	}
	return b.owners[name]
}

// Refusal is the error of an arena that cannot have more memory. It wraps a types.OutOfMemory.
//
// An allocation has no error to return, so it panics with one. Whoever recovers from a panic must pass a *Refusal on as
// the error that it is. What was being built in the arena is then fit only to be released.
type Refusal struct {
	arena *Arena
	cause error
}

func (r *Refusal) Error() string { return r.cause.Error() }

// Unwrap returns the named error.
func (r *Refusal) Unwrap() error { return r.cause }

// WasRefused reports whether an error is a refusal of this arena.
func (a *Arena) WasRefused(err error) bool {
	refusal, ok := errors.AsType[*Refusal](err)
	return ok && refusal.arena == a
}

// Catch makes a *Refusal the error of the function that defers it. Any other panic goes on.
func Catch(err *error) {
	switch cause := recover().(type) {
	case nil:
	case *Refusal:
		*err = cause
	default:
		panic(cause)
	}
}

// refusal blames the owner that would hold the most, which need not be the one that came last.
func (a *Arena) refusal(more int64) *Refusal {
	b := a.budget
	b.mu.Lock()
	defer b.mu.Unlock()
	largest := a.owner
	most := largest.held.Load() - a.spare + more
	for _, other := range b.owners {
		if held := other.held.Load(); held > most {
			largest, most = other, held
		}
	}
	what := fmt.Sprintf("%s needs %s", largest.name, FormatBytes(most))
	if largest != a.owner {
		what = fmt.Sprintf("%s holds %s, which leaves no room for %s", largest.name, FormatBytes(most), a.owner.name)
	}
	help := "raise the memory limit"
	if advice := largest.advice.Load(); advice != nil {
		help += ", or " + *advice
	}
	cause := types.OutOfMemory.Errorf("%s; the session uses %s of its %s; %s", what, FormatBytes(b.Used()), FormatBytes(b.limit), help)
	return &Refusal{arena: a, cause: cause}
}
