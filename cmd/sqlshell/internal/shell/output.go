package shell

import (
	"errors"
	"io"
	"os"
	"runtime"
	"syscall"

	"golang.org/x/term"

	"github.com/flint/flint/engine/render"
)

func isTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }

// isCapable reports whether a file is a terminal that obeys escape sequences.
func isCapable(file *os.File) bool { return isTerminal(file) && os.Getenv("TERM") != "dumb" }

func wantsColor() bool { return os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb" }

func sizeOf(terminal *os.File) (width, height int) {
	if width, height, err := term.GetSize(int(terminal.Fd())); err == nil && width > 0 && height > 0 {
		return width, height
	}
	return 80, 24
}

// output is where results go. It needs no buffer, since every format writes a batch of whole rows at a time.
type output struct {
	shell      *shell
	file       *os.File
	isTerminal bool
	// begun is set once the present statement has written something.
	begun bool
}

func (s *shell) newOutput(file *os.File) *output {
	return &output{shell: s, file: file, isTerminal: isTerminal(file)}
}

// Write implements io.Writer.
func (o *output) Write(text []byte) (_ int, err error) {
	if o.begun = o.begun || len(text) > 0; o.isTerminal && len(text) > 0 {
		o.shell.status.endProgress()
	}
	if o.isTerminal && o.shell.format != "table" { // which has seen to that itself, and has colours
		_, err = io.WriteString(o.file, render.VisibleLines(string(text)))
	} else {
		_, err = o.file.Write(text)
	}
	if isClosedPipe(err) {
		return 0, errClosedPipe
	} else if err != nil {
		return 0, err
	}
	return len(text), nil
}

func isClosedPipe(err error) bool {
	const brokenPipe, noData syscall.Errno = 109, 232
	return errors.Is(err, syscall.EPIPE) || runtime.GOOS == "windows" && (errors.Is(err, brokenPipe) || errors.Is(err, noData))
}

func (o *output) close() error {
	if o.file == os.Stdout {
		return nil
	}
	return o.file.Close()
}
