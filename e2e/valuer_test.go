package e2e

import (
	"database/sql/driver"
	"errors"
	"fmt"
	"reflect"
	"testing"

	"github.com/flint/flint"
)

// money has nothing that can be seen but its methods.
type money struct{ cents int64 }

func (m money) Value() (driver.Value, error) {
	if m.cents < 0 {
		return nil, errMine
	}
	return m.cents, nil
}

func (m *money) Scan(value any) error {
	cents, ok := value.(int64)
	if !ok && value != nil {
		return errMine
	}
	m.cents = cents
	return nil
}

// count is NULL when it is zero, so that its zero tells no type.
type count struct{ n int64 }

func (c count) Value() (driver.Value, error) {
	if c.n == 0 {
		return nil, nil
	}
	return c.n, nil
}

// color comes back whole as an integer, without its methods.
type color int32

func (c color) Value() (driver.Value, error) { return fmt.Sprint("color ", int32(c)), nil }

func (c *color) Scan(value any) error {
	_, err := fmt.Sscanf(fmt.Sprint(value), "color %d", (*int32)(c))
	return err
}

func TestValuersAndScanners(t *testing.T) {
	type order struct {
		money
		Tip   *money
		Parts []money
		Color color
	}
	s, ctx := open(t), t.Context()
	orders := []order{{money{1}, &money{2}, []money{{3}}, 4}, {}}
	df := flint.FromSlice(s, orders)
	wantRows(t, df, "[[1 2 [3] 4] [0 <nil> <nil> 0]]")
	if got := must(flint.Collect[order](ctx, df))(t); !reflect.DeepEqual(got, orders) {
		t.Errorf("got %v", got)
	}
	wantRows(t, s.SQL("SELECT ?, ?, ?, 6 IN (?), ?", money{5}, (*money)(nil), count{7}, []count{{6}, {}}, color(1)), "[[5 <nil> 7 true 1]]")
	if got := must(flint.Collect[money](ctx, s.SQL("VALUES (8), (NULL)")))(t); !reflect.DeepEqual(got, []money{{8}, {}}) {
		t.Errorf("got %v", got)
	}
	if got := must(flint.Collect[color](ctx, s.SQL("SELECT 'color 9'")))(t); got[0] != 9 {
		t.Errorf("got %v", got)
	}

	type tagged struct {
		N count `flint:",bigint"`
	}
	wantRows(t, flint.FromSlice(s, []tagged{{count{1}}, {}}), "[[1] [<nil>]]")
	wantError(t, flint.FromSlice(s, []count{{1}}), "CANNOT_UP_CAST_DATATYPE", "tag")
	_, valueErr := s.Exec(ctx, "SELECT ?", money{-1})
	_, scanErr := flint.Collect[money](ctx, s.SQL("SELECT 'x'"))
	if !errors.Is(valueErr, errMine) || !errors.Is(scanErr, errMine) {
		t.Errorf("got %v and %v", valueErr, scanErr)
	}
}

func TestStructArgumentsAreNotSwapped(t *testing.T) {
	type item struct{ Price, Quantity int64 }
	s := open(t)
	must(0, s.Register("price", flint.Func1(func(i item) (int64, error) { return i.Price, nil })))(t)
	must(0, s.Register("first_price", flint.Func1(func(i []item) (int64, error) { return i[0].Price, nil })))(t)
	const from = " FROM VALUES (10, 2, 3D) t(price, qty, quantity)"
	wantRows(t, s.SQL("SELECT price(struct(price + 1, quantity)), price(struct(price, qty))"+from), "[[11 10]]")
	wantRows(t, s.SQL("SELECT price(struct(quantity, price)), first_price(array(struct(qty, quantity, price)))"+from), "[[10 10]]")
	wantError(t, s.SQL("SELECT price(struct(qty, price))"+from), "DATATYPE_MISMATCH", "price is not where")
	wantError(t, s.SQL("SELECT first_price(array(struct(qty, price)))"+from), "DATATYPE_MISMATCH")
}
