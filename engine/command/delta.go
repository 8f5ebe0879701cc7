package command

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/flint/flint/catalog/delta"
	"github.com/flint/flint/catalog/table"
	"github.com/flint/flint/catalog/warehouse"
	"github.com/flint/flint/format"
	"github.com/flint/flint/internal/cast"
	"github.com/flint/flint/internal/conf"
	"github.com/flint/flint/internal/encode"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/logical/analyzer"
	"github.com/flint/flint/logical/unresolved"
	"github.com/flint/flint/sql"
	"github.com/flint/flint/storage"
	"github.com/flint/flint/types"
)

func (s *Statement) tableEnv() table.Env {
	return table.Env{Env: s.host.Query.Env, Files: s.formats, Warn: s.host.Query.Warn}
}

func (s *Statement) deltaEnv() delta.Env {
	return delta.Env{Env: s.tableEnv(), Logs: &s.logs, ParseChars: sql.ParseChars}
}

// isDeltaPath reports whether some parts are delta.`path`, and not a table in a database of that name.
func (s *Statement) isDeltaPath(parts []string) bool {
	if len(parts) != 2 || !strings.EqualFold(parts[0], warehouse.DeltaFormat) {
		return false
	}
	if !strings.ContainsAny(parts[1], `/\`) && s.outsideName(parts, s.current()) != nil {
		return false
	}
	return s.warehouse.CheckNew(warehouse.Name{Database: warehouse.DeltaFormat, Table: strings.ToLower(parts[1])}) != nil
}

// storedAt returns what stands for the entry in the warehouse of a Delta table that is known by its path.
func (s *Statement) storedAt(path string) (*warehouse.Table, error) {
	location, err := s.fixedPath(path)
	return &warehouse.Table{Kind: warehouse.External, Format: warehouse.DeltaFormat, Location: location}, err
}

func (s *Statement) openPath(ctx context.Context, path string) (*delta.Table, error) {
	stored, err := s.storedAt(path)
	if err != nil {
		return nil, err
	}
	return s.openDelta(ctx, stored)
}

// openDelta gives the same version each time, under whatever name.
func (s *Statement) openDelta(ctx context.Context, stored *warehouse.Table) (*delta.Table, error) {
	path, err := storage.Abs(s.warehouse.Location(stored))
	if err != nil {
		return nil, err
	}
	key, _ := storage.Canonical(path)
	if known := s.deltas[key]; known != nil && key != "" {
		return known.Named(stored), nil
	}
	t, err := delta.Open(ctx, s.deltaEnv(), path, stored)
	s.deltas[key] = t
	return t, err
}

func definitionOf(t *delta.Table, err error) (*warehouse.Table, error) {
	if err != nil {
		return nil, err
	}
	return t.Definition(), nil
}

// findDelta is findWritable for a statement that needs a log.
func (s *Statement) findDelta(ctx context.Context, parts []string, statement string) (*delta.Table, error) {
	if len(parts) == 2 && strings.EqualFold(parts[0], "parquet") {
		if _, err := s.warehouse.Database("parquet"); err != nil {
			return nil, needsDelta(statement)
		}
	}
	t, err := s.findWritable(ctx, parts)
	if err != nil {
		return nil, err
	}
	if t.Format != warehouse.DeltaFormat {
		return nil, needsDelta(statement)
	}
	return s.openDelta(ctx, t)
}

// needsDelta refuses what only a table with a log can do.
func needsDelta(what string) error {
	return errTableOperation.Errorf("%s needs a Delta table; CONVERT TO DELTA makes one of a Parquet table, in place", what)
}

func (s *scope) deltaFiles(ctx context.Context, n *unresolved.Files) (*analyzer.Relation, error) {
	given := format.NewOptions(n.Options)
	for _, name := range []string{format.HintsOption, "modifiedAfter", "modifiedBefore"} {
		if given.Has(name) {
			return nil, format.ErrOption.Errorf("the option %s is for plain files, and not for a Delta table", name)
		}
	}
	if len(n.Paths) != 1 || n.FS != nil || n.Schema != nil {
		return nil, types.UnsupportedFeature.Errorf("a Delta table is read from one path, on a disk or in a store, with its own columns")
	}
	stored, err := s.storedAt(n.Paths[0])
	if err != nil {
		return nil, err
	}
	found, err := s.deltaRelation(ctx, stored, n.Options)
	if err != nil {
		return nil, err
	}
	found.Name = nil
	return found, nil
}

// deltaRelation returns the rows of a table, or its changes, as some options choose them.
func (s *scope) deltaRelation(ctx context.Context, stored *warehouse.Table, given unresolved.Options) (*analyzer.Relation, error) {
	latest, err := s.openDelta(ctx, stored)
	if err != nil {
		return nil, err
	}
	options := format.NewOptions(given)
	if options.Bool(analyzer.FeedOption, false) || options.Err() != nil {
		plan, err := s.feed(ctx, latest, options)
		return &analyzer.Relation{Name: partsOf(stored.Name), Plan: plan}, cmp.Or(options.Err(), err)
	}
	t, err := s.versionOf(ctx, latest, options, analyzer.VersionOption, analyzer.TimestampOption, false)
	if err != nil {
		return nil, err
	}
	found := &analyzer.Relation{Name: partsOf(stored.Name), Chars: charsOf(t.Definition().Columns)}
	found.Source, err = s.track(t.Scan(ctx))
	return found, err
}

// versionOf returns the version that one of two options chooses, or else the latest.
func (s *Statement) versionOf(ctx context.Context, latest *delta.Table, options *format.Options, byNumber, byTime string,
	mayBeLater bool) (*delta.Table, error) {
	number, err := s.chosenVersion(options, byNumber, byTime, latest.Version(), func(at time.Time) (int64, error) {
		return latest.VersionAt(ctx, at, mayBeLater)
	})
	if err != nil {
		return nil, err
	}
	return latest.At(ctx, number)
}

func (s *Statement) chosenVersion(options *format.Options, byNumber, byTime string, fallback int64,
	versionAt func(time.Time) (int64, error)) (int64, error) {
	if !options.Has(byTime) {
		return int64(options.Int(byNumber, int(fallback))), options.Err()
	}
	if options.Has(byNumber) {
		return 0, errTimeTravel.Errorf("give a version or a time, and not both")
	}
	at, err := s.timeOf(options.Text(byTime, ""))
	if err != nil {
		return 0, err
	}
	return versionAt(at)
}

const errTimeTravel types.ErrorClass = "INVALID_TIME_TRAVEL_SPEC"

func (s *Statement) timeOf(text string) (time.Time, error) {
	at, err := cast.Constant(s.host.Query.Env, vector.ConstantText(types.String, text), types.Timestamp, cast.Store)
	if err != nil {
		return time.Time{}, err
	}
	return time.UnixMicro(at.Integer(0)), nil
}

func (s *scope) feed(ctx context.Context, latest *delta.Table, options *format.Options) (unresolved.Plan, error) {
	if !options.Has(analyzer.FirstVersionOption) && !options.Has(analyzer.FirstTimeOption) {
		return nil, types.ErrorClass("DELTA_NO_START_FOR_CDC_READ").Errorf("the feed of changes needs a startingVersion or a startingTimestamp")
	}
	first, err := s.chosenVersion(options, analyzer.FirstVersionOption, analyzer.FirstTimeOption, 0,
		func(at time.Time) (int64, error) { return latest.VersionFrom(ctx, at) })
	if err != nil {
		return nil, err
	}
	last, err := s.versionOf(ctx, latest, options, analyzer.LastVersionOption, analyzer.LastTimeOption, true)
	if err != nil {
		return nil, err
	}
	sources, err := last.Changes(ctx, first)
	if err != nil {
		return nil, err
	}
	s.trace.note(last.Path(), first, last.Version(), last.Detail().ID)
	return &unresolved.SetOperation{All: true, Left: &unresolved.Source{Source: sources[0]}, Right: &unresolved.Source{Source: sources[1]}}, nil
}

// newChange returns one with what the options of a write, or else the session, say of it.
func (s *Statement) newChange(operation string, given unresolved.Options) (*table.Change, error) {
	settings, options := s.host.Query.Env.Settings, format.NewOptions(given)
	change := &table.Change{
		Operation: operation, Parameters: map[string]string{}, Metrics: map[string]string{},
		Note: options.Text("userMetadata", conf.UserMetadata.Get(settings)),
	}
	app, version := conf.TransactionApp.Get(settings), conf.TransactionVersion.Get(settings)
	if options.Has("txnAppId") || options.Has("txnVersion") {
		app, version = options.Text("txnAppId", ""), options.Text("txnVersion", "")
	}
	if app == "" && version == "" {
		return change, nil
	}
	number, err := strconv.ParseInt(version, 10, 64)
	if app == "" || err != nil || number < 0 {
		return nil, types.ErrorClass("DELTA_INVALID_IDEMPOTENT_WRITES_OPTIONS").Errorf("give txnAppId together with txnVersion, " +
			"which is a whole number from 0")
	}
	change.Identity = table.Identity{App: app, Version: number}
	return change, nil
}

// newUpkeep is newChange for a statement that writes no rows of a job, so that it does not use up the job's txnVersion.
func (s *Statement) newUpkeep(operation string) *table.Change {
	return &table.Change{Operation: operation, Parameters: map[string]string{}, Note: conf.UserMetadata.Get(s.host.Query.Env.Settings)}
}

// isApplied reports whether a change is to be skipped, and then says so.
func (s *Statement) isApplied(t table.Logged, change *table.Change) bool {
	if !t.HasApplied(change.Identity) {
		return false
	}
	s.host.Query.Warn(fmt.Sprintf("nothing was written, as the table already has version %d of %q", change.Identity.Version, change.Identity.App))
	return true
}

// rowsOf returns some Go values as a result.
func rowsOf[T any](values ...T) (Result, error) {
	encoder, err := encode.NewEncoder[T]()
	if err != nil {
		return Result{}, err
	}
	r := Result{Schema: encoder.Schema, Rows: encoder.NewBatch()}
	return r, encoder.Append(r.Rows, values)
}
