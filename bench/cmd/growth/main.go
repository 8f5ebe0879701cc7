package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"
)

var (
	shellPath = flag.String("shell", "", "the sqlshell to measure; by default, one is built from this tree")
	pattern   = flag.String("run", "", "run only the cases whose names match this regular expression")
	repeats   = flag.Int("count", 3, "how often each script runs; the best time counts")
	scale     = flag.Float64("scale", 1, "multiply all sizes by this")
	timeout   = flag.Duration("timeout", 30*time.Second, "stop a run that takes longer")
	profiles  = flag.String("profiles", "", "write a CPU profile of each case's larger size to this folder")
)

const (
	// factor is the larger size over the smaller.
	factor = 10
	// steepGrowth is more than sorting, or falling out of the processor's caches, explains.
	steepGrowth = 25
	// noise is the least time that a run is taken to need, since the time of the shell's start varies by about as much.
	noise = 5 * time.Millisecond
)

// A workload is a script that can be written at any size.
type workload struct {
	name string
	// size is the smaller of the two.
	size   int
	script func(n int) string
}

func main() {
	log.SetFlags(0)
	flag.Parse()
	if err := report(); err != nil {
		log.Fatal(err)
	}
}

func report() error {
	chosen, err := regexp.Compile(*pattern)
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "flint-growth")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	s, err := newShell(dir)
	if err != nil {
		return err
	}
	fmt.Printf("%-34s %9s %10s %10s %7s\n", "case", "size", "time", "at 10x", "growth")
	var failures []error
	for _, w := range slices.Concat(operators, dimensions) {
		if !chosen.MatchString(w.name) {
			continue
		}
		w.size = max(int(float64(w.size)**scale), 1)
		if err := s.printGrowth(w); err != nil {
			fmt.Printf("%-34s %9d failed\n", w.name, w.size)
			failures = append(failures, fmt.Errorf("%s: %w", w.name, err))
		}
	}
	return errors.Join(failures...)
}

// shell runs scripts in a scratch folder.
type shell struct {
	path, dir string
	// startup is the time of a script that does next to nothing, which is taken off all others.
	startup time.Duration
}

func newShell(dir string) (*shell, error) {
	s := &shell{path: *shellPath, dir: dir}
	if s.path == "" {
		s.path = filepath.Join(dir, "sqlshell.exe")
		build := exec.Command("go", "build", "-o", s.path, "./cmd/sqlshell")
		build.Dir = ".."
		if out, err := build.CombinedOutput(); err != nil {
			return nil, fmt.Errorf("building the shell: %w: %s", err, out)
		}
	}
	var err error
	s.startup, err = s.bestTime("SELECT 1", "")
	return s, err
}

func (s *shell) printGrowth(w workload) error {
	small, err := s.bestTime(w.script(w.size), "")
	if err != nil {
		return err
	}
	profile := ""
	if *profiles != "" {
		profile = filepath.Join(*profiles, strings.ReplaceAll(w.name, "/", "-")+".pprof")
	}
	large, err := s.bestTime(w.script(w.size*factor), profile)
	if err != nil {
		return err
	}
	growth := float64(large) / float64(small)
	remark := ""
	if growth >= steepGrowth {
		remark = "  steep"
	}
	fmt.Printf("%-34s %9d %7d ms %7d ms %7.1f%s\n", w.name, w.size, small.Milliseconds(), large.Milliseconds(), growth, remark)
	return nil
}

func (s *shell) bestTime(script, profile string) (time.Duration, error) {
	var times []time.Duration
	for range max(*repeats, 1) {
		used, err := s.run(script, profile)
		if err != nil {
			return 0, err
		}
		times = append(times, used)
	}
	return max(slices.Min(times)-s.startup, noise), nil
}

// run returns the processor time of a script, which starts with an empty warehouse.
func (s *shell) run(script, profile string) (time.Duration, error) {
	warehouse := filepath.Join(s.dir, "warehouse")
	defer func() { _ = os.RemoveAll(warehouse) }()
	ctx, cancel := context.WithTimeout(context.Background(), *timeout)
	defer cancel()
	command := exec.CommandContext(ctx, s.path, "--warehouse", warehouse, "--temp-dir", s.dir)
	command.Env = append(os.Environ(), "FLINT_CPU_PROFILE="+profile)
	command.Stdin = strings.NewReader(script)
	var complaint strings.Builder
	command.Stderr = &complaint
	err := command.Run()
	if ctx.Err() != nil {
		return 0, fmt.Errorf("stopped after %s", *timeout)
	}
	if err != nil {
		return 0, fmt.Errorf("%w: %.200s", err, complaint.String())
	}
	return command.ProcessState.UserTime() + command.ProcessState.SystemTime(), nil
}
