package physical_test

import (
	"testing"

	"github.com/flint/flint/e2e/plantest"
)

func TestPlans(t *testing.T) { plantest.Run(t, "testdata") }
