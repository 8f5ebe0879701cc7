package main

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/flint/flint"
)

func TestRoutes(t *testing.T) {
	s, err := flint.Open()
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = s.Close() }()
	const sales = "CREATE TEMP VIEW sales AS SELECT id, id % 2 AS shop_id, id * 1.5 AS amount FROM range(8)"
	if _, err := s.Exec(t.Context(), sales); err != nil {
		t.Fatal(err)
	}
	for query, want := range map[string]string{
		"1":          `[{"id":7,"amount":"10.5"},{"id":5,"amount":"7.5"},{"id":3,"amount":"4.5"}]`,
		"9":          `[]`,
		"1+OR+1%3D1": "shop must be a number",
	} {
		reply := httptest.NewRecorder()
		routes(s).ServeHTTP(reply, httptest.NewRequest(http.MethodGet, "/top?shop="+query, nil))
		if got := strings.TrimSpace(reply.Body.String()); got != want {
			t.Errorf("shop=%s gives %s", query, got)
		}
	}
}
