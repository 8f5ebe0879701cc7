// Package packed is the form in which cached tables are kept. It is part of the engine's inside, and may change.
//
// A frame holds some thousands of rows, column by column, each with its bounds. Integers are distances from their
// least, in as few bytes as those need. Strings that repeat have a dictionary, and others are compressed if that pays.
// A scan passes over the frames that its predicates rule out, and decodes only the rows that it asks for. Frames are
// read only by the build that wrote them. Start at encode.go, then column.go.
package packed
