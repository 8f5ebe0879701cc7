package flint

import (
	"cmp"
	"context"
	"crypto/rand"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/flint/flint/engine"
	"github.com/flint/flint/engine/render"
	"github.com/flint/flint/internal/callsite"
	"github.com/flint/flint/internal/variant"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/logical/frames"
	"github.com/flint/flint/logical/unresolved"
	"github.com/flint/flint/rdd"
	"github.com/flint/flint/types"
)

// DataFrame is rows that have not been computed yet. It never changes, so goroutines may share one. Building one does
// no I/O and cannot fail: mistakes show at an action, or in Schema, with the file and line of the call that made them.
// Each action computes the rows anew.
type DataFrame struct {
	session   *Session
	statement unresolved.Statement
	// parameters are those of a statement that is not a query. A query holds its own.
	parameters unresolved.Parameters
	// text is the statement's SQL, if it was given as that.
	text string
	// observations are those of the DataFrames that this one is built from, each after those below it.
	observations []*observation
}

// frame returns the DataFrame of a new node, which remembers the program's call.
func (s *Session) frame(plan unresolved.Plan) *DataFrame {
	*plan.Site() = callsite.Here()
	return s.query(plan)
}

func (s *Session) query(plan unresolved.Plan) *DataFrame {
	return &DataFrame{session: s, statement: &unresolved.Query{Plan: plan}}
}

func (s *Session) failed(err error) *DataFrame { return s.frame(&unresolved.Invalid{Err: err}) }

// with returns the DataFrame of a new node over df.
func (df *DataFrame) with(plan unresolved.Plan) *DataFrame {
	next := df.session.frame(plan)
	next.observations = df.observations
	return next
}

func (df *DataFrame) plan() unresolved.Plan {
	if query, ok := df.statement.(*unresolved.Query); ok {
		return query.Plan
	}
	return &unresolved.Invalid{Err: types.UnsupportedFeature.Errorf("only a query can be built on, and this statement is not one")}
}

func (df *DataFrame) run(ctx context.Context, request engine.Request) (Result, error) {
	explain, isExplain := df.statement.(*unresolved.Explain)
	if df.observations == nil || isExplain && explain.Mode != unresolved.ExplainAnalyze {
		return df.execute(ctx, request)
	}
	return df.runObserved(ctx, request)
}

func (df *DataFrame) execute(ctx context.Context, request engine.Request) (Result, error) {
	request.Statement, request.Parameters, request.Text = df.statement, df.parameters, df.text
	request.Warn = func(message string) { df.session.logger.WarnContext(ctx, message) }
	outcome, err := df.session.local.Execute(ctx, request)
	return Result{Rows: outcome.RowsWritten, Files: outcome.FilesWritten}, err
}

// command returns the DataFrame of a statement about df.
func (df *DataFrame) command(statement unresolved.Statement) *DataFrame {
	return &DataFrame{session: df.session, statement: statement, parameters: df.parameters, observations: df.observations}
}

// Col is the function Col for a column of this very DataFrame, which tells the sides of a join apart.
func (df *DataFrame) Col(name string) Column { return column(frames.Column(name, df.plan())) }

// Schema returns the names and types of a query's columns. It does not run the query.
func (df *DataFrame) Schema(ctx context.Context) (schema types.Schema, err error) {
	_, err = df.session.query(df.plan()).run(ctx, engine.Request{SchemaOnly: true, Begin: func(columns types.Schema, _ *time.Location) bool {
		schema = slices.Clone(columns)
		return false
	}})
	return schema, err
}

// Count returns the number of rows.
func (df *DataFrame) Count(ctx context.Context) (int64, error) {
	return only[int64](ctx, df.GroupBy().Count())
}

// only returns the one value of a result that has exactly one.
func only[T any](ctx context.Context, df *DataFrame) (value T, err error) {
	for value, err = range Rows[T](ctx, df) {
	}
	return value, err
}

// CreateTempView lets the session's SQL read the DataFrame by a name that no temporary view has yet.
func (df *DataFrame) CreateTempView(ctx context.Context, name string) error {
	return df.createView(ctx, name, false)
}

