package shell

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/pprof"
	"strings"
	"time"

	"github.com/flint/flint"
	"github.com/flint/flint/engine/render"
	"github.com/flint/flint/internal/redact"
	"github.com/flint/flint/storage"
	"github.com/flint/flint/types"
)

// shell is the state of one run.
type shell struct {
	*flags
	session *flint.Session
	// arguments go with every statement.
	arguments []any
	out       *output
	status    *status
	// fence confines the dot commands and completion.
	fence *storage.Stores
	// atPrompt is set while a person types the statements.
	atPrompt bool
	// isScriptWhole is set once one context takes the signals for the rest of the run.
	isScriptWhole bool
	timer         bool
	maxRows       int
	// pageable is the statement before this one, if it gave rows and can be run again.
	pageable string
	// depth counts the script files that are being read.
	depth  int
	failed bool
}

const defaultMaxRows = 40

func run(ctx context.Context, f *flags, data []string) error {
	f.allowData(data)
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
	s := &shell{flags: f, status: newStatus(), maxRows: defaultMaxRows}
	if s.arguments, err = f.arguments(); err != nil {
		return err
	}
	s.out = s.newOutput(os.Stdout)
	s.fence, err = storage.NewStores(nil, f.allowedPaths)
	if err != nil {
		return err
	}
	if s.session, err = flint.Open(append(options, flint.Logger(s.status.logger()))...); err != nil {
		return err
	}
	surviveClosedPipes()
	if err = s.openData(ctx, data); err == nil {
		s.isScriptWhole = f.hasWholeScript()
		if s.isScriptWhole {
			var stop func()
			ctx, stop = cancelOnSignal(ctx)
			defer stop()
		}
		err = s.runInputs(ctx)
	}
	if errors.Is(err, errQuit) {
		err = nil
	}
	if err == nil && s.failed {
		err = errReported
	}
	if f.profile != "" {
		if failure := s.writeProfile(f.profile); failure != nil {
			s.status.say("Error: " + failure.Error())
			err = cmp.Or[error](err, errReported)
		}
	}
	return cmp.Or(err, s.out.close(), s.session.Close())
}

func (s *shell) runInputs(ctx context.Context) error {
	if len(s.commands)+len(s.files) == 0 {
		if s.atPrompt = isTerminal(os.Stdin); s.atPrompt {
			return s.prompt(ctx)
		}
		return s.runScript(ctx, "", decoded(os.Stdin))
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
	style := flint.PrintOptions{Format: s.format}
	if s.out.isTerminal && s.format == "arrow" {
		return errors.New("arrow is binary, and not for a terminal; send it to a pipe, or to a file with .output")
	}
	if s.out.isTerminal {
		style.Width, _ = sizeOf(s.out.file)
		style.MaxRows, style.Color = s.maxRows, wantsColor()
	}
	s.pageable = ""
	last, err := s.print(ctx, text, s.out, style)
	if err != nil {
		return err
	}
	if s.out.begun && isRepeatable(text) {
		s.pageable = text
	}
	// A write that gave a result has given its own counts.
	if last.FilesWritten > 0 && !s.out.begun && s.status.isTerminal {
		s.status.say(fmt.Sprintf("Wrote %s to %s.", render.Counted(last.RowsWritten, "row"), render.Counted(last.FilesWritten, "file")))
	}
	if s.timer {
		s.status.say(fmt.Sprintf("Time: %.3f s", last.Elapsed.Seconds()))
	}
	return nil
}

// print runs a statement until it ends or is interrupted, showing its progress, and returns its last event.
func (s *shell) print(ctx context.Context, text string, w io.Writer, style flint.PrintOptions) (last flint.Progress, err error) {
	start := time.Now()
	s.status.allowProgress()
	err = s.interruptibly(ctx, func(ctx context.Context) error {
		err := s.session.SQL(text, s.arguments...).Print(flint.Observe(ctx, func(p flint.Progress) {
			last = p
			s.status.show(p)
		}), w, style)
		if err == nil && ctx.Err() != nil {
			s.status.say("Too late to cancel: the statement is complete, and what it wrote is kept.")
		}
		return err
	})
	last.Elapsed = time.Since(start)
	return last, err
}

func (s *shell) tableNames(ctx context.Context) (names []string, err error) {
	tables, err := flint.Collect[struct{ TableName string }](ctx, s.session.SQL("SHOW TABLES"))
	for _, table := range tables {
		names = append(names, table.TableName)
	}
	return names, err
}

// report shows an error, with the place in a script that it came from.
func (s *shell) report(place string, err error) {
	if s.format != "json-strings" {
		s.status.say("Error" + place + ": " + redact.URLs(err.Error()))
		return
	}
	class, message := "", redact.URLs(err.Error())
	if named, ok := errors.AsType[*types.Error](err); ok {
		class, message = string(named.Class), named.Message
	}
	// If the output is broken, there is nobody to tell.
	_, _ = s.out.Write(render.JSONStringsError(class, message, s.out.begun))
}

// writeProfile leaves a file that is there alone if there is no profile.
func (s *shell) writeProfile(path string) error {
	var page bytes.Buffer
	if err := s.session.WriteProfile(&page); err != nil {
		return err
	}
	return os.WriteFile(path, page.Bytes(), 0o666)
}
