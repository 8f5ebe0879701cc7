// Package logicaltest checks the Fields methods of plans and expressions, for the tests of the packages that define
// them. It is the engine's inside, and may change.
package logicaltest
