// Package vectortest draws random vectors for property tests. Their values come from small sets, rich in extremes, so
// that equal ones are common. Only tests import it.
package vectortest
