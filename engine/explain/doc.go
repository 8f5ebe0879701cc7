// Package explain shows plans to people, in Spark's words. It is part of the engine's inside, and may change.
//
// A plan first becomes a tree of Nodes, which hold only text and numbers, and so outlive the query. Start at node.go.
package explain
