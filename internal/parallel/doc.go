// Package parallel spreads work that is done outside tasks, such as reading the footers of files, over the cores. It is
// part of the engine's inside, and may change.
package parallel
