package remote

import (
	"context"
	"fmt"
	"strings"

	"github.com/flint/flint/engine"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/internal/wire"
	"github.com/flint/flint/logical/unresolved"
	"github.com/flint/flint/types"
)

// explainModes has each mode as SQL and as the protocol name it.
var explainModes = map[unresolved.ExplainMode]struct {
	prefix string
	number int32
}{
	unresolved.ExplainSimple:    {"EXPLAIN ", 1},
	unresolved.ExplainExtended:  {"EXPLAIN EXTENDED ", 2},
	unresolved.ExplainCost:      {"EXPLAIN COST ", 4},
	unresolved.ExplainFormatted: {"EXPLAIN FORMATTED ", 5},
	unresolved.ExplainAnalyze:   {}, // the query is run instead
}

// explain serves DataFrame.Explain. An EXPLAIN in SQL is text like any other.
func (e *execution) explain(ctx context.Context, n *unresolved.Explain) error {
	mode, isKnown := explainModes[n.Mode]
	if !isKnown || n.JSON {
		return engine.CannotTravel("ExplainRules or ExplainJSON", "those modes are Flint's own")
	}
	statement := n.Statement
	command, isCommand := statement.(*unresolved.Verbatim)
	if isCommand = isCommand && n.Mode != unresolved.ExplainAnalyze; isCommand {
		// Asked for the plan of a command, Spark would run it.
		statement = &unresolved.Verbatim{Text: mode.prefix + command.Text, Parameters: command.Parameters}
	}
	plan, err := e.prepare(ctx, statement, true)
	switch {
	case err != nil:
		return err
	case isCommand:
		return e.run(ctx, plan)
	case n.Mode == unresolved.ExplainAnalyze:
		measured := &execution{session: e.session, report: e.report}
		if err := measured.run(ctx, plan); err != nil {
			return err
		}
		return e.givePlan(ctx, finalPlan(measured.operators))
	}
	response, err := e.analyze(ctx, &wire.AnalyzeRequest{Explain: &wire.AnalyzeRequest_Subject{Plan: plan, Mode: mode.number}})
	if err != nil {
		return err
	}
	return e.givePlan(ctx, response.GetExplain().GetText())
}

func (e *execution) givePlan(ctx context.Context, text string) error {
	if err := e.begin(ctx, types.Schema{{Name: "plan", Type: types.String}}); err != nil {
		return err
	}
	cell := vector.New(types.String)
	cell.AppendString(text)
	e.request.Yield(&vector.Batch{Len: 1, Columns: []*vector.Vector{cell}})
	return nil
}

// finalPlan draws the operators that ran, which Spark lists each before its inputs.
func finalPlan(operators []*wire.Operator) string {
	var text strings.Builder
	text.WriteString("== Final Plan ==\n")
	depths := map[int64]int{}
	for _, operator := range operators {
		depth := depths[operator.Parent]
		depths[operator.Id] = depth + 1
		text.WriteString(strings.Repeat("  ", depth) + operator.Name)
		if rows := operator.Metrics["numOutputRows"]; rows != nil {
			fmt.Fprintf(&text, " (rows: %d)", rows.Value)
		}
		text.WriteByte('\n')
	}
	return text.String()
}
