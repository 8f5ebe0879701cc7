// Package web is the store for http:// and https:// paths. It reads single files, and cannot list or write.
//
// A path is an ordinary URL: it is percent-encoded, and may have a query, and a user and password. No error shows
// those. Start at store.go.
package web
