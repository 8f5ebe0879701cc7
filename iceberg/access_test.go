package iceberg

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/flint/flint"
	"github.com/flint/flint/storage"
	"github.com/flint/flint/storage/store"
	"github.com/flint/flint/types"
)

const prefix = "spark.sql.catalog.lake."

func TestTokens(t *testing.T) {
	s := open(t)
	s.run("CREATE TABLE t AS SELECT 1")
	var valid, issued atomic.Int32
	s.catalog.interceptWith(func(w http.ResponseWriter, r *http.Request, serve http.Handler) {
		given := r.Header.Get("Authorization")
		switch {
		case r.URL.Path == "/v1/oauth/tokens" && r.FormValue("client_id")+r.FormValue("client_secret")+r.FormValue("scope") == "mehushcatalog":
			valid.Store(issued.Add(1))
			w.Header().Set("Content-Type", "application/json")
			_, _ = fmt.Fprintf(w, `{"access_token": "key%d", "token_type": "bearer", "expires_in": 3600}`, valid.Load())
		case given == fmt.Sprint("Bearer key", valid.Load()):
			serve.ServeHTTP(w, r)
		default:
			w.WriteHeader(http.StatusUnauthorized)
			_ = json.NewEncoder(w).Encode(object{"error": object{"message": "not " + given + r.FormValue("client_secret")}})
		}
	})
	s.refuses("FROM t", "CATALOG_ACCESS_DENIED", "401")
	for _, setting := range []string{"credential = me:mistaken", "token = mistaken", "header.Cookie = mistaken"} {
		s.run("SET " + prefix + setting)
		if err := s.try("FROM t"); !errors.Is(err, types.ErrorClass("CATALOG_ACCESS_DENIED")) || strings.Contains(err.Error()+s.rows("SET"), "mistaken") {
			t.Errorf("with %s: %v", setting, err)
		}
	}
	s.run("SET " + prefix + "token = key0")
	s.want("FROM t", "1")

	s.run("RESET "+prefix+"token", "SET "+prefix+"credential = me:hush")
	s.want("FROM t", "1")
	s.want("FROM t", "1")
	valid.Store(-1)
	s.want("FROM t", "1")
	if issued.Load() != 2 {
		t.Errorf("%d tokens were taken, where one was revoked", issued.Load())
	}
}

func TestCatalogsThatMisbehave(t *testing.T) {
	s := open(t)
	for answer, class := range map[string]types.ErrorClass{"<html>": "CATALOG_UNAVAILABLE", `{"next-page-token": "again"}`: "CATALOG_UNAVAILABLE", "": "CATALOG_REQUEST_REFUSED"} {
		s.catalog.interceptWith(func(w http.ResponseWriter, r *http.Request, _ http.Handler) {
			if answer == "" {
				http.Redirect(w, r, "/elsewhere", http.StatusTemporaryRedirect)
			}
			_, _ = io.WriteString(w, answer)
		})
		s.refuses("SHOW TABLES", class, "lake")
	}
}

// bucket stands for S3, and has its files only for those who have its key.
type bucket struct {
	*store.Memory
}

func (bucket) Schemes() []string { return []string{"s3"} }

func (b bucket) Configure(config store.Config) (store.Store, error) {
	if config.Settings["fs.s3a.bucket.ours.secret.key"] != "handed-out" {
		return nil, store.ErrNoCredentials.Errorf("no key")
	}
	return b, nil
}

func TestCredentialsFromTheCatalog(t *testing.T) {
	onEach(t, func(s session) {
		s.catalog.root = "s3://ours"
		s.run("CREATE TABLE t (n INT)")
		s.refuses("INSERT INTO t VALUES (1)", store.ErrNoCredentials, "")
		s.catalog.config = object{"s3.access-key-id": "id", "s3.secret-access-key": "handed-out"}
		s.run("INSERT INTO t VALUES (1)")
		s.want("FROM t", "1")
		if shown := s.rows("EXPLAIN EXTENDED FROM t") + s.rows("DESCRIBE EXTENDED t") + s.rows("SET"); strings.Contains(shown, "handed-out") {
			s.Errorf("the key is shown in %s", shown)
		}
	}, flint.Store(bucket{&store.Memory{}}))
}

func TestFence(t *testing.T) {
	s := open(t)
	s.run("CREATE TABLE t AS SELECT 1")
	s.another(flint.AllowPath(s.catalog.root)).want("FROM t", "1")
	fenced := s.another(flint.AllowPath(t.TempDir()))
	fenced.refuses("FROM t", storage.ErrFenced, "")
	fenced.refuses("SET "+prefix+"uri = "+s.catalog.URL+"/other", "CANNOT_MODIFY_CONFIG", "")
}
