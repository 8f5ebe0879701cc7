// Package lines is the format that Spark calls text: one column, named value, with a row for each line or for each
// file. It is part of the engine's inside, and may change.
package lines
