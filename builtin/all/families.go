package all

import (
	_ "github.com/flint/flint/builtin/aggregate"
	_ "github.com/flint/flint/builtin/arithmetic"
	_ "github.com/flint/flint/builtin/coding"
	_ "github.com/flint/flint/builtin/collated"
	_ "github.com/flint/flint/builtin/collection"
	_ "github.com/flint/flint/builtin/datetime"
	_ "github.com/flint/flint/builtin/digest"
	_ "github.com/flint/flint/builtin/document"
	_ "github.com/flint/flint/builtin/layout"
	_ "github.com/flint/flint/builtin/misc"
	_ "github.com/flint/flint/builtin/numeric"
	_ "github.com/flint/flint/builtin/pattern"
	_ "github.com/flint/flint/builtin/sketch"
	_ "github.com/flint/flint/builtin/special"
	_ "github.com/flint/flint/builtin/statistics"
	_ "github.com/flint/flint/builtin/text"
	_ "github.com/flint/flint/builtin/transform"
)

// Each family registers its functions when it is imported.
