// Package declare registers SQL functions from short declarations. It is part of the engine's inside, and may change.
//
// A declaration's signature is both its documentation and its type check:
//
//	lpad(str STRING, len INT, pad STRING = ' ') STRING
//	concat_ws(sep STRING, parts STRING|ARRAY<STRING>...) STRING
//	round(x NUMERIC[, scale CONSTANT INT]) SAME
//
// A parameter takes the first of its types that the argument has, or else the first that it can be cast to implicitly.
// One with a default or in brackets may be left out; the kernel gets the default. One with dots takes any number of
// arguments. SAME is the type of the first parameter. Each line of a signature is an overload. The names of types and
// of classes of types are in class.go. Start at function.go.
package declare
