package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/flint/flint/bench/internal/deltalake"
	"github.com/flint/flint/bench/internal/resident"
)

// engine is a process that answers each statement with a line of JSON, as the shell's format json-strings does.
type engine struct {
	// isFlint is set for any that takes Spark SQL.
	isFlint bool
	// spark is set if the shell only passes statements on to it.
	spark   *sparkServer
	process *exec.Cmd
	in      io.WriteCloser
	out     *bufio.Reader
}

type answer struct {
	Rows [][]*string `json:"rows"`
}

func commandFor(words []string) (*exec.Cmd, error) {
	if words[0] == "duckdb" {
		self, err := os.Executable()
		return exec.Command(self, "-serve-duckdb", "-data", *data), err
	}
	if words[0] == "polars" {
		return python("serve")
	}
	if words[0] == "deltalake" {
		return deltalake.Command(), nil
	}
	if *shell == "" {
		*shell = filepath.Join(*data, "sqlshell")
		build := exec.Command("go", "build", "-o", *shell, "./cmd/sqlshell")
		build.Dir, build.Stderr = "..", os.Stderr
		if err := build.Run(); err != nil {
			return nil, fmt.Errorf("cannot build the shell; run this from the folder bench: %w", err)
		}
	}
	return exec.Command(*shell, append(words[1:], "--format", "json-strings", "--keep-going")...), nil
}

// start gives an engine a table for each Parquet file of a suite, if there is one.
func start(command string, s *suite) (e *engine, err error) {
	e = &engine{isFlint: command != "duckdb" && command != "polars" && command != "deltalake"}
	readsDelta := s != nil && s.deltaFolder != "" && command == *ours
	environment := append(os.Environ(), "TZ=UTC")
	switch command {
	case "one-core":
		command, environment = "flint", append(environment, "GOMAXPROCS=1")
	case "parquet":
		command = *ours
	case "spark":
		server, failure := startSpark()
		if failure != nil {
			return nil, failure
		}
		defer func() {
			if err != nil {
				server.stop()
			}
		}()
		e.spark, command = server, "flint --remote "+server.address
	}
	if e.process, err = commandFor(strings.Fields(command)); err != nil {
		return nil, err
	}
	e.process.Env, e.process.Stderr = environment, os.Stderr
	if e.in, err = e.process.StdinPipe(); err != nil {
		return nil, err
	}
	out, err := e.process.StdoutPipe()
	if err != nil {
		return nil, err
	}
	e.out, err = bufio.NewReader(out), e.process.Start()
	if err == nil && command == "deltalake" {
		_, err = e.exchange(deltaProgram)
	}
	if s == nil {
		return e, err
	}
	paths, _ := filepath.Glob(filepath.Join(s.folder, "*.parquet"))
	for i := 0; i < len(paths) && err == nil; i++ {
		_, err = e.exchange(e.definition(paths[i], s, readsDelta))
	}
	return e, err
}

func (e *engine) definition(path string, s *suite, readsDelta bool) string {
	name := strings.TrimSuffix(filepath.Base(path), ".parquet")
	create, source := "CREATE TEMPORARY VIEW ", "'"+path+"'"
	if readsDelta {
		source = "delta.`" + filepath.Join(s.deltaFolder, name) + "`"
	} else if e.isFlint {
		source = "parquet.`" + path + "`"
	}
	if s.isCached && e.isFlint {
		create = "CACHE TABLE "
	} else if s.isCached {
		create = "CREATE TABLE "
	}
	return create + name + " AS SELECT * FROM " + source
}

func (e *engine) exchange(text string) ([]byte, error) {
	if e.isFlint {
		text = strings.ReplaceAll(text, `"`, "`")
	}
	if _, err := io.WriteString(e.in, text+"\n;\n"); err != nil {
		return nil, err
	}
	line, err := e.out.ReadBytes('\n')
	if bytes.HasPrefix(line, []byte(`{"error"`)) {
		return nil, fmt.Errorf("%s", line)
	}
	return line, err
}

func (e *engine) ask(text string) (a answer, _ error) {
	line, err := e.exchange(text)
	if err != nil {
		return a, err
	}
	return a, json.Unmarshal(line, &a)
}

// stop returns the most MiB that the process had resident.
func (e *engine) stop() (int64, error) {
	peak := resident.PeakMiB(e.process.Process.Pid)
	if e.spark != nil {
		peak = resident.PeakMiB(e.spark.pid)
		defer e.spark.stop()
	}
	return peak, errors.Join(e.in.Close(), e.process.Wait())
}
