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
	l.stage(r.node, "", "")
	return l.String(), nil
}

type lineage struct {
	strings.Builder
	shown map[*node]bool
}

func (l *lineage) stage(last *node, indent, branch string) {
	head := fmt.Sprintf("%s(%d) ", branch, last.partitions)
	l.node(last, indent+head, indent+strings.Repeat(" ", len(branch)+1)+"|"+strings.Repeat(" ", len(head)-len(branch)-2), indent+strings.Repeat(" ", len(branch)+1))
}

func (l *lineage) node(n *node, first, rest, indent string) {
	l.WriteString(first + n.describe())
	if l.shown[n] {
		l.WriteString(" (as above)\n")
		return
	}
	l.WriteString("\n")
	l.shown[n] = true
	parents, shuffles := n.dependencies()
	for _, parent := range parents {
		l.node(parent, rest, rest, indent)
	}
	for _, s := range shuffles {
		l.stage(s.side, indent, "+-")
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
