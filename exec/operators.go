package exec

// Each family registers its operators when it is linked.
import (
	_ "github.com/flint/flint/exec/aggregate"
	_ "github.com/flint/flint/exec/basic"
	_ "github.com/flint/flint/exec/exchange"
	_ "github.com/flint/flint/exec/join"
	_ "github.com/flint/flint/exec/scan"
	_ "github.com/flint/flint/exec/sort"
	_ "github.com/flint/flint/exec/window"
)