// CreateOrReplaceTempView is CreateTempView for a name that may be taken.
func (df *DataFrame) CreateOrReplaceTempView(ctx context.Context, name string) error {
	return df.createView(ctx, name, true)
}

func (df *DataFrame) createView(ctx context.Context, name string, replace bool) error {
	if df.observations != nil {
		return types.UnsupportedFeature.Errorf("a view cannot have observed metrics; observe the DataFrame that reads it")
	}
	parts, err := frames.SplitName(name)
	if err == nil {
		view := &unresolved.CreateView{Name: parts, Replace: replace, Temporary: true, Plan: df.plan()}
		_, err = df.command(view).run(ctx, engine.Request{})
	}
	return err
}

// Select computes new columns from each row. With aggregates, it gives one row.
func (df *DataFrame) Select(columns ...Column) *DataFrame {
	return df.with(&unresolved.Select{Items: exprsOf(columns), From: df.plan()})
}

// SelectExpr is Select for expressions in SQL.
func (df *DataFrame) SelectExpr(expressions ...string) *DataFrame {
	return df.Select(mapped(expressions, Expr)...)
}

// Filter keeps the rows for which a condition is true.
func (df *DataFrame) Filter(condition Column) *DataFrame {
	return df.with(&unresolved.Filter{Condition: condition.unnamed(), Input: df.plan()})
}

// WithColumn replaces the column with a name, or adds it at the end.
func (df *DataFrame) WithColumn(name string, value Column) *DataFrame {
	return df.with(&unresolved.WithColumns{Names: []string{name}, Exprs: []unresolved.Expr{value.unnamed()}, Input: df.plan()})
}

// WithColumns is WithColumn for several columns at once, each named by As. Where a name is both a new column's and an
// old one's, they all read the old.
func (df *DataFrame) WithColumns(columns ...Column) *DataFrame {
	node := &unresolved.WithColumns{Input: df.plan()}
	for i, c := range columns {
		if mistake, isInvalid := c.expr().(*unresolved.Invalid); isInvalid {
			return df.session.failed(mistake.Err)
		}
		alias, isNamed := c.node.(*unresolved.Alias)
		if !isNamed || len(alias.Names) != 1 {
			return df.with(invalid("column %d of WithColumns needs one name, from As", i+1))
		}
		node.Names = append(node.Names, alias.Names[0])
		node.Exprs = append(node.Exprs, alias.Input)
	}
	if len(columns) == 0 {
		return df
	}
	return df.with(node)
}

// WithColumnRenamed renames a column, if there is one with that name.
func (df *DataFrame) WithColumnRenamed(from, to string) *DataFrame {
	return df.with(&unresolved.Rename{From: []string{from}, To: []string{to}, Input: df.plan()})
}

// ToDF renames all columns, by position.
func (df *DataFrame) ToDF(names ...string) *DataFrame {
	return df.with(&unresolved.As{Columns: append([]string{}, names...), Input: df.plan()})
}

// Alias gives the rows a name, by which Col can qualify their columns.
func (df *DataFrame) Alias(name string) *DataFrame {
	return df.with(&unresolved.As{Name: name, Input: df.plan()})
}

// Drop leaves out columns, which come from Col or DataFrame.Col. One that is not there is ignored.
func (df *DataFrame) Drop(columns ...Column) *DataFrame {
	node := &unresolved.Drop{Input: df.plan()}
	for _, c := range columns {
		name, ok := c.node.(*unresolved.Name)
		if mistake, isInvalid := c.node.(*unresolved.Invalid); isInvalid {
			return df.session.failed(mistake.Err)
		} else if !ok {
			return df.with(invalid("Drop takes only the names of columns"))
		}
		node.Columns = append(node.Columns, name)
	}
	return df.with(node)
}

// Distinct keeps one of each set of equal rows.
func (df *DataFrame) Distinct() *DataFrame {
	return df.with(&unresolved.Select{Distinct: true, Items: []unresolved.Expr{&unresolved.Star{}}, From: df.plan()})
}

// DropDuplicates keeps one row for each value of the named columns, or with no names, of all columns.
func (df *DataFrame) DropDuplicates(names ...string) *DataFrame {
	return df.with(&unresolved.DropDuplicates{Columns: slices.Clone(names), Input: df.plan()})
}

