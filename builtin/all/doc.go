// Package all fills the registry of package builtin, by importing every family of functions. It is part of the
// engine's inside, and may change.
package all
