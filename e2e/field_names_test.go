package e2e

import (
	"fmt"
	"testing"

	"github.com/flint/flint"
	fn "github.com/flint/flint/functions"
)

func wantValues[T any](t *testing.T, df *flint.DataFrame, want string) {
	t.Helper()
	if got := fmt.Sprint(must(flint.Collect[T](t.Context(), df))(t)); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func failureOf[T any](t *testing.T, df *flint.DataFrame) error {
	_, err := flint.Collect[T](t.Context(), df)
	return err
}

func TestFieldsTakeSimilarNames(t *testing.T) {
	s := open(t)
	type order struct {
		CustomerID int
		Total      int                   `db:"amount"`
		Place      struct{ ZipCode int } `json:"address,omitempty"`
	}
	wantValues[order](t, s.SQL("SELECT 2 AS AMOUNT, 1 AS customer_id, named_struct('zip_code', 3) AS address"), "[{1 2 {3}}]")

	type customer struct {
		CustomerID int `json:"key" db:"-"`
	}
	wantValues[customer](t, s.SQL("SELECT 1 AS customer_id, 2 AS key, 3 AS customerid"), "[{3}]")
	wantClass(t, failureOf[customer](t, s.SQL("SELECT 1 AS customer_id, 2 AS key")), "AMBIGUOUS_REFERENCE", "CustomerID", "customer_id, key")
	wantClass(t, failureOf[customer](t, s.SQL("SELECT 1 AS `-`")), "UNRESOLVED_COLUMN")

	type crossed struct {
		Name  int `json:"title"`
		Title int `json:"heading"`
	}
	wantClass(t, failureOf[crossed](t, s.SQL("SELECT 1 AS title, 2 AS heading")), "AMBIGUOUS_REFERENCE", "Title and Name")

	type tagged struct {
		CustomerID int `flint:"buyer" json:"key"`
	}
	wantClass(t, failureOf[tagged](t, s.SQL("SELECT 1 AS customer_id, 2 AS key")), "UNRESOLVED_COLUMN", "buyer")
	if schema := must(flint.FromSlice(s, []customer{}).Schema(t.Context()))(t); schema[0].Name != "CustomerID" {
		t.Errorf("a slice has the columns %s", schema)
	}
}

// scanned tells whether it was filled by its method.
type scanned struct{ UserID string }

func (s *scanned) Scan(value any) error {
	s.UserID = fmt.Sprint("scanned ", value)
	return nil
}

func TestSimilarNamesDisplaceNothing(t *testing.T) {
	s := open(t)
	wantValues[scanned](t, s.SQL("SELECT 'a' AS user_id"), "[{scanned a}]")

	type name struct{ FirstName, LastName string }
	first := flint.Func1(func(n name) (string, error) { return n.FirstName, nil })
	wantRows(t, s.Range(0, 1).Select(first.Call(fn.Expr("named_struct('last_name', 'a', 'first_name', 'b')"))), "[[a]]")
	wantRows(t, s.Range(0, 1).Select(first.Call(fn.Expr("named_struct('id', 1, 'last_name', 'a', 'first_name', 'b')"))), "[[b]]")
}
