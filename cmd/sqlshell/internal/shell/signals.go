package shell

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"slices"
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

// cancelOnSignal returns a context that a signal cancels, until stop is called. In a script, a second signal ends the
// process at once.
func cancelOnSignal(ctx context.Context) (_ context.Context, stop func()) {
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
	return ctx, func() {
		cancel(nil)
		<-ended
	}
}

// interruptibly calls work with a context that a signal cancels. If the work succeeds all the same, and the script is
// known to its end, the signal is left to stop the next statement: a run that has done everything has not failed.
func (s *shell) interruptibly(ctx context.Context, work func(context.Context) error) error {
	stop := func() {}
	if !s.isScriptWhole {
		ctx, stop = cancelOnSignal(ctx)
	}
	err := work(ctx)
	stop()
	cause, isSignalled := errors.AsType[exit](context.Cause(ctx))
	if !isSignalled || err == nil && s.isScriptWhole {
		return err
	}
	if err != nil {
		s.status.say("Cancelled.")
	}
	return cause
}

// checkSignal ends a script before a line, if a signal has come that cancelled nothing.
func (s *shell) checkSignal(ctx context.Context, line int) error {
	cause, isSignalled := errors.AsType[exit](context.Cause(ctx))
	if !isSignalled {
		return nil
	}
	s.status.say("Stopped before the statement at line " + strconv.Itoa(line) + ".")
	return cause
}

// hasWholeScript reports whether the statements can be read to their end with no wait, which a signal could not end.
func (f *flags) hasWholeScript() bool {
	if len(f.commands)+len(f.files) == 0 {
		info, err := os.Stdin.Stat()
		return err == nil && info.Mode().IsRegular()
	}
	return !slices.ContainsFunc(f.files, func(path string) bool {
		info, err := os.Stat(path)
		return err != nil || !info.Mode().IsRegular()
	})
}
