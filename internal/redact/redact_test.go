package redact_test

import (
	"strings"
	"testing"

	"github.com/flint/flint/internal/conf"
	"github.com/flint/flint/internal/redact"
	"github.com/flint/flint/storage"
)

func TestIsSecret(t *testing.T) {
	keys := map[string]bool{
		"fs.s3a.access.key": true, "spark.hadoop.fs.s3a.bucket.b.secret.key": true, "fs.s3a.session.token": true,
		"fs.azure.account.key.a.dfs.core.windows.net": true, "fs.azure.sas.c.a.blob.core.windows.net": true,
		"fs.s3a.server-side-encryption.key": true, "fs.gs.auth.service.account.private.key": true, "PassWord": true,

		"fs.s3a.endpoint": false, "fs.s3a.aws.credentials.provider": false, "fs.s3a.bucket.tokens.endpoint": false,
		"fs.s3a.bucket.tokens.path.style.access":                  false,
		"fs.azure.account.auth.type.secrets.dfs.core.windows.net": false,
		"kansas": false, "primary.key": false,
	}
	for _, declared := range conf.Declarations() {
		keys[declared.Name] = false // executors need them all
	}
	for key, want := range keys {
		if got := redact.IsSecret(key); got != want {
			t.Errorf("%s: got %t", key, got)
		}
	}
}

var statements = map[string]string{
	"SET fs.s3a.secret.key=a/b+c; SELECT 1":        "SET fs.s3a.secret.key=***; SELECT 1",
	"set `my.token` = `a;b`\n;":                    "set `my.token` = ***;",
	"SET password abc":                             "SET password ***",
	"SETT fs.s3a.secret.key:abc":                   "SETT fs.s3a.secret.key***",
	"--SET fs.s3a.access.key='abc":                 "--SET fs.s3a.access.key=***",
	"SET fs.azure.sas.c.a=https://h?sig=a&b":       "SET fs.azure.sas.c.a=***",
	"SET fs.s3a.endpoint=http://u:p@h":             "SET fs.s3a.endpoint=http://***@h",
	"FROM 'HTTPS://u:p@w@h/a b?sig=\\'x y' t":      "FROM 'HTTPS://***@h/a b?***' t",
	"FROM 'https://h/a'\n'?sig=x', \"http://h#x\"": "FROM 'https://h/a'\n'?***', \"http://h#***\"",
	"FROM csv.`https://h/a@b?sig=x` -- http://h?x": "FROM csv.`https://h/a@b?***` -- http://h?***",
	"FROM 'https://h/a?sig=x":                      "FROM 'https://h/a?***",

	"OPTIONS (password 'a''b', 'fs.token' = \"c\", d 'e')": "OPTIONS (password ***, 'fs.token' = ***, d 'e')",

	"OPTIONS (url 'jdbc:postgresql://h/d?user=u&password=a b', dbtable 't')": "OPTIONS (url 'jdbc:postgresql://h/d?***', dbtable 't')",

	"OPTIONS (password r'a', b 'c')":         "OPTIONS (password ***, b 'c')",
	"url 'postgres://u:a/b?c@h/d'":           "url 'postgres://***'",
	"url 'JDBC:sqlserver://h;password=a'":    "url 'JDBC:sqlserver://h;***'",
	"url \"jdbc:oracle:thin:u/p@h\"":         "url \"jdbc:***@h\"",
	"url 'jdbc:postgresql://h/d' '?pw=a', b": "url 'jdbc:postgresql://h/d' '?***', b",
	"url 'jdbc:postgresql://h:5432/d', b":    "",

	"SET fs.s3a.secret.key;":                           "",
	"SET spark.sql.ansi.enabled=false":                 "",
	"OPTIONS (a 'b'); FROM t WHERE t.token = 'the'":    "",
	"FROM 's3://b/a?.csv', 'abfss://c@a.dfs.net/x?y'":  "",
	"FROM 'https://h/a.csv' WHERE a = ? AND b = 'x@y'": "",
}

func TestSQL(t *testing.T) {
	for text, want := range statements {
		if want == "" {
			want = text
		}
		if got := redact.SQL(text); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestURLsHideWhatStorageDoes(t *testing.T) {
	marks := strings.NewReplacer("***@", "", "?***", "", "#***", "")
	for _, url := range []string{
		"http://h", "https://u@h:1/a?b#c", "https://u:p@h?a@b/c", "http://h/a@b#c?d", "s3://b/?",
	} {
		if got, want := marks.Replace(redact.URLs(url)), storage.Shown(url); got != want {
			t.Errorf("%s: got %s, want %s", url, got, want)
		}
	}
}

func FuzzSQL(f *testing.F) {
	for text := range statements {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		masked := redact.Mask(text)
		if len(masked) != len(text) || (masked == text) != (redact.SQL(text) == text) {
			t.Errorf("Mask gives %q, and SQL %q", masked, redact.SQL(text))
		}
	})
}
