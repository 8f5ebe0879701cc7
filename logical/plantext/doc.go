// Package plantext writes the line that EXPLAIN shows for a logical node, and the pieces that physical nodes make
// their lines of. Long lists and expressions are cut short. It is part of the engine's inside, and may change.
package plantext
