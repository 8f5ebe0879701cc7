package deltalake

import (
	_ "embed"
	"os"
	"os/exec"
)

//go:embed serve.py
var program string

// Command returns the process, not yet started. The first run installs deltalake with micromamba. The current folder
// must be bench.
func Command() *exec.Cmd {
	command := exec.Command("../.ci/deltalake", "-c", program)
	command.Stderr = os.Stderr
	return command
}
