package e2e

import (
	"testing"

	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/flint/flint"
	"github.com/flint/flint/e2e/sqltest"
	fn "github.com/flint/flint/functions"
)

func TestCollatedStringsAreStringsInGo(t *testing.T) {
	type city struct {
		Name  string
		Names []string
	}
	session := sqltest.Default.Open(t)
	cities := flint.FromSlice(session, []city{{Name: "Oslo"}, {Name: "Lima"}})
	name := fn.Collate(fn.Col("name"), fn.Lit("UTF8_LCASE"))
	oslo := cities.Select(name.As("name"), fn.Array(name).As("names")).Filter(fn.Col("name").Eq("OSLO"))

	schema, err := oslo.Schema(t.Context())
	if want := "struct<name:string collate UTF8_LCASE,names:array<string collate UTF8_LCASE>>"; err != nil ||
		schema.String() != want {
		t.Errorf("the schema is %s, %v", schema, err)
	}
	rows, err := flint.Collect[city](t.Context(), oslo)
	if err != nil || len(rows) != 1 || rows[0].Name != "Oslo" || rows[0].Names[0] != "Oslo" {
		t.Errorf("the rows are %v, %v", rows, err)
	}
	reader, err := oslo.Arrow(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer reader.Release()
	if !reader.Next() {
		t.Fatalf("Arrow gives no rows: %v", reader.Err())
	}
	if names, ok := reader.RecordBatch().Column(0).(*array.String); !ok || names.Value(0) != "Oslo" {
		t.Errorf("Arrow gives %v", reader.RecordBatch())
	}
}
