package main

import (
	"os"
	_ "time/tzdata" // so that session time zones work on any machine

	"github.com/flint/flint/cmd/sqlshell/internal/shell"
)

func main() { os.Exit(shell.Main()) }
