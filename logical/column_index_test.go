package logical_test

import (
	"testing"

	"github.com/flint/flint/logical"
)

func TestColumnIndexFindsPositionsBeforeAndAfterItBuildsItsMap(t *testing.T) {
	const width = 100
	columns := make([]logical.Column, width)
	for i := range columns {
		columns[i].ID = logical.ColumnID(2 * (width - i))
	}
	index := logical.NewColumnIndex(columns)
	for i, c := range columns {
		if got := index.Find(c.ID); got != i {
			t.Errorf("column %d is at %d, not %d", c.ID, i, got)
		}
		if got := index.Find(c.ID + 1); got != -1 {
			t.Errorf("column %d is missing, and was found at %d", c.ID+1, got)
		}
	}
}
