package shell

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/reeflective/readline"
	"github.com/reeflective/readline/inputrc"
	"github.com/rivo/uniseg"

	"github.com/flint/flint/internal/redact"
)

// editor reads a statement on a terminal.
//
// The library can ask the terminal where the cursor is at each key, but then it waits for ever on one that does not
// answer, and drops the keys that come with an answer. So that is off, and makeRoom and fitted do what it was for.
type editor struct {
	*readline.Shell
	// cursorRow is the row of the statement that the cursor was last drawn on.
	cursorRow int
}

func (s *shell) newEditor(ctx context.Context) *editor {
	e := &editor{Shell: readline.NewShell(inputrc.WithApp("sqlshell"))}
	for option, value := range map[string]bool{
		"input-meta": true, "output-meta": true, "convert-meta": false, // so that any letter can be typed
		"completion-ignore-case": true, "menu-complete-display-prefix": true, "enable-bracketed-paste": true,
		"cursor-position-probe": false, "echo-control-characters": false, "usage-hint-always": true,
	} {
		_ = e.Config.Set(option, value) // which cannot fail, like Bind
	}
	for _, start := range []string{`\M-[`, `\M-O`} {
		_ = e.Config.Bind("emacs", inputrc.Unescape(start+"A"), "up-line-or-history", false)
		_ = e.Config.Bind("emacs", inputrc.Unescape(start+"B"), "down-line-or-history", false)
	}
	e.Prompt.Primary(func() string { // which is called before each drawing
		e.makeRoom()
		return promptText
	})
	e.AcceptMultiline = func(line []rune) bool { return isComplete(string(line)) }
	e.Completer = func(line []rune, cursor int) readline.Completions {
		return e.menu(s.complete(ctx, string(line[:cursor]), string(line[cursor:])))
	}
	if wantsColor() {
		e.SyntaxHighlighter = func(line []rune) string { return highlight(string(line)) }
	}
	if path := historyPath(); path != "" {
		file, _ := readline.NewHistoryFromFile(path) // one that is not there yet is made at the first write
		e.History.Add("history", redactedHistory{file})
	}
	return e
}

// redactedHistory keeps statements without their secrets.
type redactedHistory struct{ readline.History }

func (h redactedHistory) Write(text string) (int, error) { return h.History.Write(redact.SQL(text)) }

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

func (e *editor) read() (string, error) {
	e.Line().Set()
	e.cursorRow = 0
	return e.Readline()
}

// rowsOf returns how many rows of the screen some text takes after the prompt.
func rowsOf(text []rune, width int) (rows int) {
	for line := range strings.SplitSeq(string(text), "\n") {
		rows += (len(promptText)+uniseg.StringWidth(line))/width + 1
	}
	return rows
}

// makeRoom scrolls until there is a row under the statement. Without one, the library draws over the row above it.
func (e *editor) makeRoom() {
	width, height := sizeOf(os.Stdout)
	text := *e.Line()
	if below := min(rowsOf(text, width), height-1) - e.cursorRow; below > 0 {
		fmt.Printf("%s\x1b[%dA", strings.Repeat("\x1bD", below), below)
	}
	e.cursorRow = rowsOf(text[:min(e.Cursor().Pos(), len(text))], width) - 1
}

func (e *editor) menu(c *completion) readline.Completions {
	if len(c.choices) == 0 {
		return readline.Completions{}
	}
	head, shown := "", e.fitted(c.choices)
	if c.word == "" { // the library would take all since the last space for the word
		head = c.before[strings.LastIndexAny(c.before, " \t\n")+1:]
	}
	if start := sharedStart(shown...); len(head+start) != utf8.RuneCountInString(head+start) {
		return e.extend(c.word, start, shown)
	}
	for i := range shown {
		shown[i].Value = head + shown[i].Value
	}
	menu := readline.CompleteRaw(shown)
	if menu.PREFIX = head + c.word; len(shown) < len(c.choices) {
		return menu.Usage("%d of %d; type more to see the others", len(shown), len(c.choices))
	}
	return menu
}

// extend completes a word as far as all choices agree, and lists them. It serves words outside ASCII, which the library
// measures in bytes, and so would erase what stands before them.
func (e *editor) extend(word, start string, choices []readline.Completion) readline.Completions {
	end := e.Cursor().Pos()
	from := end - utf8.RuneCountInString(word)
	e.Line().Cut(from, end)
	e.Cursor().Set(from)
	if e.Cursor().InsertAt([]rune(start)...); len(choices) == 1 {
		return readline.Completions{}
	}
	var list []string
	for _, choice := range choices {
		list = append(list, choice.Display)
	}
	return readline.CompleteMessage("%s", strings.Join(list, "  "))
}

// sharedStart returns what all choices begin with, whatever its case.
func sharedStart(choices ...readline.Completion) string {
	start := []rune(choices[0].Value)
	for _, choice := range choices {
		other, n := []rune(choice.Value), 0
		for n < min(len(start), len(other)) && unicode.ToLower(start[n]) == unicode.ToLower(other[n]) {
			n++
		}
		start = start[:n]
	}
	return string(start)
}

// fitted returns the first choices, as many as leave the statement on the screen. It keeps the one that is least like
// the first, so that the start which they share stays that of all.
func (e *editor) fitted(choices []readline.Completion) []readline.Completion {
	const titleRows = 10 // of four groups, with their last rows part full, and the note
	width, height := sizeOf(os.Stdout)
	widest := 0
	for _, choice := range choices {
		widest = max(widest, uniseg.StringWidth(choice.Display))
	}
	most := max(height-rowsOf(*e.Line(), width)-titleRows, 2) * max(width/(widest+2), 1)
	if len(choices) <= most {
		return choices
	}
	shared := func(choice readline.Completion) int { return len(sharedStart(choices[0], choice)) }
	odd := slices.MinFunc(choices[most-1:], func(a, b readline.Completion) int { return shared(a) - shared(b) })
	return append(choices[:most-1:most-1], odd)
}
