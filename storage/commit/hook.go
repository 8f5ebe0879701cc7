package commit

import (
	"context"
)

// Hook is called before each step that changes the disk, with the step's name. An error from it fails that step, which
// is how a test fills the disk or dies at a chosen moment. It may be called from several goroutines at once.
type Hook func(step string) error

type hookKey struct{}

// WithHook returns a context whose commits call a hook.
func WithHook(ctx context.Context, hook Hook) context.Context {
	return context.WithValue(ctx, hookKey{}, hook)
}

// hookOf returns nil for a context that has none.
func hookOf(ctx context.Context) Hook {
	hook, _ := ctx.Value(hookKey{}).(Hook)
	return hook
}

// step changes the disk with do, unless the hook, which may be nil, refuses.
func (h Hook) step(name string, do func() error) error {
	if h != nil {
		if err := h(name); err != nil {
			return err
		}
	}
	return do()
}
