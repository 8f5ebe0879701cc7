// Package catalog says where rows come from: sources, and the tables and views that name them. It is part of the
// engine's inside, and may change.
//
// A Source is a snapshot of rows, which is scanned as package format describes. Package folder makes one out of files,
// and package warehouse keeps the definitions of tables and views. Start at source.go.
package catalog
