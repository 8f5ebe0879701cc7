//go:build unix

package main

import (
	"bufio"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/creack/pty"
	"github.com/hinshun/vt10x"
)

const (
	up, down, ctrlE, ctrlC, ctrlD, ctrlR = "\x1b[A", "\x1b[B", "\x05", "\x03", "\x04", "\x12"
	endless                              = "SELECT max(hash(id)) FROM range(1000000000000);"
	patience                             = 30 * time.Second
)

// terminal is sqlshell on a screen of 60 columns and 20 rows.
type terminal struct {
	*testing.T
	process *exec.Cmd
	keys    *os.File
	screen  vt10x.Terminal
}

func sqlshell(t *testing.T, home string, args ...string) *exec.Cmd {
	command := exec.CommandContext(t.Context(), "sqlshell", args...)
	command.Dir, command.Env = home, []string{"HOME=" + home, "TERM=xterm", "GOMAXPROCS=1"}
	return command
}

func startOnTerminal(t *testing.T, command *exec.Cmd) *os.File {
	keys, err := pty.StartWithSize(command, &pty.Winsize{Cols: 60, Rows: 20})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = keys.Close() })
	return keys
}

func openTerminal(t *testing.T, command *exec.Cmd) *terminal {
	keys := startOnTerminal(t, command)
	term := &terminal{t, command, keys, vt10x.New(vt10x.WithSize(60, 20))}
	go func() {
		for output := bufio.NewReader(keys); term.screen.Parse(output) == nil; {
			continue
		}
	}()
	return term
}

// expect waits until the screen, without the blanks that end its rows, matches a pattern.
func (t *terminal) expect(pattern string) {
	t.Helper()
	wanted, blanks := regexp.MustCompile(pattern), regexp.MustCompile(` +\n`)
	for start := time.Now(); ; time.Sleep(5 * time.Millisecond) {
		screen := strings.TrimSpace(blanks.ReplaceAllString(t.screen.String(), "\n"))
		if wanted.MatchString(screen) {
			return
		} else if time.Since(start) > patience {
			t.Fatalf("the screen does not match %q:\n%s", pattern, screen)
		}
	}
}

func (t *terminal) press(keys, expected string) {
	t.Helper()
	if _, err := t.keys.WriteString(keys); err != nil {
		t.Fatal(err)
	}
	t.expect(expected)
}

func (t *terminal) leave() {
	t.Helper()
	t.press(ctrlD, "")
	if err := t.process.Wait(); err != nil {
		t.Fatal(err)
	}
}

func TestEditingAndHistory(t *testing.T) {
	home := t.TempDir()
	term := openTerminal(t, sqlshell(t, home))
	term.expect(`flint>$`)
	term.press("FROM range(30);\r", `30 rows\nflint>$`)
	term.press("SELECT 'é;', 4\r+ 100", `30 rows\nflint> SELECT 'é;', 4\n +\+ 100$`)
	term.press(up+ctrlE+"2"+down+ctrlE+";", `30 rows\nflint> SELECT 'é;', 42\n +\+ 100;$`)
	term.press("\r", `│ é; +│ +142 │(?s:.*)flint>$`)
	term.press("SELECT nothing;\r", `UNRESOLVED_COLUMN(?s:.*)flint>$`)
	term.press("half typed"+ctrlC, `half typed\nflint>$`)
	term.leave()

	term = openTerminal(t, sqlshell(t, home))
	term.expect(`flint>$`)
	term.press(up, `flint> SELECT nothing;$`)
	term.press(ctrlC, `\nflint>$`)
	term.press(ctrlR+"range", `flint> FROM range\(30\);`)
	term.press("\r", `30 rows\nflint>$`)
	term.leave()
}

func TestCompletion(t *testing.T) {
	home := t.TempDir()
	if err := os.WriteFile(filepath.Join(home, "sales.csv"), []byte("größe,amount_due\n1,-2\n"), 0o666); err != nil {
		t.Fatal(err)
	}
	term := openTerminal(t, sqlshell(t, home, "sales.csv"))
	term.expect(`views: sales\nflint>$`)
	term.press("SELE\t", `> SELECT$`)
	term.press(" regexp_cou\t", `> SELECT regexp_count$`)
	term.press("(s.grö\t", `regexp_count\(s.größe$`)
	term.press(", '1') FROM sa\t", `FROM sales$`)
	term.press("\rs, './sa\t", `'./sales.csv$`)
	term.press("' t WHERE t.\t", `amount_due +größe`)
	term.press("a\t", `t.amount_due$`)
	term.press(" < 0;\r", `1 row\nflint>$`)
	term.press(".for\t", `> .format$`)
	term.press(" mark\t", `> .format markdown$`)
	term.press("\r", `\nflint>$`)
	term.press("SELECT c\t", `flint> SELECT c\n\d+ of \d+; type more`)
	term.press(ctrlC, `\nflint>$`)
	term.leave()
}

