// Package sqltest runs the SQL test files that testdata/README.md describes. It is part of the engine's inside, and
// only tests import it.
package sqltest
