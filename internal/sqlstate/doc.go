// Package sqlstate gives each class of error the SQLSTATE that Spark gives it. It is part of the engine's inside, and may
// change.
package sqlstate
