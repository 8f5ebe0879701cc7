// Package runtimefilter holds what one operator learns at run time that lets a scan drop rows early: the keys of a
// join's build side, as a range and a bitmap or Bloom filter; and the worst key that a top-n still wants. A filter may
// pass rows that are not wanted, and never drops one that is. It is part of the engine's inside, and may change.
package runtimefilter
