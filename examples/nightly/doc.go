// Nightly keeps the latest state of each order in the Delta table orders, from JSON logs of changes such as
//
//	{"id": 7, "changed": "2025-03-01T10:00:00Z", "status": "paid"}
//
// A run loads only the files LOGS/*.jsonl that no run has loaded yet, and sets the bad lines of each aside in a folder
// of REJECTS. A file must be whole by the time that it has such a name.
//
//	nightly WAREHOUSE LOGS REJECTS
//
// It can be killed and run again. A file is recorded only after its changes are committed, and loading one twice
// does no harm, as a change replaces only an older one. For the same reason, files may arrive in any order.
package main
