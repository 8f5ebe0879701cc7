package all

// Each family registers its functions when it is imported.
import (
	_ "github.com/flint/flint/internal/builtin/aggregate"
	_ "github.com/flint/flint/internal/builtin/arithmetic"
	_ "github.com/flint/flint/internal/builtin/coding"
	_ "github.com/flint/flint/internal/builtin/collection"
	_ "github.com/flint/flint/internal/builtin/datetime"
	_ "github.com/flint/flint/internal/builtin/digest"
	_ "github.com/flint/flint/internal/builtin/document"
	_ "github.com/flint/flint/internal/builtin/layout"
	_ "github.com/flint/flint/internal/builtin/misc"
	_ "github.com/flint/flint/internal/builtin/numeric"
	_ "github.com/flint/flint/internal/builtin/pattern"
	_ "github.com/flint/flint/internal/builtin/special"
	_ "github.com/flint/flint/internal/builtin/statistics"
	_ "github.com/flint/flint/internal/builtin/text"
)
