// Package conf holds a session's settings, under Spark's keys. It is part of the engine's inside, and may change;
// the keys themselves are kept for good.
//
// Settings is an immutable snapshot, so a query is not affected by a later SET. keys.go declares every key that the
// engine reads.
package conf