// OrderBy sorts all rows.
func (df *DataFrame) OrderBy(key Column, more ...Column) *DataFrame { return df.sort(false, key, more) }

// SortWithinPartitions sorts the rows of each partition.
func (df *DataFrame) SortWithinPartitions(key Column, more ...Column) *DataFrame {
	return df.sort(true, key, more)
}

func (df *DataFrame) sort(local bool, key Column, more []Column) *DataFrame {
	return df.with(&unresolved.Sort{Keys: mapped(append([]Column{key}, more...), Column.sortKey), Local: local, Input: df.plan()})
}

// Limit keeps the first n rows.
func (df *DataFrame) Limit(n int) *DataFrame {
	return df.with(&unresolved.Limit{Count: operand(n), Input: df.plan()})
}

// Offset skips the first n rows.
func (df *DataFrame) Offset(n int) *DataFrame {
	return df.with(&unresolved.Limit{Offset: operand(n), Input: df.plan()})
}

// Sample keeps each row with a chance from 0 to 1. One seed gives one sample, while the partitions stay the same.
func (df *DataFrame) Sample(fraction float64, seed int64) *DataFrame {
	if !(fraction >= 0 && fraction <= 1) { //nolint:staticcheck // NaN must fail too
		return df.with(invalid("the fraction of a sample must be from 0 to 1, not %v", fraction))
	}
	return df.with(&unresolved.Sample{Fraction: fraction, Seed: &seed, Input: df.plan()})
}

// Hint applies a hint of SQL, such as "broadcast", "merge", "shuffle_hash" or "rebalance".
func (df *DataFrame) Hint(name string, args ...Column) *DataFrame {
	return df.with(&unresolved.Hint{Name: name, Args: mapped(args, Column.unnamed), Input: df.plan()})
}

// Repartition spreads the rows over n partitions, by the hash of the keys or, with none, evenly. If n is 0, the
// engine chooses.
func (df *DataFrame) Repartition(n int, keys ...Column) *DataFrame {
	if n != 0 {
		keys = append([]Column{Lit(n)}, keys...)
	}
	return df.Hint("repartition", keys...)
}

// Coalesce merges the partitions into at most n, without a shuffle.
func (df *DataFrame) Coalesce(n int) *DataFrame { return df.Hint("coalesce", Lit(n)) }

// Unpivot turns columns into rows. Each row keeps the ids, and gets a column's name in nameColumn and its value in
// valueColumn. With no values, it takes all the columns that are not ids.
func (df *DataFrame) Unpivot(ids, values []Column, nameColumn, valueColumn string) *DataFrame {
	group := func(c Column) unresolved.UnpivotGroup {
		if alias, ok := c.node.(*unresolved.Alias); ok {
			return unresolved.UnpivotGroup{Columns: []unresolved.Expr{alias.Input}, Name: alias.Names[0]}
		}
		return unresolved.UnpivotGroup{Columns: []unresolved.Expr{c.expr()}}
	}
	return df.with(&unresolved.Unpivot{
		Keep: append([]unresolved.Expr{}, exprsOf(ids)...), Groups: mapped(values, group), NameColumn: nameColumn,
		ValueColumns: []string{valueColumn}, IncludeNulls: true, Input: df.plan(),
	})
}

// JoinType says which rows a join gives.
type JoinType uint8

// The types of join. A semi join gives the left rows that have a match, and an anti join those that have none.
const (
	Inner      = JoinType(unresolved.Inner)
	LeftOuter  = JoinType(unresolved.LeftOuter)
	RightOuter = JoinType(unresolved.RightOuter)
	FullOuter  = JoinType(unresolved.FullOuter)
	LeftSemi   = JoinType(unresolved.LeftSemi)
	LeftAnti   = JoinType(unresolved.LeftAnti)
)

// Join pairs the rows for which a condition is true. To ask for a strategy, give a side a Hint.
func (df *DataFrame) Join(right *DataFrame, on Column, how JoinType) *DataFrame {
	return df.join(right, how, &unresolved.Join{On: on.unnamed()})
}

