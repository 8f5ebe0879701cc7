package remote_test

import (
	"bytes"
	"errors"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/arrow/ipc"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/encoding/prototext"
	"google.golang.org/protobuf/proto"

	"github.com/flint/flint"
	fn "github.com/flint/flint/functions"
	"github.com/flint/flint/internal/arrowio"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/internal/wire"
	"github.com/flint/flint/remote"
	"github.com/flint/flint/types"
)

type assignments = map[string]fn.Column

func (m *mock) lastPlan() (plan *wire.Plan) {
	m.record(func() { plan = m.plans[len(m.plans)-1].Plan })
	return plan
}

// wantMessage compares a message with one in protobuf's text format.
func wantMessage(t *testing.T, got proto.Message, text string) {
	t.Helper()
	want := got.ProtoReflect().New().Interface()
	check(t, prototext.Unmarshal([]byte(text), want))
	if !proto.Equal(got, want) {
		t.Errorf("the server got\n%v\nwant\n%v", got, want)
	}
}

func TestFormatsAndOptionsTravel(t *testing.T) {
	m := &mock{}
	m.start(t)
	s, ctx := open(t, remote.Connect(m.address)), t.Context()
	reader := s.Read().Format("delta").Option("versionAsOf", "3")
	const version = `options {key: "versionasof" value: "3"}`
	check(t, failure(t, reader.Load("/a")))
	wantMessage(t, m.lastPlan().Root.Read, `files {format: "delta" paths: "/a" `+version+`}`)
	check(t, failure(t, reader.Table("delta.`/a.b`")))
	wantMessage(t, m.lastPlan().Root.Read, "table {name: '`delta`.`/a.b`' "+version+"}")

	writer := s.Range(0, 1).Write().Format("delta").Mode(flint.Overwrite).Option("replaceWhere", "id = 0")
	wantWrite := func(err error, target string) {
		t.Helper()
		check(t, err)
		write := proto.CloneOf(m.lastPlan().Command.Write)
		write.Input = nil
		wantMessage(t, write, target+` mode: OVERWRITE options {key: "replacewhere" value: "id = 0"}`)
	}
	_, err := writer.Save(ctx, "/a")
	wantWrite(err, `format: "delta" path: "/a"`)
	_, err = writer.SaveAsTable(ctx, "t")
	wantWrite(err, "format: 'delta' table {name: '`t`' method: SAVE_AS_TABLE}")
	_, err = writer.InsertInto(ctx, "t")
	wantWrite(err, "table {name: '`t`' method: INSERT_INTO}")
}

func everyClause(source *flint.DataFrame, table string) flint.MergeWriter {
	return source.MergeInto(table, fn.Expr("t.id = s.id")).
		WhenMatched(fn.Expr("s.id = 1")).Delete().
		WhenMatched(fn.Expr("s.id = 2")).UpdateAll().
		WhenMatched().Update(assignments{"n": fn.Col("s.n")}).
		WhenNotMatched(fn.Expr("s.id = 3")).InsertAll().
		WhenNotMatched().Insert(assignments{"n": fn.Lit(4), "id": fn.Col("s.id")}).
		WhenNotMatchedBySource(fn.Expr("t.id = 5")).Update(assignments{"n": fn.Lit(6)}).
		WhenNotMatchedBySource().Delete()
}

func TestMergeTravelsAsACommand(t *testing.T) {
	m := &mock{}
	m.start(t)
	s := open(t, remote.Connect(m.address))
	_, err := everyClause(s.Table("s"), "d.t").WithSchemaEvolution().Merge(t.Context())
	check(t, err)
	merge := proto.CloneOf(m.lastPlan().Command.Merge)
	merge.Source.Common = nil
	const n, id = "column {name {text: '`n`'}}", "column {name {text: '`id`'}}"
	wantMessage(t, merge, "table: '`d`.`t`' source {read {table {name: '`s`'}}} on {sql {text: 't.id = s.id'}}"+
		"matched {merge_action {kind: DELETE condition {sql {text: 's.id = 1'}}}}"+
		"matched {merge_action {kind: UPDATE_STAR condition {sql {text: 's.id = 2'}}}}"+
		"matched {merge_action {kind: UPDATE assignments {"+n+" value {name {text: '`s`.`n`'}}}}}"+
		"not_matched {merge_action {kind: INSERT_STAR condition {sql {text: 's.id = 3'}}}}"+
		"not_matched {merge_action {kind: INSERT assignments {"+id+" value {name {text: '`s`.`id`'}}}"+
		"  assignments {"+n+" value {literal {int: 4}}}}}"+
		"not_matched_by_source {merge_action {kind: UPDATE condition {sql {text: 't.id = 5'}}"+
		"  assignments {"+n+" value {literal {int: 6}}}}}"+
		"not_matched_by_source {merge_action {kind: DELETE}} evolves_schema: true")
}

// answerWithCount answers as a Delta table does an UPDATE.
func answerWithCount(t *testing.T, count int64) func(grpc.ServerStream) error {
	const name = "num_affected_rows"
	schema := arrowio.ExportSchema(types.Schema{{Name: name, Type: types.BigInt}})
	column := vector.New(types.BigInt)
	vector.AppendValue(column, count)
	record, err := arrowio.Export(&vector.Batch{Len: 1, Columns: []*vector.Vector{column}}, schema)
	check(t, err)
	defer record.Release()
	var data bytes.Buffer
	writer := ipc.NewWriter(&data, ipc.WithSchema(schema))
	check(t, errors.Join(writer.Write(record), writer.Close()))
	field := &wire.Type_Field{Name: name, Type: &wire.Type{BigInt: &wire.Empty{}}}
	response := &wire.ExecuteResponse{
		Schema: &wire.Type{Struct: &wire.Type_Struct{Fields: []*wire.Type_Field{field}}},
		Batch:  &wire.ExecuteResponse_Batch{Data: data.Bytes()},
	}
	return func(stream grpc.ServerStream) error {
		return errors.Join(stream.SendMsg(response), stream.SendMsg(complete))
	}
}

