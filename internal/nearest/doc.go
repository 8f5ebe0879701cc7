// Package nearest finds the known name that a misspelt one most resembles.
package nearest
