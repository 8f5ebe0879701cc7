// Package metrics holds what is measured and decided while a query runs. It is part of the engine's inside, and may
// change.
package metrics
