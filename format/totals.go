package format

import (
	"github.com/flint/flint/internal/lazy"
)

var totalsLabel = lazy.Regexp(`(?i)^((grand |sub-?)?totals?|sum|summe|gesamt):?$`)

// IsTotalsLabel reports whether a text is what people put at the start of a row of totals.
func IsTotalsLabel(text string) bool { return totalsLabel().MatchString(text) }
