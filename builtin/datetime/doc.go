// Package datetime declares the functions of dates, timestamps and intervals. It is part of the engine's inside, and
// may change. Package calendar does the reckoning, and package arithmetic has the operators.
package datetime
