package rdd

import (
	"context"
	"fmt"
	"strings"
)

// DebugString shows the lineage, each RDD above its parents. A number in parentheses is the partitions of a stage, and
// "+-" begins one that ends in a shuffle.
func (r *RDD[T]) DebugString(ctx context.Context) (string, error) {
	if _, err := r.Partitions(ctx); err != nil {
		return "", err
	}
	l := lineage{shown: map[*node]bool{}}
	l.stage(r.node, "")
	return l.String(), nil
}

type lineage struct {
	strings.Builder
	shown map[*node]bool
}

func (l *lineage) stage(last *node, before string) {
	head := fmt.Sprintf("(%d) ", last.partitions)
	l.WriteString(before + head)
	l.node(last, strings.Repeat(" ", len(before)+1), len(head))
}

// node goes on with a line that is begun. The stage's bar stands after indent, and its names width further on.
func (l *lineage) node(n *node, indent string, width int) {
	l.WriteString(n.describe())
	if l.shown[n] {
		l.WriteString(" (as above)\n")
		return
	}
	l.WriteString("\n")
	l.shown[n] = true
	parents, shuffles := n.dependencies()
	for _, parent := range parents {
		l.WriteString(indent + "|" + strings.Repeat(" ", width-2))
		l.node(parent, indent, width)
	}
	for _, s := range shuffles {
		l.stage(s.side, indent+"+-")
	}
}

func (n *node) describe() string {
	n.mu.Lock()
	defer n.mu.Unlock()
	text := fmt.Sprintf("%s #%d", n.name, n.id)
	if named, ok := n.partitioner.(fmt.Stringer); ok {
		text += " by " + named.String()
	} else if n.partitioner != nil {
		text += fmt.Sprintf(" by %T", n.partitioner)
	}
	if n.level != 0 {
		text += " [" + n.level.String() + "]"
	}
	if n.checkpoint != nil {
		text += " [checkpoint]"
	}
	return text
}
