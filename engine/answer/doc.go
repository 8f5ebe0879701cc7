// Package answer compares the results of two plans of one query, as far as SQL defines them. It is part of the
// engine's inside, and may change.
package answer
