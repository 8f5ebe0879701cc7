// Package collate takes collations out of a plan. It is part of the engine's inside, and may change.
//
// The analyzer gives strings their collated types. Lower then has every comparison, order, group and partition of such
// strings work on their keys, and makes all types plain. So the optimizer, the scans and the operators see only bytes,
// and what they conclude from statistics, dictionaries, hashes or equalities holds. The scalar functions that compare
// have been replaced before, by the analyzer.
package collate
