// Package shell is the program sqlshell. It uses the engine through the root package, as any program would. The flags
// are kept for good; the package is the engine's inside, and may change. Start at command.go, then shell.go.
package shell
