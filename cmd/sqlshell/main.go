// Sqlshell runs Spark SQL over files and tables, from a prompt or a script. Run it with --help for its flags.
package main

import (
	"os"
	_ "time/tzdata" // so that session time zones work on any machine

	"github.com/flint/flint/internal/shell"
)

func main() { os.Exit(shell.Main()) }
