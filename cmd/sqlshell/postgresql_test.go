//go:build servers && unix

package main

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// postgresView returns the statement that makes a view of the server that .ci/postgres starts.
func postgresView(t *testing.T, name, options string) string {
	address := os.Getenv("FLINT_TEST_POSTGRES")
	if address == "" {
		t.Fatal("run this test with .ci/postgres")
	}
	return "CREATE TEMPORARY VIEW " + name + " USING jdbc OPTIONS (url 'jdbc:postgresql://" + address +
		"/postgres?password=flint-secret', user 'flint', password 'flint-secret', " + options + ");"
}

func TestServerIsReadOnExecutorsToo(t *testing.T) {
	view := postgresView(t, "t", "query 'SELECT generate_series(1, 1000) AS n', partitionColumn 'n', lowerBound 1, upperBound 900, numPartitions 3")
	for _, master := range []string{"local", "local-cluster[2,1]"} {
		output, err := sqlshell(t, t.TempDir(), "--master", master, "--format=csv", "-c", view,
			"-c", "SELECT sum(n) AS n FROM t JOIN range(600) ON n = id WHERE n > 500").CombinedOutput()
		if err != nil || string(output) != "n\n54450\n" {
			t.Errorf("%s: %v: %s", master, err, output)
		}
	}
}

func TestServerPasswordIsKeptNowhere(t *testing.T) {
	home := t.TempDir()
	view := postgresView(t, "t", "query 'SELECT 41 + 1 AS n'")
	term := openTerminal(t, sqlshell(t, home, "--warehouse", filepath.Join(home, "warehouse"), "--profile", filepath.Join(home, "profile.html")))
	term.expect(`flint>$`)
	term.press(view+" CREATE TABLE copy AS FROM t; SELECT n * 1000 FROM copy;\r", `(?s)42000.*flint>$`)
	term.leave()
	output, err := sqlshell(t, home, "--profile", filepath.Join(home, "script.html"), "--keep-going",
		"-c", "BEGIN "+view+" SELECT * FROM t; END", "-c", strings.Replace(view, "query", "query query", 1)).CombinedOutput()
	if err == nil || !strings.Contains(string(output), "PARSE_SYNTAX_ERROR") || strings.Contains(string(output), "secret") {
		t.Errorf("%v: %s", err, output)
	}
	files := 0
	err = filepath.WalkDir(home, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		files++
		text, err := os.ReadFile(path)
		if strings.Contains(string(text), "flint-secret") {
			t.Errorf("the password is in %s", path)
		}
		return err
	})
	if err != nil || files < 5 { // the history, two profiles, a definition and its rows
		t.Errorf("%d files were searched: %v", files, err)
	}
}
