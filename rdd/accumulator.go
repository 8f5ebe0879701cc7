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

func (p *part[T]) apply() error {
	p.of.mu.Lock()
	defer p.of.mu.Unlock()
	p.of.total.add(p.value)
	return nil
}

func (p *part[T]) encode() (accumulator, []byte, error) {
	data, err := codec.Marshal(p.of.rules, p.value)
	return p.of, data, err
}

func (a *Accumulator[T]) addEncoded(data []byte) error {
	value, err := codec.Unmarshal[T](a.rules, data)
	if err != nil {
		return err
	}
	return (&part[T]{of: a, value: value}).apply()
}

type accumulator interface{ addEncoded([]byte) error }

type update interface {
	apply() error
	encode() (accumulator, []byte, error)
}

// encodedUpdate is one from an executor.
type encodedUpdate struct {
	of   accumulator
	data []byte
}

func (u encodedUpdate) apply() error                         { return u.of.addEncoded(u.data) }
func (u encodedUpdate) encode() (accumulator, []byte, error) { return u.of, u.data, nil }

// updates are the shares of one task.
type updates []update

// reports holds the updates of a stage's tasks until a job applies them.
type reports struct {
	mu sync.Mutex
	// byTask keeps an entry after it is applied, so that a task that is run again does not count again.
	byTask  map[int]updates
	pending bool
}

func (r *reports) note(task int, u updates) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if _, known := r.byTask[task]; !known && len(u) > 0 {
		r.byTask[task], r.pending = u, true
	}
}

func (r *reports) take() (all updates) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.pending {
		for _, task := range slices.Sorted(maps.Keys(r.byTask)) {
			all = append(all, r.byTask[task]...)
			r.byTask[task] = nil
		}
	}
	r.pending = false
	return all
}

// settle applies the updates of a job that has succeeded.
func (n *node) settle(last *reports) error {
	var all updates
	n.visit(true, func(n *node) bool {
		_, shuffles := n.dependencies()
		for _, s := range shuffles {
			all = append(s.reports.take(), all...)
		}
		return true
	})
	return protect(func() error {
		for _, u := range append(all, last.take()...) {
			if err := u.apply(); err != nil {
				return err
			}
		}
		return nil
	})
}
