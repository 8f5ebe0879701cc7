package shell

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/flint/flint/internal/lazy"
	"github.com/flint/flint/sql"
)

// maxDepth stops scripts that read each other.
const maxDepth = 16

func decoded(script io.Reader) io.Reader {
	return transform.NewReader(script, unicode.BOMOverride(transform.Nop))
}

func (s *shell) runFile(ctx context.Context, path string) error {
	if s.depth == maxDepth {
		return fmt.Errorf("scripts may read each other only %d deep", maxDepth)
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	s.depth++
	err = s.runScript(ctx, path, decoded(file))
	s.depth--
	return cmp.Or(err, file.Close())
}

// runScript runs each statement as soon as it is complete. The name is empty unless the script is a file.
func (s *shell) runScript(ctx context.Context, name string, script io.Reader) error {
	lines, line := bufio.NewReader(script), 1 // the line on which pending starts
	var pending strings.Builder
	var ends sql.EndFinder
	for ended := false; !ended; {
		text, err := lines.ReadString('\n')
		if ended = errors.Is(err, io.EOF); err != nil && !ended {
			return err
		}
		if isDotCommand(text) && sql.IsBlank(pending.String()) {
			line, s.out.begun = line+strings.Count(pending.String(), "\n"), false
			if err := s.checkSignal(ctx, line); err != nil {
				return err
			}
			if err := s.settle(name, line, s.runDotCommand(ctx, text)); err != nil {
				return err
			}
			pending.Reset()
			line++
			continue
		}
		pending.WriteString(text)
		hasEnd := ends.HasEnd(text)
		// A program that waits for an answer ends each statement with such a line, also a script that lacks its END.
		isForced := s.format == "json-strings" && ends.InBlock() && strings.TrimSpace(text) == ";"
		if isForced {
			ends = sql.EndFinder{}
		} else if !hasEnd && !ended {
			continue
		}
		rest := pending.String()
		for rest != "" {
			statement, after, found := sql.Cut(rest)
			if !found && !ended && !isForced {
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
	first, ok := firstToken(statement)
	if !ok {
		return nil
	}
	line += strings.Count(statement[:first.Start], "\n")
	if err := s.checkSignal(ctx, line); err != nil {
		return err
	}
	s.out.begun = false
	return s.settle(name, line, s.execute(ctx, statement[first.Start:]))
}

func firstToken(text string) (sql.Span, bool) {
	for span := range sql.Spans(text) {
		if span.Kind != sql.CommentSpan || span.Unclosed {
			return span, true
		}
	}
	return sql.Span{}, false
}

func firstWord(statement string) string {
	first, _ := firstToken(statement)
	return statement[first.Start:first.End]
}

// settle reports the failure, if any, of what began on a line. It returns an error if the script is to stop.
func (s *shell) settle(name string, line int, err error) error {
	if _, isExit := errors.AsType[exit](err); err == nil || isExit {
		return err
	}
	switch {
	case name != "":
		s.report(fmt.Sprintf(" at line %d of %s", line, name), inScript{err, line})
	case s.atPrompt:
		s.report("", err)
	default:
		s.report(fmt.Sprintf(" at line %d", line), inScript{err, line})
	}
	if s.failed = !s.atPrompt; !s.keepGoing {
		return errReported
	}
	return nil
}

// inScript is the error of a statement that starts on some line.
type inScript struct {
	error
	line int
}

// position is how the parser points at a place in a statement.
var position = lazy.Regexp(`\(line (\d+), column \d+\)\n`)

// Error counts a position from the start of the script.
func (e inScript) Error() string {
	message := e.error.Error()
	at := position().FindStringSubmatchIndex(message)
	if at == nil {
		return message
	}
	within, _ := strconv.Atoi(message[at[2]:at[3]])
	return message[:at[2]] + strconv.Itoa(e.line+within-1) + message[at[3]:]
}

// Unwrap returns the statement's own error.
func (e inScript) Unwrap() error { return e.error }
