// Command generate writes builtin.go, with a Go function for each SQL function that is called by its name.
package main
