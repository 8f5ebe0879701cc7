// Package basic has the operators that hold no more than a batch: project, filter, expand, generate, limit, union,
// coalesce, and users' transforms. project.go is the shortest example of an operator.
// It is part of the engine's inside, and may change.
package basic
