// Package dag takes the scheduler's decisions, for stages whose tasks may fail, on executors that may come and go. It is
// part of the engine's inside, and may change.
//
// A job asks for every output of one stage, and outputs stay until their stage is released, so only what is missing
// is ever computed. A Machine takes all decisions: it turns an event into actions, and has no clock, lock or goroutine.
// A Driver feeds it, and carries the actions out on executors, of which the process itself is one kind.
//
// Nobody declares whether a stage is determinate. An output that is computed again is compared, by its digest, with
// the one that was lost; if they differ, every stage after it starts over. Start at stage.go, then machine.go.
package dag
