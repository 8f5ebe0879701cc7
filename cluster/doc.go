// Package cluster runs a session's tasks in other processes: on this machine, or on a few that share their files.
//
// The session is the driver. It plans, schedules, receives results and writes tables. Executors, which are the same
// binary, compute the stages and hand shuffles to each other. If one is lost, what it held is computed again.
//
//	func main() {
//		cluster.Main() // in a process that was started as an executor, this does not return
//		s, err := flint.Open(cluster.Master("local-cluster[4,2]"))
//		...
//	}
//
// A Go function cannot be sent to another process, so it is found there by name: see [flint.Declare],
// [flint.Function.Declare] and the Declare of package rdd. Every call between the processes needs the cluster's token,
// and whoever has that can run tasks, and read and forge results.
package cluster
