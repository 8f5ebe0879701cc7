// Package document declares the functions of JSON, CSV, XML and VARIANT. It is part of the engine's inside, and may change.
//
// They read and write with the packages that do so for files, and take the same options. A schema is given as text,
// and read by the parser that the query's Env holds.
package document
