package iceberg

import (
	"github.com/flint/flint"
	lake "github.com/flint/flint/catalog/iceberg"
	"github.com/flint/flint/engine"
)

// Tables lets statements read and write Iceberg tables. Without it, they are refused by name.
func Tables() flint.Option {
	return func(o *engine.Choices) error {
		o.Iceberg = &lake.Lake{}
		return nil
	}
}
