// Package parquet reads and writes Parquet files. It is part of the engine's inside, and may change.
//
// Pages are decoded here, straight into vectors: the library's pages cannot skip rows, and some real files fail in it.
// A page that no run asks for is never read or decompressed, plain numbers
// and long strings are lent from the decompressed page, and a dictionary stays a dictionary. Every other encoding is
// turned into PLAIN when its page is loaded, so there are only those two paths to keep fast.
//
// To follow a read, start at register.go, then format.go, reader.go, flat.go and page.go; nested.go assembles arrays,
// maps and structs, variant.go variants, and shared.go serves the parts of a divided row group. leaf_types.go gives
// each column its type, and rebase.go moves old dates between calendars. Damaged input gives an error, never a panic.
// To follow a write, start at writer.go.
package parquet
