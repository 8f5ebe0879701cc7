// Package callsite remembers where a program called the root package, so that an error which shows only later can name
// that line. It is part of the engine's inside, and may change.
package callsite
