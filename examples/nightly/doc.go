// Nightly loads JSON logs into a table that is partitioned by day, and sets the bad lines aside. It can be run again
// on the same logs: it replaces only the days that they hold.
//
//	nightly WAREHOUSE LOGS REJECTS
package main
