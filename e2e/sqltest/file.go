package sqltest

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/flint/flint"
	"github.com/flint/flint/types"
)

// testCase is a statement of a file, with what it must give.
type testCase struct {
	line           int
	sql            string
	columns        []*string
	ordered        bool
	rows           [][]*string
	class          string
	matches, lacks []string
}

func parse(text string) (cases []*testCase, err error) {
	var c *testCase
	complete := true
	for number, line := range strings.Split(text, "\n") {
		mark, rest, _ := strings.Cut(line, " ")
		switch {
		case !complete:
			c.sql += "\n" + line
		case line == "" || strings.HasPrefix(line, "--"):
			continue
		case c == nil || !slices.Contains([]string{"=", "==", ">", "!", "~", "!~"}, mark):
			c = &testCase{line: number + 1, sql: line}
			cases = append(cases, c)
		default:
			if err := c.expect(mark, rest); err != nil {
				return nil, fmt.Errorf("line %d: %w", number+1, err)
			}
			continue
		}
		complete = strings.HasSuffix(line, ";")
	}
	return cases, nil
}

func (c *testCase) expect(mark, text string) (err error) {
	switch mark {
	case "!":
		c.class = text
	case "~":
		c.matches = append(c.matches, text)
	case "!~":
		c.lacks = append(c.lacks, text)
	case ">":
		c.rows = append(c.rows, nil)
		c.rows[len(c.rows)-1], err = cells(text)
	default:
		c.ordered = mark == "=="
		c.columns, err = cells(text)
	}
	return err
}

func cells(line string) (values []*string, err error) {
	for line != "" {
		value, rest, _ := strings.Cut(line, " | ")
		if line[0] == '"' {
			literal, err := strconv.QuotedPrefix(line)
			if err != nil {
				return nil, err
			}
			value, _ = strconv.Unquote(literal)
			rest = strings.TrimPrefix(line[len(literal):], " | ")
		}
		if values = append(values, &value); value == "NULL" && line[0] != '"' {
			values[len(values)-1] = nil
		}
		line = rest
	}
	return values, nil
}

// RunFolder runs each test file of a folder, which lies directly in testdata, as a parallel subtest.
func RunFolder(t *testing.T, folder string, config Config, more ...flint.Option) {
	paths, err := filepath.Glob(filepath.Join(folder, "*.test"))
	if err != nil || len(paths) == 0 {
		t.Fatalf("%s has no test files: %v", folder, err)
	}
	for _, path := range paths {
		t.Run(strings.TrimSuffix(filepath.Base(path), ".test"), func(t *testing.T) {
			t.Parallel()
			runFile(t, path, config.Open(t, more...))
		})
	}
}

func runFile(t *testing.T, path string, session *flint.Session) {
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	root := filepath.Join(filepath.Dir(path), "..", "..")
	variables := strings.NewReplacer("${TEMP}", filepath.ToSlash(t.TempDir()), "${ROOT}", filepath.ToSlash(root))
	cases, err := parse(variables.Replace(string(text)))
	if err != nil {
		t.Fatal(path, err)
	}
	for _, c := range cases {
		if fault := c.check(Ask(t.Context(), session.SQL(strings.TrimSuffix(c.sql, ";")))); fault != "" {
			t.Errorf("%s:%d\n%s\n%s", path, c.line, c.sql, fault)
		}
	}
}

// check returns what is wrong with an answer, or "".
func (c *testCase) check(answer Answer, err error) string {
	switch {
	case c.class == "*" && err != nil && !errors.Is(err, types.InternalError), c.class != "" && errors.Is(err, types.ErrorClass(c.class)):
		return ""
	case c.class != "":
		return fmt.Sprintf("got the error %v, want %s", err, c.class)
	case err != nil:
		return err.Error()
	case c.columns != nil:
		return cmp.Or(c.checkColumns(answer), answer.Differs(c.rows, c.ordered))
	}
	var text string
	for _, row := range answer.Rows {
		for _, cell := range row {
			text += *cmp.Or(cell, new("NULL")) + "\n"
		}
	}
	for i, pattern := range slices.Concat(c.matches, c.lacks) {
		if wanted := i < len(c.matches); regexp.MustCompile(pattern).MatchString(text) != wanted {
			return fmt.Sprintf("matching %s should be %t in\n%s", pattern, wanted, text)
		}
	}
	return ""
}

func (c *testCase) checkColumns(answer Answer) string {
	same := len(c.columns) == len(answer.Columns)
	for i := 0; same && i < len(c.columns); i++ {
		name, kind := answer.Columns[i].Name, ":"+answer.Columns[i].Type
		same = slices.Contains([]string{kind, ":*", name + kind, name + ":*"}, *c.columns[i])
	}
	if same {
		return ""
	}
	return fmt.Sprintf("got the columns %v", answer.Columns)
}
