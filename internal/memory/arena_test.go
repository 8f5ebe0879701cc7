package memory_test

import (
	"errors"
	"strings"
	"sync"
	"testing"

	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/types"
)

const mib = 1 << 20

func allocate(arena *memory.Arena, bytes int) (err error) {
	defer memory.Catch(&err)
	arena.Bytes(bytes)
	return nil
}

func TestTheLimitHoldsWhoeverAsks(t *testing.T) {
	budget := memory.NewBudget(32 * mib)
	defer budget.Close()
	var tasks sync.WaitGroup
	for task := range 8 {
		tasks.Go(func() {
			arena := budget.NewArena("a task")
			defer arena.Release()
			for size := 100 + task; allocate(arena, size) == nil; size += size / 2 {
				arena.Fits(int64(size))
			}
		})
	}
	tasks.Wait()
	if budget.Peak() > budget.Limit() || budget.Peak() < budget.Limit()/2 || budget.Used() != 0 {
		t.Errorf("the peak was %d, and %d are still used", budget.Peak(), budget.Used())
	}
}

func TestAReservationCannotBeTakenByOthers(t *testing.T) {
	budget := memory.NewBudget(64 * mib)
	defer budget.Close()
	sort, other := budget.NewArena("a sort"), budget.NewArena("a scan")
	defer sort.Release()
	defer other.Release()
	if sort.Fits(60 * mib) {
		t.Error("what can spill has taken the headroom")
	}
	if !sort.Fits(40*mib) || allocate(other, 32*mib) == nil || allocate(sort, 32*mib) != nil {
		t.Error("the reservation was not kept for its owner")
	}
	sort.Settle()
	if err := allocate(other, 32*mib); err != nil {
		t.Error(err)
	}
}

func TestARefusalNamesWhoHoldsTheMost(t *testing.T) {
	budget := memory.NewBudget(32 * mib)
	defer budget.Close()
	for range 2 {
		join := budget.NewArena("a join").Advising("join less")
		defer join.Release()
		join.Bytes(16 * mib)
	}
	err := allocate(budget.NewArena("a bystander"), mib)
	if !errors.Is(err, types.OutOfMemory) || !strings.Contains(err.Error(), "a join holds 32.0 MiB") || !strings.Contains(err.Error(), "join less") {
		t.Errorf("got %v", err)
	}
}
