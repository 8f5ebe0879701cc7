// Package types holds what every part of Flint, and every program that uses it, has to agree on: SQL types, schemas
// and named errors. The types are those of Spark SQL, and print as its typeof function prints them.
// Any value of any type may be NULL. Start at type.go.
package types
