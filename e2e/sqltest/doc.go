// Package sqltest runs the SQL test files that testdata/README.md describes. Only tests import it.
package sqltest
