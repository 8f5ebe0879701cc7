package explain

import (
	"fmt"
	"strings"
)

// Formatted draws the tree with only the operators' names and numbers, and then gives a paragraph to each. Inputs are
// numbered before their readers.
func (n *Node) Formatted() string {
	var paragraphs []string
	var number func(*Node) *Node
	number = func(n *Node) *Node {
		short := &Node{Name: n.Name}
		for _, input := range n.Inputs {
			short.Inputs = append(short.Inputs, number(input))
		}
		short.Detail = fmt.Sprintf("(%d)", len(paragraphs)+1)
		paragraphs = append(paragraphs, short.Detail+" "+n.Name+"\n"+n.paragraph())
		return short
	}
	tree := number(n).String()
	return tree + "\n" + strings.Join(paragraphs, "\n")
}

func (n *Node) paragraph() (text string) {
	if n.Output != nil {
		text = fmt.Sprintf("Output [%d]: [%s]\n", len(n.Output), oneLine(strings.Join(n.Output, ", ")))
	}
	if n.Detail != "" {
		text += "Arguments: " + oneLine(n.Detail) + "\n"
	}
	return text
}
