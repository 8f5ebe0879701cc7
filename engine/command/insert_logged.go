package command

import (
	"cmp"
	"context"
	"strings"

	"github.com/flint/flint/catalog/table"
	"github.com/flint/flint/catalog/warehouse"
	"github.com/flint/flint/format"
	"github.com/flint/flint/internal/conf"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/logical/analyzer"
	"github.com/flint/flint/logical/unresolved"
	"github.com/flint/flint/sql"
	"github.com/flint/flint/types"
)

// mergesSchema reports whether an insert may add columns to its table.
func (s *Statement) mergesSchema(in *insertion) bool {
	_, isLogged := in.to.(table.Logged)
	return isLogged && format.NewOptions(in.options).Bool("mergeSchema", conf.AutoMergeSchema.Get(s.host.Query.Env.Settings))
}

// evolve gives the table of an insert the columns of its query, if it may.
func (s *Statement) evolve(in *insertion, columns types.Schema) (err error) {
	if s.mergesSchema(in) {
		in.to, err = in.to.(table.Logged).Evolved(columns)
	}
	return err
}

// insertCounts is the row that an insert gives, into a table with a log.
type insertCounts struct {
	Affected int64 `flint:"num_affected_rows"`
	Inserted int64 `flint:"num_inserted_rows"`
}

// storeLogged is store for a table with a log.
func (s *Statement) storeLogged(ctx context.Context, plan logical.Plan, in *insertion, t table.Logged, replaces table.Replacement) error {
	change, err := s.newChange("WRITE", in.options)
	if err != nil {
		return err
	}
	change.Parameters["mode"] = "Append"
	if in.overwrite || in.replaceWhere != nil {
		change.Parameters["mode"] = "Overwrite"
	}
	replaced, err := in.replacedRows(replaces)
	if err := cmp.Or(err, t.CheckWritable(in.overwrite || replaced != nil)); err != nil {
		return err
	}
	var inserted int64
	switch {
	case s.isApplied(t, change):
	case replaced != nil:
		inserted, err = s.replaceRows(ctx, t, plan, replaced, len(in.static) == 0 || in.replaceWhere != nil, change)
	default:
		change.Replaces = replaces
		inserted, err = s.addRows(ctx, t, plan, in, change)
	}
	if err != nil {
		return err
	}
	s.affect(inserted)
	s.answer, err = rowsOf(insertCounts{inserted, inserted})
	return err
}

// replacedRows returns the condition of the rows that an insert replaces, or nil if whole files tell which they are.
func (in *insertion) replacedRows(replaces table.Replacement) (unresolved.Expr, error) {
	options := format.NewOptions(in.options)
	if in.overwrite && options.Has("replaceWhere") {
		if strings.EqualFold(options.Text("partitionOverwriteMode", ""), "dynamic") {
			return nil, format.ErrOption.Errorf("replaceWhere does not go with a dynamic partitionOverwriteMode")
		}
		return sql.ParseExpr(options.Text("replaceWhere", ""))
	}
	if replaces != table.ReplaceAll || len(in.static) == 0 {
		return in.replaceWhere, nil
	}
	all := &unresolved.And{Terms: []unresolved.Expr{unresolved.Bool(true)}}
	for _, static := range in.static {
		value := static.value
		if in.to.Definition().Format == warehouse.DeltaFormat && value.Type == types.String && !value.IsNull(0) && len(value.Bytes(0)) == 0 {
			value = vector.ConstantNull(types.String) // as the partition will be read
		}
		all.Terms = append(all.Terms, &unresolved.Binary{Op: "<=>", Left: unresolved.Column(static.column), Right: &unresolved.Literal{Value: value}})
	}
	return all, nil
}

func (s *Statement) addRows(ctx context.Context, t table.Logged, plan logical.Plan, in *insertion, change *table.Change) (int64, error) {
	plan, err := s.checked(ctx, t, plan, logical.True)
	if err != nil {
		return 0, err
	}
	if err := s.commitRows(ctx, t, in.arranged(t.Definition(), plan), change); err != nil {
		return 0, err
	}
	return s.written.Rows, nil
}

// replaceRows deletes the rows that meet a condition, and inserts others, which with mustHold are checked against it.
func (s *Statement) replaceRows(ctx context.Context, t table.Logged, rows logical.Plan, condition unresolved.Expr, mustHold bool,
	change *table.Change) (int64, error) {
	holds, err := analyzer.Expr(ctx, condition, rows.Output(), s.host.Query)
	if err != nil {
		return 0, err
	}
	deletion := &unresolved.Modify{Table: nameOf(t.Definition()), On: condition, Clauses: []unresolved.Clause{{Action: unresolved.DeleteRow}}}
	r, deleted, err := s.planRewrite(ctx, t, deletion, change)
	if err != nil {
		return 0, err
	}
	var checks []check
	if mustHold {
		checks = append(checks, check{table.Constraint{Name: "the condition of REPLACE WHERE", Class: "DELTA_REPLACE_WHERE_MISMATCH"}, holds})
	}
	if rows, err = s.checked(ctx, t, rows, logical.True, checks...); err != nil {
		return 0, err
	}
	if err := r.find(ctx, deleted); err != nil {
		return 0, err
	}
	return r.commitWith(ctx, rows)
}
