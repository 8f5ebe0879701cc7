package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"sort"
	"strings"

	"github.com/flint/flint/engine/answer"
	"github.com/flint/flint/engine/explain"
	"github.com/flint/flint/internal/conf"
	"github.com/flint/flint/internal/metrics"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/logical/analyzer"
	"github.com/flint/flint/optimizer"
	"github.com/flint/flint/types"
)

const errAnswersDiffer types.ErrorClass = "OPTIMIZER_CHANGED_ANSWER"

// An answer is compared in memory, so it has limits.
const maxVerifiedRows, maxVerifiedBytes = 1_000_000, 64 << 20

var errAnswerTooLarge = errors.New("its answer has more than a million rows or 64 MiB")

const unverified = "the query was not verified, as "

func (st *statement) verifies() bool { return conf.VerifyAnswers.Get(st.analysis.Env.Settings) }

// streamVerified runs a query, and passes its rows on once they are verified.
func (st *statement) streamVerified(ctx context.Context, analyzed logical.Plan) error {
	got, isWhole, err := st.verify(ctx, analyzed, st)
	if err != nil {
		return err
	} else if !isWhole {
		return st.stream(ctx, analyzed, st.yield)
	}
	for _, batch := range got {
		if !st.yield(batch) {
			break
		}
	}
	return nil
}

// verifyAhead verifies, if the settings ask for it, a plan that a command is about to run. It comes first, so that wrong
// rows reach no file.
func (st *statement) verifyAhead(ctx context.Context, analyzed logical.Plan) error {
	if !st.verifies() {
		return nil
	}
	_, _, err := st.verify(offTheRecord(ctx), analyzed, st.aside(st.analysis))
	return err
}

// verify has a statement run a query, and compares the answer with that of a run without optional rules and adaptive
// execution. Unless it returns the whole answer, the query is still to be run.
func (st *statement) verify(
	ctx context.Context, analyzed logical.Plan, runner *statement,
) (got answer.Answer, isWhole bool, err error) {
	if !logical.IsDeterministicPlan(analyzed) {
		st.warn(unverified + "it is not deterministic")
		return nil, false, nil
	}
	got, err = runner.collect(ctx, analyzed)
	if errors.Is(err, errAnswerTooLarge) {
		st.warn(unverified + err.Error())
		return nil, false, nil
	} else if err != nil {
		return nil, false, err
	}
	expected, _, err := st.trial(ctx, analyzed, 0)
	if ctx.Err() != nil {
		return nil, false, context.Cause(ctx)
	} else if err != nil {
		st.warn(unverified + "it fails without the optional rules: " + err.Error())
		return got, true, nil
	}
	return got, true, st.compare(ctx, analyzed, got, expected)
}

// aside returns a statement whose runs leave nothing in this one's profile or warnings, if they are offTheRecord.
func (st *statement) aside(analysis *analyzer.Query) *statement {
	return &statement{Session: st.Session, analysis: analysis, progress: &metrics.Progress{}}
}

func offTheRecord(ctx context.Context) context.Context {
	return metrics.WithTimeline(ctx, metrics.NewTimeline())
}

// compare returns an error if the answers differ, but only warns if both may be right.
func (st *statement) compare(ctx context.Context, analyzed logical.Plan, got, expected answer.Answer) error {
	difference := answer.Difference(analyzed, got, expected)
	if difference == "" {
		return nil
	}
	culprit, diff := st.findCulprit(ctx, analyzed, expected)
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	finding := fmt.Sprintf("%s changes the answer, which has %s", culprit, difference)
	if name := answer.OrderDependence(analyzed); name != "" {
		st.warn(fmt.Sprintf("%s; both may be right, as %s can depend on the order of rows", finding, name))
		return nil
	}
	return errAnswersDiffer.Errorf("%s", strings.Join(append([]string{finding}, diff...), "\n"))
}

// change is what one rule did to a plan.
type change struct {
	rule          string
	before, after logical.Plan
}

// findCulprit bisects the optimizer's changes, for one before which the answer is right and after which it is not.
func (st *statement) findCulprit(
	ctx context.Context, analyzed logical.Plan, expected answer.Answer,
) (culprit string, diff []string) {
	isWrong := func(got answer.Answer, err error) bool {
		return err != nil || answer.Difference(analyzed, got, expected) != ""
	}
	if again, _, err := st.trial(ctx, analyzed, 0); isWrong(again, err) {
		return "running the same plan again", nil
	}
	got, changes, err := st.trial(ctx, analyzed, math.MaxInt)
	if !isWrong(got, err) || len(changes) == 0 {
		return "adaptive execution", nil
	}
	first := changes[sort.Search(len(changes)-1, func(i int) bool {
		got, _, err := st.trial(ctx, analyzed, i+1)
		return isWrong(got, err)
	})]
	return "the rule " + first.rule, explain.Diff(first.before, first.after)
}

// trial runs a query without adaptive execution, and without optional rules once the plan has had mostChanges.
func (st *statement) trial(
	ctx context.Context, analyzed logical.Plan, mostChanges int,
) (rows answer.Answer, changes []change, err error) {
	analysis, env := *st.analysis, *st.analysis.Env
	analysis.Env = &env
	if env.Settings, err = env.Settings.With(conf.Adaptive.Name, "false"); err != nil {
		return nil, nil, err
	}
	own := st.aside(&analysis)
	own.watchRules = func(q *optimizer.Query) {
		if mostChanges == 0 {
			q.ExcludeOptionalRules()
		}
		q.Trace = func(rule string, before, after logical.Plan) {
			changes = append(changes, change{rule, before, after})
			if len(changes) == mostChanges {
				q.ExcludeOptionalRules()
			}
		}
	}
	rows, err = own.collect(offTheRecord(ctx), analyzed)
	return rows, changes, err
}

func (st *statement) collect(ctx context.Context, analyzed logical.Plan) (batches answer.Answer, err error) {
	var rows, bytes int64
	var tooLarge error
	err = st.stream(ctx, analyzed, func(batch *vector.Batch) bool {
		batches = append(batches, batch)
		rows += batch.Rows()
		bytes += batch.Size()
		if rows > maxVerifiedRows || bytes > maxVerifiedBytes {
			tooLarge = errAnswerTooLarge
		}
		return tooLarge == nil
	})
	return batches, cmp.Or(err, tooLarge)
}
