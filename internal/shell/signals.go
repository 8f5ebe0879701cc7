package shell

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"strconv"
	"syscall"
)

// exit ends a run with a status, and nothing more to say.
type exit int

// Error implements error.
func (e exit) Error() string { return "exit status " + strconv.Itoa(int(e)) }

// A run that a signal ends has the status that a shell gives a process which that signal killed.
const (
	errQuit        exit = 0
	errReported    exit = 1
	errInterrupted exit = 130
	errClosedPipe  exit = 141
	errTerminated  exit = 143
)

// surviveClosedPipes makes a write to one an error, so that temporary files are removed before the process ends.
func surviveClosedPipes() { signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) }

// surviveInterrupts keeps a Ctrl-C that comes between statements, or after another, from ending the session.
func surviveInterrupts() { signal.Notify(make(chan os.Signal, 1), os.Interrupt) }

// interruptibly calls work with a context that a signal cancels. In a script, a second signal ends the process at once.
func (s *shell) interruptibly(ctx context.Context, work func(context.Context) error) error {
	signals, ended := make(chan os.Signal, 1), make(chan struct{})
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	ctx, cancel := context.WithCancelCause(ctx)
	go func() {
		defer close(ended)
		defer signal.Stop(signals)
		select {
		case got := <-signals:
			if got == os.Interrupt {
				cancel(errInterrupted)
			} else {
				cancel(errTerminated)
			}
		case <-ctx.Done():
		}
	}()
	err := work(ctx)
	cancel(nil)
	<-ended
	if cause, ok := errors.AsType[exit](context.Cause(ctx)); ok {
		if err != nil {
			s.status.say("Cancelled.")
		}
		return cause
	}
	return err
}
