package cluster

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"sync"
	"time"

	"github.com/flint/flint/rdd/core/blocks"
)

// childVariable marks a process that a driver has started.
const childVariable = "FLINT_EXECUTOR"

// childSpec is written to a child's standard input, where no other process can see the token and the secrets.
// The end of that input, however the driver ends, tells the child to stop.
type childSpec struct {
	Driver, Token, TempDir string
	Cores                  int
	Memory                 int64
	Secrets                map[string]string
}

// Main must come first in the main function of a program that uses a local cluster, or in the TestMain of its tests.
// In a process that was started as an executor it serves the driver and then exits. In any other it returns at once.
func Main() { MainWith() }

// MainWith is Main for executors that need the option [Store]. They also get the secret settings of stores that the
// session was opened with. All their other options come from the driver.
func MainWith(choices ...Option) {
	if os.Getenv(childVariable) == "" {
		return
	}
	signal.Ignore(os.Interrupt) // a terminal sends it to the driver's children too
	var spec childSpec
	err := json.NewDecoder(os.Stdin).Decode(&spec)
	ctx, cancel := context.WithCancel(context.Background())
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin)
		cancel()
	}()
	if err == nil {
		err = Serve(ctx, spec.Driver, Token(spec.Token), Cores(spec.Cores), MemoryLimit(spec.Memory),
			TempDir(spec.TempDir), withStores(chosen(choices).reach.stores, spec.Secrets))
	}
	select {
	case <-ctx.Done():
	case <-time.After(tick):
		if err != nil {
			fmt.Fprintln(os.Stderr, "Error:", err)
			os.Exit(1)
		}
	}
	os.Exit(0)
}

// children are the executors of a local cluster.
type children struct {
	life    context.Context
	spec    childSpec
	keepers sync.WaitGroup

	mu    sync.Mutex
	alive map[int]*child
}

type child struct {
	process *os.Process
	joined  func()
}

const missingMain = "the program must call cluster.Main before anything else"

// start returns when n children have joined.
func (c *children) start(spec childSpec, n int, patience time.Duration) error {
	if os.Getenv(childVariable) != "" {
		return errCluster.Errorf("an executor is starting a cluster of its own: " + missingMain)
	}
	c.spec = spec
	started := make(chan error, n)
	for range n {
		var first sync.Once
		c.keepers.Go(func() { c.keep(func(err error) { first.Do(func() { started <- err }) }) })
	}
	const leastPatience = time.Minute
	late := time.After(max(patience, leastPatience))
	for range n {
		select {
		case err := <-started:
			if err != nil {
				return err
			}
		case <-late:
			return errCluster.Errorf("an executor has not joined: " + missingMain)
		}
	}
	return nil
}

// keep runs one child after another, more and more slowly if they die young. It reports each that joins or ends.
func (c *children) keep(report func(error)) {
	const longestPause = 5 * time.Second
	for pause := time.Duration(0); c.life.Err() == nil; {
		start := time.Now()
		err := c.run(func() { report(nil) })
		report(errCluster.Errorf("an executor ended before it joined (%s): "+missingMain, cmp.Or(err, io.EOF)))
		blocks.Sweep(c.spec.TempDir)
		if pause = min(2*pause+tick/10, longestPause); time.Since(start) > time.Second {
			pause = tick / 10
		}
		select {
		case <-time.After(pause):
		case <-c.life.Done():
		}
	}
}

func (c *children) run(joined func()) error {
	program, err := os.Executable()
	if err != nil {
		return err
	}
	command := exec.CommandContext(c.life, program)
	command.Env, command.Stderr = append(os.Environ(), childVariable+"=1"), os.Stderr
	input, err := command.StdinPipe()
	if err != nil {
		return err
	}
	command.Cancel, command.WaitDelay = input.Close, 2*time.Second
	if err := command.Start(); err != nil {
		return err
	}
	c.mu.Lock()
	c.alive[command.Process.Pid] = &child{command.Process, joined}
	c.mu.Unlock()
	defer func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		delete(c.alive, command.Process.Pid)
	}()
	_ = json.NewEncoder(input).Encode(c.spec) // if the child has ended, Wait says how
	return command.Wait()
}

func (c *children) find(process int) *child {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.alive[process]
}

func (c *children) joined(process int) {
	if child := c.find(process); child != nil {
		child.joined()
	}
}

// lost ends a child that has stopped answering, so that another takes its place.
func (c *children) lost(process int) {
	if child := c.find(process); child != nil && c.life.Err() == nil {
		_ = child.process.Kill() // it has most likely ended already
	}
}
