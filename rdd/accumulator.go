package rdd

import (
	"maps"
	"slices"
	"sync"

	"github.com/flint/flint/internal/codec"
)

// Accumulator is a total that tasks add to, and that is read after the action. Only attempts that succeed count, and
// each partition of a stage once; but a stage whose output is not kept, such as an action's, counts at each action.
type Accumulator[T any] struct {
	merge func(a, b T) T
	rules *codec.Rules
	mu    sync.Mutex
	total part[T]
}

// NewAccumulator returns an accumulator whose values are joined by merge, which must be associative.
func NewAccumulator[T any](c *Context, merge func(a, b T) T) *Accumulator[T] {
	a := &Accumulator[T]{merge: merge, rules: c.rules}
	a.total.of = a
	c.job.enlist(a)
	return a
}

// Add adds a value to a task's share.
func (a *Accumulator[T]) Add(task *Task, value T) {
	t := task.attempt
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, u := range t.updates {
		if share, ok := u.(*part[T]); ok && share.of == a {
			share.add(value)
			return
		}
	}
	t.updates = append(t.updates, &part[T]{a, value, true})
}

// Value returns the total: the zero T if nothing was added.
func (a *Accumulator[T]) Value() T {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.total.value
}

// part is some of the values of an accumulator, merged.
type part[T any] struct {
	of       *Accumulator[T]
	value    T
	hasValue bool
}

func (p *part[T]) add(value T) {
	if p.hasValue {
		value = p.of.merge(p.value, value)
	}
	p.value, p.hasValue = value, true
}

func (p *part[T]) apply() {
	p.of.mu.Lock()
	defer p.of.mu.Unlock()
	p.of.total.add(p.value)
}

func (p *part[T]) encode() (accumulator, []byte, error) {
	data, err := codec.Marshal(p.of.rules, p.value)
	return p.of, data, err
}

func (a *Accumulator[T]) decode(data []byte) update {
	value, _ := codec.Unmarshal[T](a.rules, data) // the same build wrote it
	return &part[T]{a, value, true}
}

type accumulator interface{ decode([]byte) update }

type update interface {
	apply()
	encode() (accumulator, []byte, error)
}

// updates are the shares of one task.
type updates []update

// reports holds the updates of a stage's tasks until a job applies them.
type reports struct {
	mu sync.Mutex
	// seen outlasts a task's pending updates, so that a task that is run again does not count again.
	seen    map[int]bool
	pending map[int]updates
}

func (r *reports) note(task int, u updates) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.seen[task] && len(u) > 0 {
		r.seen[task], r.pending[task] = true, u
	}
}

func (r *reports) take() (all updates) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, task := range slices.Sorted(maps.Keys(r.pending)) {
		all = append(all, r.pending[task]...)
	}
	clear(r.pending)
	return all
}

// settle applies the updates of a job that has succeeded.
func (n *node) settle(last *reports) error {
	var all updates
	for _, s := range n.shufflesBefore(true) {
		all = append(s.reports.take(), all...)
	}
	return protect(func() error {
		for _, u := range append(all, last.take()...) {
			u.apply()
		}
		return nil
	})
}
