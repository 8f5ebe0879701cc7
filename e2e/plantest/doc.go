// Package plantest runs datadriven files of plans. It is part of the engine's inside, and may change.
//
// Each file is one session. The flag -rewrite refreshes the plans that a file shows, but not the arguments of its
// commands, which say what each case is there to check.
//
//	exec                        runs each line as a statement
//	plan exchanges=N sorts=N    shows the physical plan, which must have so many of each
//	run reused=N                runs the query, and shows the final plan, which must reuse so many stages
//	taken rule=R                the same, but the adaptive rule must be taken
//	declined rule=R             the same for a rule that must be weighed and not taken
//	unused rule=R               the same for a rule that must not even be weighed
//
// A rule is named as in EXPLAIN ANALYZE, with underscores for spaces.
package plantest
