package misc

import (
	"math"

	"github.com/flint/flint/builtin/declare"
	"github.com/flint/flint/internal/kernel"
	"github.com/flint/flint/types"
)

func init() {
	declare.Register(declare.Function{
		Sig: "poisson_quantile(p DOUBLE, mean DOUBLE) INT", Traits: declare.Hidden,
		Doc:      "Returns the least count up to which a Poisson distribution has more than the probability p.",
		Examples: "poisson_quantile(0.36, 1) => 0\npoisson_quantile(0.37, 1) => 1\npoisson_quantile(0.5, 1000) => 1000",
		Kernel:   kernel.Strict2(poissonQuantile),
	})
}

// mostPoissonMean bounds the steps of one call.
const mostPoissonMean = 1e6

func poissonQuantile(p, mean float64) (int32, error) {
	if math.IsNaN(mean) || mean < 0 || mean > mostPoissonMean {
		return 0, types.ErrorClass("INVALID_PARAMETER_VALUE").Errorf("the mean must be from 0 to a million, not %v", mean)
	}
	logChance := -mean // the chance itself would be 0 for a large mean
	for count := int32(0); ; count++ {
		chance := math.Exp(logChance)
		p -= chance
		if p < 0 || chance == 0 && float64(count) > mean {
			return count, nil
		}
		logChance += math.Log(mean / float64(count+1))
	}
}
