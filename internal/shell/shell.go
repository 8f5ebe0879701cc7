package shell

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"runtime/pprof"
	"strings"

	"github.com/flint/flint"
	"github.com/flint/flint/internal/render"
	"github.com/flint/flint/types"
)

// shell is the state of one run.
type shell struct {
	*flags
	session *flint.Session
	out     *bufio.Writer
	failed  bool
}

func run(ctx context.Context, f *flags, _ []string) error {
	options, err := f.options()
	if err != nil {
		return err
	}
	if path := os.Getenv("FLINT_CPU_PROFILE"); path != "" {
		file, err := os.Create(path)
		if err != nil {
			return err
		}
		if err := pprof.StartCPUProfile(file); err != nil {
			return err
		}
		defer pprof.StopCPUProfile()
	}
	session, err := flint.Open(options...)
	if err != nil {
		return err
	}
	s := &shell{flags: f, session: session, out: bufio.NewWriterSize(os.Stdout, 1<<16)}
	err = s.runInputs(ctx)
	if err == nil && s.failed {
		err = errReported
	}
	return cmp.Or(err, session.Close())
}

func (s *shell) runInputs(ctx context.Context) error {
	if len(s.commands)+len(s.files) == 0 {
		return s.runScript(ctx, "", os.Stdin)
	}
	for _, path := range s.files {
		if err := s.runFile(ctx, path); err != nil {
			return err
		}
	}
	for _, text := range s.commands {
		if err := s.runScript(ctx, "", strings.NewReader(text)); err != nil {
			return err
		}
	}
	return nil
}

// execute runs one statement, and writes its result.
func (s *shell) execute(ctx context.Context, text string) error {
	err := s.session.SQL(text).Print(ctx, s.out, flint.PrintOptions{Format: s.format})
	return cmp.Or(err, s.out.Flush())
}

// report shows an error, with the place in a script that it came from.
func (s *shell) report(place string, err error) {
	if s.format != "json-strings" {
		fmt.Fprintf(os.Stderr, "Error%s: %s\n", place, render.VisibleLines(err.Error()))
		return
	}
	failure := map[string]string{"class": "", "message": err.Error()}
	if named, ok := errors.AsType[*types.Error](err); ok {
		failure["class"], failure["message"] = string(named.Class), named.Message
	}
	// If the output is broken, there is nobody to tell.
	_ = json.NewEncoder(s.out).Encode(map[string]map[string]string{"error": failure})
	_ = s.out.Flush()
}
