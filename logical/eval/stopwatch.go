package eval

import (
	"time"

	"github.com/flint/flint/logical"
)

const (
	// Timing a call that takes slowCall costs a thousandth of that.
	slowCall = 50 * time.Microsecond
	// After a call that was not slow, so many are not timed.
	untimedCalls = 31
)

// stopwatch finds the kernels that are slow, and leaves the clock alone for the others. It never reports more than
// was spent.
type stopwatch struct {
	expr logical.Expr
	// report is nil if nothing is to be timed.
	report  func(logical.Expr, time.Duration)
	untimed int
}

// isDue reports whether the next call is to be timed.
func (s *stopwatch) isDue() bool {
	s.untimed--
	return s.untimed < 0 && s.report != nil
}

func (s *stopwatch) stop(start time.Time) {
	if took := time.Since(start); took >= slowCall {
		s.report(s.expr, took)
	} else {
		s.untimed = untimedCalls
	}
}
