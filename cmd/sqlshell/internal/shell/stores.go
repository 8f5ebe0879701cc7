package shell

import (
	"github.com/flint/flint/storage/s3"
	"github.com/flint/flint/storage/store"
)

// stores returns all that there are. None does anything until a path leads to it.
func stores() []store.Store {
	return []store.Store{s3.New()}
}
