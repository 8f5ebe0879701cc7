package e2e

import (
	"bytes"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/flint/flint"
	"github.com/flint/flint/sql/mysql"
	"github.com/flint/flint/storage/web"
	"github.com/flint/flint/types"
)

// secret repeats itself, so that a piece of it is noticed too.
const secret, pieceOfSecret = "hushhushhushhushhushhushhushhushhushhushhushhushhushhushhushhushhushhushhush", "hush"

// openSigned returns a session with a log, and the URLs of a server that wants a password and a signature.
func openSigned(t *testing.T, options ...flint.Option) (*flint.Session, *bytes.Buffer, *strings.Replacer) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, password, _ := r.BasicAuth()
		switch {
		case password != secret || r.URL.Query().Get("sig") != secret || r.URL.Path == "/denied.csv":
			http.Error(w, r.URL.String(), http.StatusForbidden)
		case r.URL.Path == "/gone.csv":
			http.NotFound(w, r)
		default:
			http.ServeContent(w, r, "", time.Unix(1, 0), strings.NewReader("n\n1\n2\n"))
		}
	}))
	t.Cleanup(server.Close)
	log := &bytes.Buffer{}
	logger := slog.New(slog.NewTextHandler(log, &slog.HandlerOptions{Level: slog.LevelDebug}))
	s := open(t, append(options, flint.Store(web.New()), flint.Logger(logger))...)
	root := strings.Replace(server.URL, "//", "//me:"+secret+"@", 1)
	return s, log, strings.NewReplacer("$ROOT", root, "$SIG", "?sig="+secret, "$SECRET", secret)
}

func wantNoSecret(t *testing.T, where string, shown any) {
	t.Helper()
	if text := fmt.Sprint(shown); strings.Contains(text, pieceOfSecret) {
		at := strings.Index(text, pieceOfSecret)
		t.Errorf("%s shows a secret: %.200s", where, text[max(at-100, 0):])
	}
}

func TestSecretsAreNotShown(t *testing.T) {
	s, log, fill := openSigned(t, flint.Conf("fs.s3a.access.key", secret))
	for _, c := range []struct{ text, shows string }{
		{"SET fs.s3a.secret.key=$SECRET", "[[fs.s3a.secret.key *********(redacted)]]"},
		{"SET `spark.hadoop.fs.azure.account.key.a` = `$SECRET`", "(redacted)"},
		{"SET fs.s3a.secret.key='$SECRET", "(redacted)"},
		{"SET fs.s3a.secret.key", "(redacted)"},
		{"SET fs.s3a.session.token", "<undefined>"},
		{"SET fs.s3a.secret.key:$SECRET", "<undefined>"},
		{"SET fs.s3a.endpoint=$ROOT", "http://***@127.0.0.1"},
		{"SET spark.sql.my.password=$SECRET", "(redacted)"},
		{"SET", "[fs.s3a.access.key *********(redacted)]"},
		{"SET -v", "spark.sql.ansi.enabled"},
		{"EXPLAIN ANALYZE SET fs.s3a.secret.key=$SECRET", "no query"},
		{"SELECT sum(n) FROM '$ROOT/a.csv$SIG'", "[[3]]"},
		{"SELECT input_file_name(), _metadata FROM '$ROOT/a.csv$SIG'", "/a.csv"},
		{"EXPLAIN EXTENDED SELECT * FROM csv.`$ROOT/a.csv$SIG` JOIN '$ROOT/b.csv$SIG'", "/b.csv"},
		{"EXPLAIN ANALYZE SELECT * FROM csv.`$ROOT/a.csv$SIG`", "/a.csv"},
		{"CREATE VIEW v AS FROM '$ROOT/a.csv$SIG'", "[]"},
		{"FROM v", "[[1] [2]]"},
		{"CACHE TABLE v", "[]"},
		{"EXPLAIN EXTENDED FROM v", "Physical Plan"},
		{"DESCRIBE EXTENDED v", "/a.csv?***'"},
		{"SHOW CREATE TABLE v", "/a.csv?***'"},
		{"CREATE TEMP VIEW w USING csv OPTIONS (path '$ROOT/a.csv$SIG', password '$SECRET')", "[]"},
		{"DESCRIBE EXTENDED w", "_c0"},
		{"CREATE TABLE t USING csv OPTIONS (password '$SECRET') TBLPROPERTIES ('a.token' = '$SECRET') AS SELECT 1 n",
			"[]"},
		{"DESCRIBE EXTENDED t", "password=*********(redacted)"},
		{"SHOW CREATE TABLE t", "'a.token' = '*********(redacted)'"},
		{"SHOW TBLPROPERTIES t", "(redacted)"},
		{"SHOW TBLPROPERTIES t ('a.token')", "(redacted)"},
	} {
		shown := fmt.Sprint(must(flint.Collect[flint.Row](t.Context(), s.SQL(fill.Replace(c.text))))(t))
		if !strings.Contains(shown, c.shows) {
			t.Errorf("%s: no %s in %s", c.text, c.shows, shown)
		}
		wantNoSecret(t, c.text, shown)
		var page strings.Builder
		if s.WriteProfile(&page) == nil {
			wantNoSecret(t, "the profile of "+c.text, &page)
		}
	}
	if !strings.Contains(log.String(), "spark.sql.my.password") || strings.Contains(log.String(), "fs.s3a") {
		t.Errorf("only the key that has no effect is to be warned of, but the log is %s", log)
	}
	wantNoSecret(t, "the log", log)
}

