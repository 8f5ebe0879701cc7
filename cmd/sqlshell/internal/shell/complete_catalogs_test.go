package shell

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/flint/flint"
	"github.com/flint/flint/iceberg"
)

func TestNamesOfCatalogsAreCompleted(t *testing.T) {
	answers := map[string]string{
		"/v1/config?":                           `{}`,
		"/v1/namespaces?pageToken=":             `{"namespaces": [["shop"], ["a b"]]}`,
		"/v1/namespaces?pageToken=&parent=shop": `{"namespaces": [["shop", "old"]]}`,
		"/v1/namespaces/shop/tables?pageToken=": `{"identifiers": [{"name": "orders"}, {"name": "items"}]}`,
		"/v1/namespaces/shop/tables/orders?": `{"metadata": {"format-version": 1, "location": "/orders",
			"schema": {"type": "struct", "fields": [{"id": 1, "name": "zone", "required": false, "type": "int"}]}}}`,
	}
	catalog := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		answer, ok := answers[r.URL.Path+"?"+r.URL.RawQuery]
		if !ok {
			w.WriteHeader(http.StatusNotFound)
		}
		_, _ = io.WriteString(w, answer)
	}))
	defer catalog.Close()
	session, err := flint.Open(iceberg.Tables(), flint.Warehouse(t.TempDir()),
		flint.Conf("spark.sql.catalog.lake.type", "rest"), flint.Conf("spark.sql.catalog.lake.uri", catalog.URL))
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = session.Close() }()
	s := &shell{session: session}
	for before, want := range map[string]string{
		"SELECT * FROM lak": "lake", "USE lake.": "`a b` shop", "SHOW TABLES IN lake.s": "shop", "INSERT INTO lake.shop.o": "old orders",
		"SELECT * FROM lake.shop.orders WHERE zon": "zone",
	} {
		var got []string
		for _, choice := range s.complete(t.Context(), before, "").choices {
			if choice.Tag != "keywords" {
				got = append(got, choice.Value)
			}
		}
		if strings.Join(got, " ") != want {
			t.Errorf("after %q: got %q, want %q", before, got, want)
		}
	}
}
