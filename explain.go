package flint

import (
	"context"
	"io"

	"github.com/flint/flint/engine/render"
	"github.com/flint/flint/logical/unresolved"
)

// ExplainMode is what Explain shows.
type ExplainMode uint8

const (
	// ExplainSimple is the physical plan.
	ExplainSimple = ExplainMode(unresolved.ExplainSimple)
	// ExplainExtended adds the logical plans, and the rules that fired.
	ExplainExtended = ExplainMode(unresolved.ExplainExtended)
	// ExplainAnalyze runs the query, and shows the final plan with its rows, times and adaptive decisions.
	ExplainAnalyze = ExplainMode(unresolved.ExplainAnalyze)
	// ExplainFormatted is an outline of the physical plan, and then the details of each operator.
	ExplainFormatted = ExplainMode(unresolved.ExplainFormatted)
	// ExplainCost is the optimized and the physical plan, with their estimates.
	ExplainCost = ExplainMode(unresolved.ExplainCost)
	// ExplainRules shows what each rule of the optimizer changed.
	ExplainRules = ExplainMode(unresolved.ExplainRules)
	// ExplainJSON gives one object for tools. It stands alone, or with another mode, as in ExplainAnalyze|ExplainJSON.
	ExplainJSON ExplainMode = 1 << 7
)

// Explain returns the plan as text.
func (df *DataFrame) Explain(ctx context.Context, mode ExplainMode) (string, error) {
	shown := mode &^ ExplainJSON
	if shown > ExplainRules {
		return "", errArgument.Errorf("%d is not a mode of Explain", mode)
	}
	explain := &unresolved.Explain{Mode: unresolved.ExplainMode(shown), JSON: mode&ExplainJSON != 0, Statement: df.statement}
	return only[string](ctx, df.command(explain))
}

// PrintSchema writes the columns as a tree, as Spark does. Flint's columns may all be NULL, so it says that of each.
func (df *DataFrame) PrintSchema(ctx context.Context, w io.Writer) error {
	schema, err := df.Schema(ctx)
	if err != nil {
		return err
	}
	_, err = io.WriteString(w, render.SchemaTree(schema, 0, func([]int) bool { return true }))
	return err
}
