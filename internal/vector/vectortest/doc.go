// Package vectortest draws random vectors for property tests. Their values come from small sets, rich in extremes, so
// that equal ones are common. It is part of the engine's inside, and only tests import it.
package vectortest
