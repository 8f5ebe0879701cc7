package cluster

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/flint/flint"
	"github.com/flint/flint/rdd"
	"github.com/flint/flint/storage/store"
	"github.com/flint/flint/storage/web"
)

// vault is a store that any process can make. Its one file has the same size whatever the settings, and says in its
// second line which endpoint and key it was read with.
type vault struct {
	*store.Memory
	ownKey string
}

const vaultFile = "memory://vault/a.csv"

func (v vault) Configure(config store.Config) (store.Store, error) {
	seen := config.Settings["fs.vault.endpoint"] + ":" + config.Settings["fs.vault.secret"] + ":" + v.ownKey
	text := fmt.Sprintf("n\n%-20s\n", seen)
	files := &store.Memory{}
	data := io.NewSectionReader(strings.NewReader(text), 0, int64(len(text)))
	return files, files.Put(context.Background(), vaultFile, data, store.Replace)
}

var linesOf = rdd.Declare("linesOf", func(c *rdd.Context, path string) *rdd.RDD[string] {
	return rdd.TextFile(c, path, 0)
})

// withOptions opens a session that has more than settings.
func withOptions(t *testing.T, master flint.Option, more ...flint.Option) *session {
	s := &session{T: t, temp: t.TempDir()}
	s.Session = must(flint.Open(append(more, master, flint.TempDir(s.temp), flint.Warehouse(t.TempDir()))...))(t)
	t.Cleanup(func() { equal(t, s.Close(), nil) })
	return s
}

var vaultOptions = []flint.Option{
	flint.Store(vault{ownKey: "driver"}), flint.Conf("fs.vault.endpoint", "here"),
	flint.Conf("spark.hadoop.fs.vault.secret", "hush"),
}

func (s *session) wantVault(want string) {
	s.Helper()
	equal(s.T, s.one("SELECT trim(max(n)) FROM '"+vaultFile+"'"), want)
	equal(s.T, strings.TrimSpace(must(linesOf(s.RDDs(), vaultFile).Collect(s.Context()))(s.T)[1]), want)
}

func TestExecutorsGetNoSecrets(t *testing.T) {
	var d *driver
	s := withOptions(t, watched(&d, "flint://127.0.0.1:0", token), vaultOptions...)
	s.driver = d
	stop := s.serve(token, Store(vault{ownKey: "executor"}))
	s.wantVault("here::executor")
	equal(t, stop(), nil)
	failsWith(t, Serve(t.Context(), d.address, token, Store(nil)), errArgument, "nil")
}

func TestChildrenHaveTheSecretsOfTheOpening(t *testing.T) {
	s := withOptions(t, Master("local-cluster[1,1]"), vaultOptions...)
	s.wantVault("here:hush:child")
	must(s.Exec(t.Context(), "SET fs.vault.endpoint=there"))(t)
	must(s.Exec(t.Context(), "SET fs.vault.secret=later"))(t)
	s.wantVault("there:hush:child")
}

func TestTheFenceHoldsWithExecutors(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		http.ServeContent(w, r, "", time.Unix(1, 0), strings.NewReader("n\n1\n2\n"))
	}))
	defer server.Close()
	inside, outside := t.TempDir(), filepath.Join(t.TempDir(), "a.csv")
	equal(t, os.WriteFile(outside, []byte("n\n1\n"), 0o666), nil)
	s := withOptions(t, Master("local-cluster[1,1]"), flint.Store(web.New()),
		flint.AllowPath(inside), flint.AllowPath(server.URL))

	// The children have no store for the web, so it is the driver that reads.
	equal(t, s.one("SELECT sum(n) FROM '"+server.URL+"/a.csv'"), "3")
	failsWith(t, second(linesOf(s.RDDs(), server.URL+"/a.csv").Count(t.Context())), "UNSUPPORTED_FEATURE", "redirect")

	must(s.Exec(t.Context(), "INSERT OVERWRITE DIRECTORY '"+inside+"/t' USING json FROM range(0, 4, 1, 2)"))(t)
	equal(t, s.one("SELECT sum(id) FROM '"+inside+"/t'"), "6")
	failsWith(t, second(s.Exec(t.Context(), "FROM '"+outside+"'")), "PATH_NOT_ALLOWED", "")
	failsWith(t, second(linesOf(s.RDDs(), outside).Count(t.Context())), "PATH_NOT_ALLOWED", "")
}
