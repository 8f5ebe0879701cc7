// Package layout declares the functions that write and read values by a format: printf, format_number, to_char and
// to_number. It is part of the engine's inside, and may change.
package layout
