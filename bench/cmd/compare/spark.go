package main

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"syscall"
)

// sparkServer is a Spark Connect server on this machine's cores.
type sparkServer struct {
	script  *exec.Cmd
	address string
	pid     int
}

// startSpark installs Spark the first time, which needs micromamba.
func startSpark() (*sparkServer, error) {
	s := &sparkServer{script: exec.Command("../.ci/spark", "serve")}
	s.script.Env, s.script.Stderr = append(os.Environ(), "TZ=UTC", "SPARK_MEMORY="+cmp.Or(os.Getenv("SPARK_MEMORY"), "4g")), os.Stderr
	out, err := s.script.StdoutPipe()
	if err != nil {
		return nil, err
	} else if err := s.script.Start(); err != nil {
		return nil, err
	}
	if _, err := fmt.Fscanf(out, "%s\nprocess %d\n", &s.address, &s.pid); err != nil {
		s.stop()
		return nil, fmt.Errorf("no Spark server started: %w", err)
	}
	return s, nil
}

func (s *sparkServer) stop() {
	// The script ends the server, and then reports the signal as its failure.
	_ = s.script.Process.Signal(syscall.SIGTERM)
	_ = s.script.Wait()
}