// JoinUsing pairs the rows that agree in the named columns, which the result has once, and first.
func (df *DataFrame) JoinUsing(right *DataFrame, names []string, how JoinType) *DataFrame {
	if len(names) == 0 {
		return df.with(invalid("JoinUsing needs at least one column; CrossJoin pairs all rows"))
	}
	return df.join(right, how, &unresolved.Join{Using: slices.Clone(names)})
}

// CrossJoin pairs every row with every row of right.
func (df *DataFrame) CrossJoin(right *DataFrame) *DataFrame {
	return df.join(right, Inner, &unresolved.Join{})
}

func (df *DataFrame) join(right *DataFrame, how JoinType, node *unresolved.Join) *DataFrame {
	if how > LeftAnti {
		return df.with(invalid("%d is not a type of join", how))
	}
	node.Type, node.Left, node.Right = unresolved.JoinType(how), df.plan(), df.partner(right)
	return df.with(node).observing(right)
}

// partner returns the plan of a second input. Its names would be resolved in the session of the first.
func (df *DataFrame) partner(other *DataFrame) unresolved.Plan {
	if other == nil || other.session != df.session {
		return invalid("the two DataFrames must be of one session")
	}
	return other.plan()
}

func (df *DataFrame) combine(other *DataFrame, node unresolved.SetOperation) *DataFrame {
	node.Left, node.Right = df.plan(), df.partner(other)
	return df.with(&node).observing(other)
}

// Union gives the rows of both, with columns matched by position. Like UNION ALL, it keeps duplicates.
func (df *DataFrame) Union(other *DataFrame) *DataFrame {
	return df.combine(other, unresolved.SetOperation{All: true})
}

// UnionByName is Union with columns matched by name. With allowMissing, one that a side lacks is NULL there.
func (df *DataFrame) UnionByName(other *DataFrame, allowMissing bool) *DataFrame {
	return df.combine(other, unresolved.SetOperation{All: true, ByName: true, AllowMissing: allowMissing})
}

// Intersect gives each row that both have, once.
func (df *DataFrame) Intersect(other *DataFrame) *DataFrame {
	return df.combine(other, unresolved.SetOperation{Op: unresolved.Intersect})
}

// IntersectAll gives each row as often as both have it.
func (df *DataFrame) IntersectAll(other *DataFrame) *DataFrame {
	return df.combine(other, unresolved.SetOperation{Op: unresolved.Intersect, All: true})
}

// Except gives each row that other lacks, once.
func (df *DataFrame) Except(other *DataFrame) *DataFrame {
	return df.combine(other, unresolved.SetOperation{Op: unresolved.Except})
}

// ExceptAll takes away one row for each equal row of other.
func (df *DataFrame) ExceptAll(other *DataFrame) *DataFrame {
	return df.combine(other, unresolved.SetOperation{Op: unresolved.Except, All: true})
}

func namesOf(schema types.Schema) []string {
	return mapped(schema, func(f types.Field) string { return f.Name })
}

// FillNulls puts a value in place of NULL and NaN in the named columns, or with no names, in all. It touches only those
// of the value's kind: a number fills numeric columns, a string fills strings, and so on.
func (df *DataFrame) FillNulls(value any, names ...string) *DataFrame {
	filler, ok := operand(value).(*unresolved.Literal)
	if !ok {
		return df.with(invalid("FillNulls takes a Go value, not %T", value))
	}
	return df.with(frames.Fill(df.plan(), filler, names))
}

// DropNulls leaves out the rows that have NULL or NaN in any of the named columns, or with no names, in any column.
func (df *DataFrame) DropNulls(names ...string) *DataFrame {
	return df.with(frames.DropNulls(df.plan(), -1, names))
}

// Describe gives the count, mean, stddev, min and max, as text, of those of the named columns that are numbers or
// strings; with no names, of all such columns.
func (df *DataFrame) Describe(names ...string) *DataFrame {
	return df.with(frames.Describe(df.plan(), names))
}

// Cache returns the same rows, which its first action keeps for later ones: in memory while half of the budget stays
// free, and beyond that on disk. They go there too if a query needs their memory, and are computed again if their files change.
func (df *DataFrame) Cache() *DataFrame { return df.Persist(rdd.MemoryAndDisk) }

