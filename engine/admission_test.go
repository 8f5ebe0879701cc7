package engine

import (
	"context"
	"errors"
	"slices"
	"testing"

	"github.com/flint/flint/types"
)

func TestAdmission(t *testing.T) {
	a := &admission{places: 1}
	first, second := &ticket{admitted: make(chan struct{})}, &ticket{admitted: make(chan struct{})}
	if err := a.enter(t.Context(), first); err != nil {
		t.Fatal(err)
	}
	hurried, cancel := context.WithTimeout(t.Context(), 3*patience)
	defer cancel()
	if err := a.enter(hurried, second); !errors.Is(err, context.DeadlineExceeded) {
		t.Fatalf("a second query got %v while the first ran", err)
	}
	if a.leave(first); !slices.Equal(a.running, []*ticket{second}) {
		t.Error("the place did not pass on")
	}
	a.waiting = make([]*ticket, maxWaiting)
	if err := a.enter(t.Context(), first); !errors.Is(err, types.ErrorClass("TOO_MANY_QUERIES")) {
		t.Errorf("a full queue gave %v", err)
	}
}

func TestALargeQueryInsideAnother(t *testing.T) {
	s := openSession(t, Options{MemoryLimit: queryNeed})
	const large = "SELECT max(id) FROM range(2000000)"
	var inner int64
	err := each(t.Context(), s, large, func(int64) {
		if err := each(t.Context(), s, large, func(value int64) { inner = value }); err != nil {
			t.Error(err)
		}
	})
	if err != nil || inner != 1999999 {
		t.Errorf("got %d, %v", inner, err)
	}
}
