package store_test

import (
	"testing"

	"github.com/flint/flint/storage/store"
	"github.com/flint/flint/storage/store/storetest"
)

func TestMemory(t *testing.T) { storetest.Run(t, &store.Memory{}, "memory://bucket/folder") }