// Persist is Cache with a choice of where the rows may be. They are always columns outside the Go heap, so a level and
// its encoded form are the same.
func (df *DataFrame) Persist(level rdd.StorageLevel) *DataFrame {
	if level < rdd.MemoryOnly || level > rdd.DiskOnly {
		return df.with(invalid("%d is not a storage level", level))
	}
	return df.with(&unresolved.Cached{
		Memory: level != rdd.DiskOnly, Disk: level != rdd.MemoryOnly && level != rdd.MemoryOnlyEncoded, Input: df.plan(),
	})
}

// Unpersist frees the rows of a DataFrame that Cache or Persist returned. It still works afterwards, but keeps nothing.
func (df *DataFrame) Unpersist(ctx context.Context) error {
	node, ok := df.plan().(*unresolved.Cached)
	isObserved := slices.ContainsFunc(df.observations, func(o *observation) bool { return o.rows == node })
	if !ok || isObserved {
		return errArgument.Errorf("Unpersist is for the DataFrame that Cache or Persist returned")
	}
	_, err := df.command(&unresolved.Unpersist{Node: node}).execute(ctx, engine.Request{})
	return err
}

// Checkpoint computes the rows now, writes them to a new folder inside dir, and returns a DataFrame that reads them
// from there, and has no further lineage. The folder is the caller's to delete.
func (df *DataFrame) Checkpoint(ctx context.Context, dir string) (*DataFrame, error) {
	schema, err := df.Schema(ctx)
	if err != nil {
		return nil, err
	}
	// A file's columns need names that differ.
	names, stored := make([]string, len(schema)), make([]string, len(schema))
	for i := range schema {
		names[i], stored[i] = schema[i].Name, "c"+strconv.Itoa(i)
		schema[i].Name = stored[i]
	}
	// Cleaning the path would spoil a URI of a remote engine's storage.
	folder := strings.TrimSuffix(cmp.Or(dir, "."), "/") + "/checkpoint-" + rand.Text()
	if _, err := df.ToDF(stored...).Write().Parquet(ctx, folder); err != nil {
		return nil, err
	}
	return df.session.frame(&unresolved.Files{Format: "parquet", Paths: []string{folder}, Schema: schema}).ToDF(names...), nil
}

// PrintOptions say how Print writes a result. The zero value gives a whole table with no colour.
type PrintOptions struct {
	// Format is table, vertical, csv, tsv, json, jsonl, markdown, spreadsheet, json-strings or arrow.
	Format string
	// Width, unless it is 0, is how many characters a table may be wide.
	Width int
	// MaxRows, unless it is 0, makes a longer table show only its first and last rows.
	MaxRows int
	// Color lets a table use a terminal's escape sequences.
	Color bool
}

// Print runs the query, and writes its rows as text while they come.
func (df *DataFrame) Print(ctx context.Context, w io.Writer, o PrintOptions) error {
	_, isPlan := engine.Parsed(df.statement).(*unresolved.Explain)
	style := render.Style{Format: cmp.Or(o.Format, "table"), Width: max(o.Width, 0), MaxRows: max(o.MaxRows, 0), Color: o.Color, IsPlan: isPlan}
	var writer render.Writer
	failure := render.Check(style.Format)
	if failure != nil {
		return failure
	}
	_, err := df.run(ctx, engine.Request{
		Begin: func(schema types.Schema, zone *time.Location) bool {
			settings := df.session.local.Settings()
			if df.session.local.IsRemote() { // the formats of files take their zone from the settings
				settings, failure = settings.With("spark.sql.session.timeZone", zone.String())
			}
			if failure == nil {
				writer, failure = render.New(w, style, schema, zone, settings)
			}
			return failure == nil
		},
		Yield: func(batch *vector.Batch) bool {
			if failure = variant.CheckBatch(batch); failure == nil {
				failure = writer.Write(batch)
			}
			return failure == nil
		},
	})
	if err = cmp.Or(failure, err); err != nil {
		return err
	}
	return writer.Finish()
}

// Show prints the first n rows as a table, on standard output.
func (df *DataFrame) Show(ctx context.Context, n int) error {
	if _, isQuery := df.statement.(*unresolved.Query); isQuery {
		df = df.Limit(n)
	}
	return df.Print(ctx, os.Stdout, PrintOptions{})
}
