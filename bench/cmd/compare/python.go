package main

import (
	_ "embed"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

//go:embed everyday.py
var pythonProgram string

// python returns a command that runs everyday.py. The first time, it installs pyarrow and Polars with micromamba.
func python(args ...string) (*exec.Cmd, error) {
	prefix := filepath.Join(*data, "python")
	program := filepath.Join(prefix, "bin", "python")
	if _, err := os.Stat(program); err != nil {
		install := exec.Command("micromamba", "create", "--yes", "--quiet", "--prefix", prefix, "--channel", "conda-forge",
			"python=3.12", "pyarrow", "polars")
		install.Stderr = os.Stderr
		if err := install.Run(); err != nil {
			return nil, fmt.Errorf("cannot install pyarrow and Polars: %w", err)
		}
	}
	command := exec.Command(program, append([]string{"-c", pythonProgram}, args...)...)
	command.Stderr = os.Stderr
	return command, nil
}

// rewriteInPython has other writers make the files that DuckDB left for them.
func rewriteInPython(folder string) error {
	command, err := python("rewrite", folder)
	if err != nil {
		return err
	}
	return command.Run()
}
