//go:build unix

package main

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func TestDataAtASignedURL(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.RawQuery != "sig=hush" {
			w.WriteHeader(http.StatusForbidden)
			return
		}
		http.ServeContent(w, r, "", time.Unix(1, 0), strings.NewReader("n\n1\n2\n"))
	}))
	defer server.Close()
	for _, flag := range []string{"--master=local", "--master=local-cluster[1,1]", "--allow-path=data"} {
		output, err := sqlshell(t, t.TempDir(), flag, "--format=csv", server.URL+"/sales.csv?sig=hush",
			"-c", "SELECT sum(n) AS n FROM sales").CombinedOutput()
		if err != nil || string(output) != "n\n3\n" {
			t.Errorf("%s: %v: %s", flag, err, output)
		}
	}
}

func TestHistoryHasNoSecrets(t *testing.T) {
	home := t.TempDir()
	term := openTerminal(t, sqlshell(t, home))
	term.expect(`flint>$`)
	term.press("SET fs.s3a.secret.key=hush;\r", `(?s)redacted.*flint>$`)
	term.leave()
	history, err := os.ReadFile(filepath.Join(home, ".flint_history"))
	if err != nil || !strings.Contains(string(history), `"SET fs.s3a.secret.key=***;"`) {
		t.Errorf("%v: %s", err, history)
	}
}
