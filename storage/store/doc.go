// Package store is the contract between Flint and a place that holds files, such as S3. A program can implement it,
// and give the result to flint.Store. Package storetest checks an implementation.
//
// A store is thin: each call is one request, which it does not repeat. Flint adds the rest for all stores alike: it
// retries what is marked Transient, resumes bodies that break, merges ranges, reads ahead, counts, and keeps the fence.
// Start at store.go. Memory is the smallest example.
package store
