// Package rest speaks to an Iceberg REST catalog. It is part of the engine's inside, and may change.
//
// It knows the protocol's paths, messages and errors, and nothing of what is in a table's metadata. A request that
// changes nothing is repeated if it fails; any other is sent once. No redirect is followed, and no error has a secret.
// Start at client.go.
package rest
