package flint

import (
	"cmp"
	"context"
	"slices"

	"github.com/flint/flint/engine"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/logical/unresolved"
	"github.com/flint/flint/types"
)

// MergeWriter builds a MERGE, clause by clause. A row takes the first clause whose conditions all hold, and is left
// alone if there is none. Each method but Merge returns a changed copy.
type MergeWriter struct {
	target Modifier
	merge  unresolved.Modify
	err    error
}

// MergeInto starts a MERGE of the rows of df, the source, into a Delta table, which is named as for Session.Table. A
// row of each match if on is true of them. The table's columns are qualified by its name, and those of the source by
// DataFrame.Alias or DataFrame.Col.
func (df *DataFrame) MergeInto(table string, on Column) MergeWriter {
	target := df.session.Modify(table)
	target.observations = df.observations
	return MergeWriter{target: target, merge: unresolved.Modify{Source: df.plan(), On: on.unnamed()}}
}

// TargetAlias qualifies the table's columns by a name, in place of the table's own.
func (w MergeWriter) TargetAlias(name string) MergeWriter {
	w.target = w.target.Alias(name)
	return w
}

// WithSchemaEvolution adds to the table the columns that the clauses set and it lacks.
func (w MergeWriter) WithSchemaEvolution() MergeWriter {
	w.merge.EvolvesSchema = true
	return w
}

// WhenMatched starts a clause for the rows of the table that match a row of the source.
func (w MergeWriter) WhenMatched(conditions ...Column) WhenMatched {
	return WhenMatched{w.when(unresolved.Matched, conditions)}
}

// WhenNotMatched starts a clause for the rows of the source that match none of the table.
func (w MergeWriter) WhenNotMatched(conditions ...Column) WhenNotMatched {
	return WhenNotMatched{w.when(unresolved.NotMatched, conditions)}
}

// WhenNotMatchedBySource starts a clause for the rows of the table that match none of the source.
func (w MergeWriter) WhenNotMatchedBySource(conditions ...Column) WhenNotMatchedBySource {
	return WhenNotMatchedBySource{w.when(unresolved.NotMatchedBySource, conditions)}
}

// Merge runs the statement, as one commit. If another writer has meanwhile changed what it read, it changes nothing,
// and fails with a class such as DELTA_CONCURRENT_APPEND. Calling it again then starts from the table as it is now.
func (w MergeWriter) Merge(ctx context.Context) (Changes, error) {
	if w.err != nil {
		return Changes{}, w.err
	}
	if len(w.merge.Clauses) == 0 {
		return Changes{}, types.ErrorClass("NO_MERGE_ACTION_SPECIFIED").Errorf("a merge needs at least one When clause")
	}
	var changes Changes
	readCounts := func(batch *vector.Batch) bool {
		counts := []*int64{&changes.Affected, &changes.Updated, &changes.Deleted, &changes.Inserted}
		if len(batch.Columns) == len(counts) {
			for i, count := range counts {
				*count = batch.Columns[i].Integer(0)
			}
		}
		return true
	}
	if _, err := w.target.run(ctx, w.merge, engine.Request{Yield: readCounts}); err != nil {
		return Changes{}, err
	}
	return changes, nil
}

// openClause is a clause that waits for its action.
type openClause struct {
	writer MergeWriter
	clause unresolved.Clause
}

func (w MergeWriter) when(match unresolved.Match, conditions []Column) openClause {
	clause := unresolved.Clause{Match: match}
	if len(conditions) > 0 {
		all := conditions[0]
		for _, condition := range conditions[1:] {
			all = all.And(condition)
		}
		clause.Condition = all.unnamed()
	}
	return openClause{writer: w, clause: clause}
}

func (c openClause) end(action unresolved.Action) MergeWriter {
	c.clause.Action = action
	c.writer.merge.Clauses = append(slices.Clip(c.writer.merge.Clauses), c.clause)
	return c.writer
}

func (c openClause) endWithStar(action unresolved.Action) MergeWriter {
	c.clause.Star = true
	return c.end(action)
}

func (c openClause) endWithValues(action unresolved.Action, set map[string]Column) MergeWriter {
	assignments, err := assignmentsOf(set)
	c.clause.Set = assignments
	c.writer.err = cmp.Or(c.writer.err, err)
	return c.end(action)
}

// WhenMatched is a clause of a MERGE that waits for its action. Its columns may read both the table and the source.
type WhenMatched struct{ open openClause }

// UpdateAll gives each column the value of the source's column with the same name.
func (c WhenMatched) UpdateAll() MergeWriter { return c.open.endWithStar(unresolved.UpdateRow) }

// Update gives new values to some columns, or to fields inside them.
func (c WhenMatched) Update(set map[string]Column) MergeWriter {
	return c.open.endWithValues(unresolved.UpdateRow, set)
}

// Delete removes the row.
func (c WhenMatched) Delete() MergeWriter { return c.open.end(unresolved.DeleteRow) }

// WhenNotMatched is a clause of a MERGE that waits for its action. Its columns read only the source.
type WhenNotMatched struct{ open openClause }

// InsertAll adds the source's row, matching columns by name.
func (c WhenNotMatched) InsertAll() MergeWriter { return c.open.endWithStar(unresolved.InsertRow) }

// Insert adds a row with values for some columns.
func (c WhenNotMatched) Insert(values map[string]Column) MergeWriter {
	return c.open.endWithValues(unresolved.InsertRow, values)
}

// WhenNotMatchedBySource is a clause of a MERGE that waits for its action. Its columns read only the table.
type WhenNotMatchedBySource struct{ open openClause }

// Update gives new values to some columns, or to fields inside them.
func (c WhenNotMatchedBySource) Update(set map[string]Column) MergeWriter {
	return c.open.endWithValues(unresolved.UpdateRow, set)
}

// Delete removes the row.
func (c WhenNotMatchedBySource) Delete() MergeWriter { return c.open.end(unresolved.DeleteRow) }
