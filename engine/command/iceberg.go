package command

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/flint/flint/catalog/table"
	"github.com/flint/flint/catalog/warehouse"
	"github.com/flint/flint/format"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/logical/analyzer"
	"github.com/flint/flint/logical/unresolved"
	"github.com/flint/flint/sql"
	"github.com/flint/flint/types"
)

// isIcebergPath reports whether some parts start with iceberg.`path`, and not with a catalog or a database of that name.
func (s *Statement) isIcebergPath(parts []string) bool {
	if len(parts) < 2 || len(parts) > 3 || !strings.EqualFold(parts[0], warehouse.IcebergFormat) {
		return false
	}
	if strings.ContainsAny(parts[1], `/\`) {
		return true
	}
	_, err := s.warehouse.Database(warehouse.IcebergFormat)
	return err != nil && s.catalogCalled(parts[0]) == "" && s.host.Query.Namespace == nil
}

// once gives the same snapshot of a table each time.
func (s *Statement) once(key string, open func() (table.Versioned, error)) (table.Versioned, error) {
	if known := s.icebergs[key]; known != nil {
		return known, nil
	}
	t, err := open()
	if err == nil {
		s.icebergs[key] = t
	}
	return t, err
}

func (s *Statement) openIcebergPath(ctx context.Context, path string) (table.Versioned, error) {
	lake, lakeErr := s.lake()
	path, err := s.fixedPath(path)
	if err := cmp.Or(lakeErr, err); err != nil {
		return nil, err
	}
	return s.once(path, func() (table.Versioned, error) { return lake.Open(ctx, s.tableEnv(), path) })
}

// loadIceberg takes a whole name.
func (s *Statement) loadIceberg(ctx context.Context, name []string) (table.Versioned, error) {
	c, err := s.catalogOf(name)
	if err != nil {
		return nil, err
	}
	return s.once(spelt(name), func() (table.Versioned, error) { return c.Load(ctx, name[1:]) })
}

// findIceberg returns nil if some parts name anything else.
func (s *Statement) findIceberg(ctx context.Context, parts []string) (table.Versioned, error) {
	if s.isIcebergPath(parts) && len(parts) == 2 {
		return s.openIcebergPath(ctx, parts[1])
	}
	if name := s.newScope().outsideTable(parts); name != nil {
		return s.loadIceberg(ctx, name)
	}
	return nil, nil
}

// findAny is find for a statement that suits an Iceberg table too.
func (s *Statement) findAny(ctx context.Context, parts []string) (*warehouse.Table, error) {
	t, err := s.findIceberg(ctx, parts)
	if err != nil {
		return nil, err
	}
	if t == nil {
		return s.find(ctx, parts)
	}
	return t.Definition(), nil
}

// icebergName returns the whole name that a DataFrame's reader or writer gives in place of a path, or nil.
func (s *Statement) icebergName(path string, in current) []string {
	parts, err := sql.ParseName(path)
	if err != nil || strings.ContainsAny(path, `/\`) {
		return nil
	}
	return s.outsideName(parts, in)
}

// icebergFiles reads a table by its path, which may end with # and the name of a listing.
func (s *scope) icebergFiles(ctx context.Context, n *unresolved.Files) (*analyzer.Relation, error) {
	if len(n.Paths) != 1 || n.FS != nil || n.Schema != nil {
		return nil, types.UnsupportedFeature.Errorf("an Iceberg table is read from one path, on a disk or in a store, with its own columns")
	}
	if name := s.icebergName(n.Paths[0], s.current); name != nil {
		return s.icebergTable(ctx, name, n.Options)
	}
	path, part := n.Paths[0], ""
	if at := strings.LastIndexByte(path, '#'); at > 0 && isPartOfTable(path[at+1:]) {
		part = path[at+1:]
		path = path[:at]
	}
	t, err := s.openIcebergPath(ctx, s.withWholePaths(&unresolved.Files{Paths: []string{path}}).Paths[0])
	if err != nil {
		return nil, err
	}
	return s.icebergRelation(ctx, t, part, n.Options)
}

// isPartOfTable reports whether a word after the name of a table may be a listing or a version.
func isPartOfTable(word string) bool {
	_, isVersion := versionIn(word)
	return isVersion || slices.Contains(table.Listings, strings.ToLower(word))
}

func versionIn(word string) (string, bool) {
	for _, prefix := range []string{"branch_", "tag_", "snapshot_id_"} {
		if name, ok := strings.CutPrefix(word, prefix); ok {
			return name, true
		}
	}
	return "", false
}

// icebergTable reads a table, or a part of one, by its whole name.
func (s *scope) icebergTable(ctx context.Context, name []string, options unresolved.Options) (*analyzer.Relation, error) {
	last := len(name) - 1
	t, err := s.loadIceberg(ctx, name)
	part := ""
	// Not every catalog takes a namespace of several parts, to tell that it has none.
	if err != nil && last >= 3 && isPartOfTable(name[last]) {
		part = name[last]
		t, err = s.loadIceberg(ctx, name[:last])
	}
	if err != nil {
		return nil, err
	}
	found, err := s.icebergRelation(ctx, t, part, options)
	if err == nil {
		found.Name = name
	}
	return found, err
}

func (s *scope) icebergRelation(ctx context.Context, t table.Versioned, part string, options unresolved.Options) (*analyzer.Relation, error) {
	name, isVersion := versionIn(part)
	version, err := s.icebergVersion(format.NewOptions(options), name)
	if err == nil && version != (table.Version{}) {
		t, err = t.At(version)
	}
	if err != nil {
		return nil, err
	}
	if part != "" && !isVersion {
		listing, err := t.Listing(ctx, strings.ToLower(part))
		if err == nil {
			s.trace.note(uuid.NewString()) // so that a cache of it is never taken for current
		}
		return &analyzer.Relation{Source: listing}, err
	}
	rows, err := t.Rows(ctx, false)
	source, err := s.track(rows.Source, err)
	if rows.Deletes == nil || err != nil {
		return &analyzer.Relation{Source: source}, err
	}
	return &analyzer.Relation{Plan: undeleted(rows, format.Names(t.Definition().Schema()))}, nil
}

// icebergVersion returns the one that a name or some options choose, or the zero Version.
func (s *Statement) icebergVersion(options *format.Options, name string) (version table.Version, _ error) {
	for _, key := range []string{"start-snapshot-id", "end-snapshot-id", "start-timestamp", "end-timestamp", analyzer.FeedOption,
		format.HintsOption, "modifiedAfter", "modifiedBefore"} {
		if options.Has(key) {
			return version, format.ErrOption.Errorf("Flint does not read an Iceberg table with the option %s", key)
		}
	}
	version.Name = name
	given := vector.OneIf(name != "")
	for _, key := range []string{analyzer.VersionOption, "snapshot-id", "branch", "tag"} {
		if options.Has(key) {
			version.Name = cmp.Or(options.Text(key, ""), "''")
			given++
		}
	}
	if options.Has("as-of-timestamp") {
		version.Time = new(time.UnixMilli(int64(options.Int("as-of-timestamp", 0))))
		given++
	}
	if options.Has(analyzer.TimestampOption) {
		at, err := s.timeOf(options.Text(analyzer.TimestampOption, ""))
		if err != nil {
			return version, err
		}
		version.Time = &at
		given++
	}
	if given > 1 {
		return version, errTimeTravel.Errorf("give one snapshot, tag, branch or time")
	}
	return version, options.Err()
}
