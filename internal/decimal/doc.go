// Package decimal is the arithmetic under SQL's DECIMAL: signed 128-bit integers that hold a number's digits without
// its point. The scale belongs to the type, not to the value. It is part of the engine's inside, and may change.
package decimal
