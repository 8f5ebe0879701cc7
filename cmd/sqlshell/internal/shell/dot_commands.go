package shell

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/flint/flint/engine/render"
	"github.com/flint/flint/internal/lazy"
)

// dotCommand is a line that the shell itself obeys. Its argument is the rest of the line.
type dotCommand struct {
	name, argument, help string
	run                  func(s *shell, ctx context.Context, argument string) error
}

func dotCommands() []dotCommand {
	return []dotCommand{
		{".tables", "", "list the tables and views", (*shell).dotTables},
		{".schema", "[TABLE]", "show the columns of a table, or of all", (*shell).dotSchema},
		{".format", "[FORMAT]", "write results as " + strings.Join(render.Formats, ", "), (*shell).dotFormat},
		{".output", "[FILE]", "write results to a file; with none, to the screen again", (*shell).dotOutput},
		{".read", "FILE", "run a script", (*shell).runFile},
		{".timer", "on|off", "show how long each statement takes", (*shell).dotTimer},
		{".profile", "[FILE]", "write a page on the last query's time; by default, " + defaultProfile, (*shell).dotProfile},
		{".page", "", "run the last query again, and page through all of its result", (*shell).dotPage},
		{".maxrows", "N", "show so many rows of a table on a terminal; 0 is all", (*shell).dotMaxRows},
		{".help", "", "show this", (*shell).dotHelp},
		{".quit", "", "leave, as Ctrl-D does", func(*shell, context.Context, string) error { return errQuit }},
	}
}

const defaultProfile = "flint-profile.html"

var dotLine = lazy.Regexp(`^\s*(\.[a-zA-Z]\w*)\s*(.*?)\s*;?\s*$`)

func isDotCommand(line string) bool {
	return strings.HasPrefix(strings.TrimSpace(line), ".") && dotLine().MatchString(line)
}

func (s *shell) runDotCommand(ctx context.Context, line string) error {
	parts, commands := dotLine().FindStringSubmatch(line), dotCommands()
	name, argument := strings.Replace(strings.ToLower(parts[1]), ".exit", ".quit", 1), parts[2]
	at := slices.IndexFunc(commands, func(c dotCommand) bool { return c.name == name })
	if at < 0 {
		return fmt.Errorf("there is no command %s; .help lists them", name)
	}
	c := commands[at]
	if argument != "" && c.argument == "" || argument == "" && c.argument != "" && c.argument[0] != '[' {
		return errors.New(strings.TrimSpace("the command is written " + c.name + " " + c.argument))
	}
	if !strings.Contains(c.argument, "FILE") {
		return c.run(s, ctx, argument)
	}
	path := pathOf(argument)
	if name == ".profile" {
		path = cmp.Or(path, defaultProfile)
	}
	if path == "" {
		return c.run(s, ctx, "")
	}
	path, err := s.allowed(path)
	if err != nil {
		return err
	}
	return c.run(s, ctx, path)
}

// pathOf reads a path as people type it: perhaps in quotes, and with ~ for their home.
func pathOf(argument string) string {
	if last := len(argument) - 1; last > 0 && argument[0] == argument[last] && strings.ContainsAny(argument[:1], `'"`) {
		return argument[1:last]
	}
	if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(argument, "~/") {
		return home + argument[1:]
	}
	return argument
}

func (s *shell) writeLines(lines ...string) error {
	for _, line := range lines {
		if _, err := io.WriteString(s.out, render.Visible(line)+"\n"); err != nil {
			return err
		}
	}
	return nil
}

func (s *shell) dotHelp(context.Context, string) error {
	lines := []string{"A statement ends with a semicolon. Tab completes, Ctrl-R searches the history, and Ctrl-C cancels.", ""}
	for _, c := range dotCommands() {
		lines = append(lines, fmt.Sprintf("%-17s %s", c.name+" "+c.argument, c.help))
	}
	return s.writeLines(lines...)
}

func (s *shell) dotTables(ctx context.Context, _ string) error {
	names, err := s.tableNames(ctx)
	return cmp.Or(err, s.writeLines(names...))
}

func (s *shell) dotSchema(ctx context.Context, table string) error {
	return s.interruptibly(ctx, func(ctx context.Context) error {
		if table != "" {
			return s.writeSchema(ctx, table)
		}
		names, err := s.tableNames(ctx)
		for _, name := range names {
			err = errors.Join(err, s.writeSchema(ctx, quotedName(name)))
		}
		return err
	})
}

func (s *shell) writeSchema(ctx context.Context, table string) error {
	schema, err := s.session.Table(table).Schema(ctx)
	if err != nil {
		return err
	}
	return s.writeLines(append([]string{table}, schemaTree(schema)...)...)
}

func (s *shell) dotFormat(_ context.Context, format string) error {
	if format == "" {
		return s.writeLines(s.format)
	}
	if err := render.Check(format); err != nil {
		return err
	}
	s.format = format
	return nil
}

func (s *shell) dotOutput(_ context.Context, path string) (err error) {
	file := os.Stdout
	if path != "" {
		if file, err = os.Create(path); err != nil {
			return err
		}
	}
	was := s.out
	s.out = s.newOutput(file)
	return was.close()
}

func (s *shell) dotTimer(_ context.Context, state string) error {
	if state != "on" && state != "off" {
		return fmt.Errorf(".timer takes on or off, not %q", state)
	}
	s.timer = state == "on"
	return nil
}

func (s *shell) dotMaxRows(_ context.Context, count string) error {
	n, err := strconv.Atoi(count)
	if err != nil || n < 0 {
		return fmt.Errorf(".maxrows takes a number of rows, not %q", count)
	}
	s.maxRows = n
	return nil
}

func (s *shell) dotProfile(_ context.Context, path string) error {
	err := s.writeProfile(path)
	if err == nil && s.atPrompt {
		s.status.say("Wrote " + path + "; open it in a browser.")
	}
	return err
}
