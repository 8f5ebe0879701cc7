// Package e2e holds the end-to-end suites, which use Flint through its offered API as a program would. It has only
// tests, and is part of the engine's inside. The SQL files that they run are in testdata, at the top of the repository.
package e2e
