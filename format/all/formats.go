package all

import (
	_ "github.com/flint/flint/format/arrow"   // registers itself
	_ "github.com/flint/flint/format/csv"     // registers itself
	_ "github.com/flint/flint/format/json"    // registers itself
	_ "github.com/flint/flint/format/lines"   // registers itself
	_ "github.com/flint/flint/format/parquet" // registers itself
)