func TestUpdateAndDeleteTravelAsSQL(t *testing.T) {
	m := &mock{execute: answerWithCount(t, 7)}
	m.start(t)
	s, ctx := open(t, remote.Connect(m.address)), t.Context()
	wantText := func(want string) {
		t.Helper()
		if got := m.lastPlan().Root.Sql.Text; got != want {
			t.Errorf("the server got %s, want %s", got, want)
		}
	}
	table := s.Modify("delta.`/a``b`")
	set := assignments{"s.f": fn.Lit("'; --"), "n": fn.Col("x.n").Add(1)}
	updated, err := table.Alias("x").Update(ctx, fn.Expr("n > 0 -- why"), set)
	check(t, err)
	wantText("UPDATE `delta`.`/a``b` AS `x` SET `n` = (`x`.`n` + (1)), `s`.`f` = CAST(X'273b202d2d' AS string) " +
		"WHERE (n > 0 -- why\n)")
	deleted, err := table.Delete(ctx, fn.Col("n").IsNull())
	check(t, err)
	wantText("DELETE FROM `delta`.`/a``b` WHERE (`n` IS NULL)")
	if updated != (flint.Changes{Affected: 7, Updated: 7}) || deleted != (flint.Changes{Affected: 7, Deleted: 7}) {
		t.Errorf("the counts are %+v and %+v", updated, deleted)
	}
	for text, want := range map[string]int64{
		"DELETE FROM t": 7, "INSERT INTO t SELECT * FROM u VERSION AS OF 1": 7, "SELECT 7L AS num_affected_rows": 0,
	} {
		if result := exec(t, s, text); result.Rows != want {
			t.Errorf("%s gives %+v, want %d rows", text, result, want)
		}
		wantText(text)
	}
}

func TestChangesThatCannotTravel(t *testing.T) {
	m := &mock{}
	m.start(t)
	s, ctx := open(t, remote.Connect(m.address)), t.Context()
	const class = "UNSUPPORTED_FEATURE.REMOTE"
	_, err := everyClause(s.Table("s"), "u").TargetAlias("t").Merge(ctx)
	wantClass(t, err, class, "TargetAlias")
	_, err = s.Modify("t").Delete(ctx, s.Table("t").Col("ok"))
	wantClass(t, err, class, "DataFrame.Col inside an Update or a Delete")
	_, err = s.Modify("t").Update(ctx, fn.Lit(true), assignments{"a": fn.Lit([]int{1})})
	wantClass(t, err, class, "array<bigint> inside an Update or a Delete")
	_, err = s.Modify("t").Alias("${x}").Delete(ctx, fn.Lit(true))
	wantClass(t, err, class, "variable")
	if m.calls() != "" {
		t.Errorf("the server got %s", m.calls())
	}
}

// Spark alone has no table whose rows can change. But it resolves a statement's columns before it says so.
func TestSparkUnderstandsChanges(t *testing.T) {
	s, ctx := onSpark(t), t.Context()
	newDatabase(t, s)
	source := s.SQL("SELECT 1L id, 2L n").Alias("s")
	_, err := source.Write().Format("json").SaveAsTable(ctx, "t")
	check(t, err)
	wantClass(t, failure(t, s.Read().Option("versionAsOf", "1").Table("t")), "UNSUPPORTED_FEATURE.TIME_TRAVEL", "")

	_, err = everyClause(source, "t").Merge(ctx)
	wantClass(t, err, "UNSUPPORTED_FEATURE.TABLE_OPERATION", "MERGE")
	table := s.Modify("t").Alias("x")
	isOld := fn.TimestampSeconds(fn.Col("x.n")).Lt(fn.Lit(time.Now()).Sub(time.Hour))
	_, err = table.Update(ctx, isOld, assignments{"n": fn.Col("id").Add(1)})
	wantClass(t, err, "UNSUPPORTED_FEATURE.TABLE_OPERATION", "UPDATE")
	_, err = table.Delete(ctx, isOld)
	wantClass(t, err, "UNSUPPORTED_FEATURE.TABLE_OPERATION", "DELETE")

	// Spark resolves the names first, and Flint only for a table that can be changed.
	exec(t, s, byServer("SELECT 1", "DROP TABLE t"))
	exec(t, s, byServer("SELECT 1", "CREATE TABLE t USING delta AS SELECT 1L id, 2L n"))
	merge, missing := source.MergeInto("t", fn.Col("t.id").Eq(source.Col("id"))), fn.Col("missing")
	for _, wrong := range []flint.MergeWriter{
		merge.WhenMatched(missing).Delete(),
		merge.WhenNotMatched().Insert(assignments{"missing": fn.Lit(1)}),
		merge.WhenNotMatchedBySource().Update(assignments{"n": missing}),
	} {
		_, err = wrong.Merge(ctx)
		wantClass(t, err, "UNRESOLVED_COLUMN", "missing")
	}
	_, err = table.Update(ctx, isOld, assignments{"n": missing})
	wantClass(t, err, "UNRESOLVED_COLUMN", "missing")
}

func TestIntervalsInSQLKeepTheirValue(t *testing.T) {
	query := func(s *flint.Session) *flint.DataFrame {
		return s.Range(0, 1).Select(fn.First(fn.Lit(-49*time.Hour - time.Microsecond)).Filter(fn.Lit(true)).As("i"))
	}
	compare(t, query(open(t)), query(onSpark(t)), "")
}