func TestInterruptKeepsTheSession(t *testing.T) {
	term := openTerminal(t, sqlshell(t, t.TempDir()))
	term.expect(`flint>$`)
	term.press("CREATE TEMPORARY VIEW v AS SELECT 7 AS n;\r", `\nflint>$`)
	term.press(endless+"\r", `stage 1 [█░]+ \d+/\d+ tasks`)
	term.press(ctrlC, `;\n(\^C)?Cancelled.\nflint>$`)
	term.press("EXPLAIN ANALYZE\r"+endless+"\r", `tasks`)
	term.press(ctrlC, `(?s)Range.*\{\s*\d.*Interrupted after.*Cancelled.\nflint>$`)
	term.press("FROM v;\r", `│ +7 │(?s:.*)flint>$`)
	term.leave()
}

func TestResultsSuitTheTerminal(t *testing.T) {
	const query = `SELECT id, concat('\u001b[2J', repeat('x', 100)) AS s FROM range(1000)`
	for _, noColor := range []string{"", "1"} {
		command := sqlshell(t, t.TempDir(), "-c", query, "-c", ".format csv", "-c", query+" LIMIT 1")
		command.Env = append(command.Env, "NO_COLOR="+noColor)
		output, _ := io.ReadAll(startOnTerminal(t, command)) // which ends with an error when the program does
		colors := regexp.MustCompile("\x1b\\[[02]m|\r\\d.*?\x1b\\[K|\r\x1b\\[K")
		text := colors.ReplaceAllString(string(output), "")
		if err := command.Wait(); err != nil || strings.Contains(text, "\x1b") || strings.Contains(string(output), "\x1b[2m") != (noColor == "") {
			t.Errorf("NO_COLOR=%s: %v: %q", noColor, err, output)
		}
		for _, pattern := range []string{`\n│ +0 │ \\x1b\[2Jx{39}… │\r`, `│ +19 │.*\n│ +· │.*\n│ +980 │`, `1000 rows \(40 shown\)`, `\n0,"\\x1b\[2Jx{100}"\r`} {
			if !regexp.MustCompile(pattern).MatchString(text) {
				t.Errorf("no %s in\n%s", pattern, text)
			}
		}
	}
}

func TestAChangeSpeaksOnceAndIsNotPaged(t *testing.T) {
	term := openTerminal(t, sqlshell(t, t.TempDir()))
	term.expect(`flint>$`)
	term.press("CREATE TABLE t USING delta AS SELECT 1 AS n;\r", `Wrote 1 row to 1 file.\nflint>$`)
	term.press("UPDA\t", `> UPDATE$`)
	term.press(" t SET n = n + 1;\r", `num_affected_rows(?s:.*)\n1 row\nflint>$`)
	term.press(".page\r", `must follow a query\nflint>$`)
	term.press("FROM t;\r", `│ +2 │(?s:.*)flint>$`)
	term.leave()
}

func TestSignalsEndAScript(t *testing.T) {
	for signal, status := range map[syscall.Signal]int{syscall.SIGINT: 130, syscall.SIGTERM: 143} {
		home := t.TempDir()
		term := openTerminal(t, sqlshell(t, home, "--keep-going", "--profile", "p.html", "-c", endless+"CREATE TABLE t (a INT)"))
		term.expect(`tasks`)
		_ = term.process.Process.Signal(signal)
		err := term.process.Wait()
		page, _ := os.ReadFile(filepath.Join(home, "p.html"))
		if left, _ := os.ReadDir(home); term.process.ProcessState.ExitCode() != status || len(left) != 1 ||
			!strings.Contains(string(page), `"Outcome":"cancelled"`) {
			t.Errorf("%s: ended with %v, and left %v", signal, err, left)
		}
	}
}

func TestClosedPipeEndsQuietly(t *testing.T) {
	var complaints strings.Builder
	command := sqlshell(t, t.TempDir(), "--format", "csv", "--keep-going", "-c", "FROM range(1000000000000)")
	command.Stderr = &complaints
	pipe, _ := command.StdoutPipe()
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	first, _ := bufio.NewReader(pipe).ReadString('\n')
	_ = pipe.Close()
	if err := command.Wait(); first != "id\n" || command.ProcessState.ExitCode() != 141 || complaints.Len() > 0 {
		t.Errorf("wrote %q, said %q, and ended with %v", first, complaints.String(), err)
	}
}
