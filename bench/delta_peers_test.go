package bench

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"testing"

	"github.com/flint/flint"
	"github.com/flint/flint/bench/internal/deltalake"
	"github.com/flint/flint/e2e/sqltest"
	"github.com/flint/flint/types"
)

// python is deltalake's process. It is slow to start, so subtests share one, in turn.
type python struct {
	in  io.WriteCloser
	out *json.Decoder
}

func startPython(t *testing.T) *python {
	process := deltalake.Command()
	in, inFailure := process.StdinPipe()
	out, outFailure := process.StdoutPipe()
	if err := errors.Join(inFailure, outFailure, process.Start()); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := errors.Join(in.Close(), process.Wait()); err != nil {
			t.Error(err)
		}
	})
	return &python{in: in, out: json.NewDecoder(out)}
}

func (p *python) ask(code string) ([][]*string, error) {
	if _, err := io.WriteString(p.in, code+"\n;\n"); err != nil {
		return nil, err
	}
	var reply struct {
		Rows  [][]*string
		Error string
	}
	if err := p.out.Decode(&reply); err != nil {
		return nil, err
	}
	if reply.Error != "" {
		return nil, errors.New(reply.Error)
	}
	return reply.Rows, nil
}

// lake is the peers, deltalake, and the place of one Delta table. SQL calls that $T. Python has its folder as path, and
// opens it with table(), or table(version).
type lake struct {
	*peers
	python *python
	path   string
}

// latest stands for a table's newest version.
const latest = -1

func openLake(t *testing.T, python *python, more ...flint.Option) *lake {
	l := &lake{peers: openPeers(t, more...), python: python}
	l.moveTo(l.dir + "/t")
	return l
}

// onLake runs a subtest that has a table's place to itself.
func onLake(t *testing.T, python *python, name string, test func(l *lake)) {
	t.Run(name, func(t *testing.T) { test(openLake(t, python)) })
}

func (l *lake) moveTo(path string) {
	l.path = path
	l.inPython(fmt.Sprintf("path = %q\ndef table(version=None): return DeltaTable(path, version=version)", path))
}

func (l *lake) inPython(code string) [][]*string {
	l.Helper()
	rows, err := l.python.ask(l.expand(code))
	if err != nil {
		l.Fatalf("deltalake: %s\n%v", code, err)
	}
	return rows
}

// number returns the value of a Python expression.
func (l *lake) number(code string) int {
	l.Helper()
	n, err := strconv.Atoi(*l.inPython(code)[0][0])
	l.check(err)
	return n
}

func (l *lake) version() int { return l.number("table().version()") }

func (l *lake) try(statement string) (sqltest.Answer, error) {
	statement = strings.ReplaceAll(l.expand(statement), "$T", "delta.`"+l.path+"`")
	return sqltest.Ask(l.Context(), l.flint.SQL(statement))
}

// run has Flint run statements, and returns the answer to the last.
func (l *lake) run(statements ...string) (answer sqltest.Answer) {
	l.Helper()
	for _, statement := range statements {
		var err error
		if answer, err = l.try(statement); err != nil {
			l.Fatalf("Flint: %s\n%v", statement, err)
		}
	}
	return answer
}

// flintReads runs a query over a version of the table.
func (l *lake) flintReads(version int, query string) sqltest.Answer {
	l.Helper()
	if version != latest {
		query = strings.ReplaceAll(query, "$T", fmt.Sprintf("$T VERSION AS OF %d", version))
	}
	return l.run(query)
}

func (l *lake) deltalakeReads(version int, query string) [][]*string {
	l.Helper()
	table := "table()"
	if version != latest {
		table = fmt.Sprintf("table(%d)", version)
	}
	return l.inPython(fmt.Sprintf("sql(%q, t=%s)", strings.ReplaceAll(query, "$T", "t"), table))
}

// bothRead checks that Flint and deltalake find the same rows, which are given as a SQL test file has them.
func (l *lake) bothRead(version int, query string, want ...string) {
	l.Helper()
	l.expect("Flint: "+query, l.flintReads(version, query).Rows, want...)
	l.expect("deltalake: "+query, l.deltalakeReads(version, query), want...)
}

// expect compares rows in any order.
func (l *lake) expect(what string, got [][]*string, want ...string) {
	l.Helper()
	rows := make([][]*string, len(want))
	for i, line := range want {
		for cell := range strings.SplitSeq(line, " | ") {
			if cell == "NULL" {
				rows[i] = append(rows[i], nil)
			} else {
				rows[i] = append(rows[i], &cell)
			}
		}
	}
	l.same(what, sqltest.Answer{Rows: got}, rows)
}

func (l *lake) same(what string, got sqltest.Answer, want [][]*string) {
	l.Helper()
	if difference := got.Differs(want, false); difference != "" {
		l.Fatalf("%s\n%s", what, difference)
	}
}

// flintRefuses checks that a statement fails with an error of a class, and commits nothing.
func (l *lake) flintRefuses(statement string, class types.ErrorClass) {
	l.Helper()
	before := l.version()
	if _, err := l.try(statement); !errors.Is(err, class) || l.version() != before {
		l.Errorf("Flint: %s\ngot %v and version %d, want %s and version %d", statement, err, l.version(), class, before)
	}
}

// deltalakeRefuses checks that code fails with some words in its message, and commits nothing.
func (l *lake) deltalakeRefuses(code, words string) {
	l.Helper()
	before := l.version()
	_, err := l.python.ask(code)
	if err == nil || !strings.Contains(err.Error(), words) || l.version() != before {
		l.Errorf("deltalake: %s\ngot %v and version %d, want %q and version %d", code, err, l.version(), words, before)
	}
}

// appending returns the Python that appends the rows of a query.
func appending(query string) string {
	return fmt.Sprintf("write_deltalake(path, fitted(table(), sql(%q)), mode='append')", query)
}

// changes returns the change feed of some versions, after checking that Flint and deltalake agree on it.
func (l *lake) changes(columns string, first, last int) sqltest.Answer {
	l.Helper()
	columns += ", _change_type, _commit_version"
	ours := l.run(fmt.Sprintf("SELECT %s FROM table_changes('$T', %d, %d)", columns, first, last))
	theirs := l.inPython(fmt.Sprintf("pyarrow.table(table().load_cdf(%d, %d).read_all()).select(%q.split(', '))",
		first, last, columns))
	l.same(fmt.Sprintf("table_changes from %d to %d, beside load_cdf", first, last), ours, theirs)
	return ours
}
