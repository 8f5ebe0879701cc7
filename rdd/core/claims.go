package core

import (
	"iter"
	"sync"
)

// Claims deals the partitions of a stage to its tasks, one at a time, so that they end together. It remembers which
// task took which, so that a task whose output is lost computes just those again. It is safe for concurrent use.
type Claims struct {
	mu     sync.Mutex
	next   int
	byTask map[int][]int
}

// Of gives a task's partitions, ascending, out of so many.
func (c *Claims) Of(task, partitions int) iter.Seq[int] {
	return func(yield func(int) bool) {
		for turn := 0; ; turn++ {
			if partition := c.claim(task, turn, partitions); partition >= partitions || !yield(partition) {
				return
			}
		}
	}
}

func (c *Claims) claim(task, turn, partitions int) int {
	c.mu.Lock()
	defer c.mu.Unlock()
	if turn < len(c.byTask[task]) {
		return c.byTask[task][turn]
	} else if c.next >= partitions {
		return partitions
	}
	if c.byTask == nil {
		c.byTask = map[int][]int{}
	}
	c.byTask[task] = append(c.byTask[task], c.next)
	c.next++
	return c.next - 1
}
