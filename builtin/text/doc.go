// Package text declares the functions of strings and binary values. It is part of the engine's inside, and may change.
//
// Positions count characters from 1, or bytes in a binary value. A result that is a part of its argument shares that
// argument's storage. Package pattern has LIKE and regular expressions.
package text
