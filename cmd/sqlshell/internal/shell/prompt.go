package shell

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/reeflective/readline"

	"github.com/flint/flint/sql"
)

const promptText = "flint> "

// prompt runs what a person types, until they leave.
func (s *shell) prompt(ctx context.Context) error {
	surviveInterrupts()
	s.status.say("End a statement with a semicolon. Type .help for more.")
	if names, _ := s.tableNames(ctx); len(names) > 0 && len(names) <= 20 {
		s.status.say("Tables and views: " + strings.Join(names, ", "))
	}
	read := plainReader()
	if isCapable(os.Stdout) {
		read = s.newEditor(ctx).read
	}
	for {
		text, err := read()
		switch {
		case errors.Is(err, readline.ErrInterrupt):
			continue
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		}
		err = s.runScript(ctx, "", strings.NewReader(text))
		if err != nil && !errors.Is(err, errReported) && !errors.Is(err, errInterrupted) {
			return err
		}
	}
}

// isComplete reports whether Enter should run some text, rather than start another line of it.
func isComplete(text string) bool {
	for {
		if line, rest, _ := strings.Cut(strings.TrimSpace(text), "\n"); isDotCommand(line) {
			text = rest
		} else if _, rest, found := sql.Cut(text); found {
			text = rest
		} else {
			return sql.IsBlank(text)
		}
	}
}

// plainReader serves where the editor cannot draw: on a dumb terminal, or when results go elsewhere.
func plainReader() func() (string, error) {
	lines := bufio.NewReader(os.Stdin)
	return func() (text string, err error) {
		fmt.Fprint(os.Stderr, promptText)
		for {
			line, err := lines.ReadString('\n')
			if text += line; err != nil || isComplete(text) {
				return text, err
			}
		}
	}
}
