// Package regex matches regular expressions as Java 17 does. It is part of the engine's inside, and may change.
//
// Go's own package lacks look-around, back references and possessive repeats, and differs on $, \b and empty matches;
// the libraries that have them cannot be cancelled. So parse.go and class.go read a pattern, compile.go makes a program
// of it, and match.go runs that by backtracking over UTF-8. A search that takes long starts to remember where it has
// failed, which keeps patterns such as (a+)+$ from taking exponential time. Start at match.go.
package regex