func TestSecretsAreNotInErrors(t *testing.T) {
	s, log, fill := openSigned(t)
	for text, class := range map[string]types.ErrorClass{
		"SET fs.s3a.secret.key $SECRET":                    "INVALID_SET_SYNTAX",
		"SETT fs.s3a.secret.key=$SECRET":                   "PARSE_SYNTAX_ERROR",
		"RESET fs.s3a.secret.key=$SECRET; x":               "PARSE_SYNTAX_ERROR",
		"SET spark.sql.ansi.enabled=$ROOT/$SIG":            "INVALID_CONF_VALUE",
		"SELECT * FORM '$ROOT/a.csv$SIG'":                  "PARSE_SYNTAX_ERROR",
		"SELECT * FROM '$ROOT/a.csv$SIG' WHERE":            "PARSE_SYNTAX_ERROR",
		"SELECT * FROM '$ROOT/a.csv$SIG":                   "PARSE_SYNTAX_ERROR",
		"SELECT * FROM $ROOT/a.csv$SIG":                    "PARSE_SYNTAX_ERROR",
		"DROP TABLE '$ROOT/a.csv$SIG'":                     "PARSE_SYNTAX_ERROR",
		"CREATE TABLE t OPTIONS (password '$SECRET' x)":    "PARSE_SYNTAX_ERROR",
		"FROM `$ROOT/a.csv$SIG`":                           "TABLE_OR_VIEW_NOT_FOUND",
		"FROM cvs.`$ROOT/a b.csv$SIG`":                     "TABLE_OR_VIEW_NOT_FOUND",
		"FROM csv.`$ROOT/a.csv$SIG`.x":                     "REQUIRES_SINGLE_PART_NAMESPACE",
		"INSERT INTO csv.`$ROOT/a.csv$SIG` VALUES (1)":     "TABLE_OR_VIEW_NOT_FOUND",
		"SELECT x FROM csv.`$ROOT/a.csv$SIG`":              "UNRESOLVED_COLUMN",
		"SELECT 1 / (n - 1) FROM '$ROOT/a.csv$SIG'":        "DIVIDE_BY_ZERO",
		"FROM parquet.`$ROOT/a.csv$SIG`":                   "FAILED_READ_FILE",
		"FROM '$ROOT/gone.csv$SIG'":                        "PATH_NOT_FOUND",
		"FROM '$ROOT/denied.csv$SIG'":                      "STORE_ACCESS_DENIED",
		"COPY (SELECT 1) TO '$ROOT/a.csv$SIG'":             "INVALID_LOCATION",
		"CREATE TABLE t USING csv LOCATION '$ROOT/a$SIG'":  "INVALID_LOCATION",
		"CREATE TABLE `$ROOT/a.csv$SIG` AS SELECT 1 AS id": "INVALID_SCHEMA_OR_RELATION_NAME",
	} {
		_, err := s.Exec(t.Context(), fill.Replace(text))
		t.Run(text, func(t *testing.T) { wantClass(t, err, class) })
		wantNoSecret(t, text, err)
		var page strings.Builder
		if s.WriteProfile(&page) == nil {
			wantNoSecret(t, "the profile of "+text, &page)
		}
	}
	wantNoSecret(t, "the log", log)
	wantError(t, s.SQL("FROM 'http://h?a=bcd' )"), "PARSE_SYNTAX_ERROR",
		"column 23)\nFROM 'http://h?*****' )\n"+strings.Repeat(" ", 22)+"^")
}

func TestSecretsAreNotInErrorsOfMySQL(t *testing.T) {
	s, _, fill := openSigned(t, mysql.Dialect())
	for _, text := range []string{
		"SELECT * FROM '$ROOT/a.csv$SIG'", "SELECT * FROM $ROOT/a.csv$SIG", "SETT fs.s3a.secret.key=$SECRET",
		"SET fs.s3a.secret.key $SECRET",
	} {
		_, err := s.Exec(t.Context(), fill.Replace(text))
		wantClass(t, err, "PARSE_SYNTAX_ERROR")
		wantNoSecret(t, text, err)
	}
}
