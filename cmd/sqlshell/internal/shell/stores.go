package shell

import (
	"github.com/flint/flint/cluster"
	"github.com/flint/flint/storage/azure"
	"github.com/flint/flint/storage/gcs"
	"github.com/flint/flint/storage/s3"
	"github.com/flint/flint/storage/store"
	"github.com/flint/flint/storage/web"
)

// stores returns all that there are. None does anything until a path leads to it.
func stores() []store.Store {
	return []store.Store{s3.New(), azure.New(), gcs.New(), web.New()}
}

func executorStores() (options []cluster.Option) {
	for _, s := range stores() {
		options = append(options, cluster.Store(s))
	}
	return options
}
