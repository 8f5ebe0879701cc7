// Package warehouse keeps databases, tables and views in a folder. It is part of the engine's inside, and may change;
// what it stores, which docs/tables.md describes, must open for good.
//
// Each table or view has a folder, and exists exactly if its definition is there. A managed table's data lies beside
// the definition, so one commit changes both. Nothing is cached, which lets any number of processes share a warehouse.
// Whoever needs two locks takes the database's first. Start at warehouse.go, then table.go.
package warehouse
