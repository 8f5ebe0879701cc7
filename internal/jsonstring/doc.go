// Package jsonstring scans and quotes the strings of JSON. It is part of the engine's inside, and may change.
package jsonstring
