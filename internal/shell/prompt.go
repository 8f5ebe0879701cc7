package shell

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/reeflective/readline"
	"github.com/reeflective/readline/inputrc"

	"github.com/flint/flint/sql"
)

const promptText = "flint> "

// prompt runs what a person types, until they leave.
func (s *shell) prompt(ctx context.Context) error {
	surviveInterrupts()
	s.status.say("Flint runs Spark SQL. End a statement with a semicolon; .help lists the commands.")
	if names, _ := s.tableNames(ctx); len(names) > 0 && len(names) <= 20 {
		s.status.say("Tables and views: " + strings.Join(names, ", "))
	}
	read := plainReader()
	if isCapable(os.Stdout) {
		read = s.newEditor(ctx).Readline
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

func (s *shell) newEditor(ctx context.Context) *readline.Shell {
	editor := readline.NewShell(inputrc.WithApp("sqlshell"))
	for option, value := range map[string]bool{
		"input-meta": true, "output-meta": true, "convert-meta": false, // so that any letter can be typed
		"completion-ignore-case": true, "menu-complete-display-prefix": true, "enable-bracketed-paste": true,
		"cursor-position-probe": false, // it waits for ever on a terminal that does not answer
	} {
		_ = editor.Config.Set(option, value) // which cannot fail
	}
	for keys, action := range map[string]string{`\M-[A`: "up-line-or-history", `\M-OA`: "up-line-or-history",
		`\M-[B`: "down-line-or-history", `\M-OB`: "down-line-or-history"} {
		_ = editor.Config.Bind("emacs", inputrc.Unescape(keys), action, false)
	}
	editor.Prompt.Primary(func() string { return promptText })
	editor.AcceptMultiline = func(line []rune) bool { return isComplete(string(line)) }
	editor.Completer = func(line []rune, cursor int) readline.Completions {
		return s.complete(ctx, string(line[:cursor]), string(line[cursor:])).forEditor()
	}
	if wantsColor() {
		editor.SyntaxHighlighter = func(line []rune) string { return highlight(string(line)) }
	}
	if path := historyPath(); path != "" {
		editor.History.AddFromFile("history", path)
	}
	return editor
}

// historyPath is empty if the history is not to be kept.
func historyPath() string {
	if path, ok := os.LookupEnv("FLINT_HISTORY"); ok {
		return path
	}
	if home, err := os.UserHomeDir(); err == nil {
		return filepath.Join(home, ".flint_history")
	}
	return ""
}
