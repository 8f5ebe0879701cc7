package shell

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode"

	"github.com/flint/flint/internal/render"
	"github.com/flint/flint/sql"
	xunicode "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

func (s *shell) runFile(ctx context.Context, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	err = s.runScript(ctx, path, transform.NewReader(file, xunicode.BOMOverride(transform.Nop)))
	return cmp.Or(err, file.Close())
}

// runScript runs each statement as soon as it is complete. The name is empty unless the script is a file.
func (s *shell) runScript(ctx context.Context, name string, script io.Reader) error {
	lines, line := bufio.NewReader(script), 1 // the line on which pending starts
	var pending strings.Builder
	for ended := false; !ended; {
		text, err := lines.ReadString('\n')
		if ended = errors.Is(err, io.EOF); err != nil && !ended {
			return err
		}
		if pending.WriteString(text); !ended && !strings.Contains(text, ";") {
			continue
		}
		rest := pending.String()
		for rest != "" {
			statement, after, found := sql.Cut(rest)
			if !found && !ended {
				break
			}
			if err := s.step(ctx, name, line, statement); err != nil {
				return err
			}
			line, rest = line+strings.Count(statement, "\n"), after
		}
		if len(rest) < pending.Len() {
			pending.Reset()
			pending.WriteString(rest)
		}
	}
	return nil
}

// step runs a statement of a script, and returns an error if the script is to stop.
func (s *shell) step(ctx context.Context, name string, line int, statement string) error {
	if sql.IsBlank(statement) {
		return nil
	}
	trimmed := strings.TrimLeftFunc(statement, unicode.IsSpace)
	err := s.execute(ctx, trimmed)
	if err == nil {
		return nil
	}
	place := fmt.Sprintf(" in the statement at line %d", line+strings.Count(statement[:len(statement)-len(trimmed)], "\n"))
	if name != "" {
		place += " of " + render.Visible(name)
	}
	if s.report(place, err); !s.keepGoing {
		return errReported
	}
	s.failed = true
	return nil
}
