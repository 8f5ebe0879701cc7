package delta

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/flint/flint/format"
	"github.com/flint/flint/format/json"
	"github.com/flint/flint/format/parquet"
	"github.com/flint/flint/internal/conf"
	"github.com/flint/flint/internal/encode"
	"github.com/flint/flint/internal/parallel"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/storage"
	"github.com/flint/flint/storage/store"
	"github.com/flint/flint/types"
)

// readCheckpoint returns the actions in the parts of a checkpoint, and in their sidecars.
func (l log) readCheckpoint(ctx context.Context, parts []store.Info) ([]action, error) {
	actions, err := l.readParts(ctx, parts)
	if err != nil {
		return nil, err
	}
	var sidecars []store.Info
	for _, a := range actions {
		if a.Sidecar == nil {
			continue
		}
		// The specification has sidecars in this folder, so a table that was moved still finds them.
		path := storage.Join(l.pathOf("_sidecars"), filepath.Base(locate("", a.Sidecar.Path)))
		info, err := l.Storage.Stat(ctx, path)
		if err != nil {
			return nil, storage.ReadError(path, err)
		}
		sidecars = append(sidecars, info)
	}
	more, err := l.readParts(ctx, sidecars)
	return append(actions, more...), err
}

func (l log) readParts(ctx context.Context, parts []store.Info) ([]action, error) {
	perPart, err := parallel.Map(ctx, parts, func(part store.Info) ([]action, error) {
		if strings.HasSuffix(part.Path, ".json") {
			return l.readActions(ctx, part)
		}
		return readParquetActions(ctx, l.Storage.File(part))
	})
	return slices.Concat(perPart...), err
}

// parsedStats is the field of an add that holds its statistics as a struct.
const parsedStats = "stats_parsed"

// actionColumns returns the columns to read of a checkpoint that has some others.
func actionColumns(stored types.Schema) (types.Schema, error) {
	encoder, err := encode.NewEncoder[action]()
	if err != nil {
		return nil, err
	}
	columns := slices.Clone(encoder.Schema)
	if at := stored.Index("add"); at >= 0 {
		fields := stored[at].Type.Fields()
		if parsed := fields.Index(parsedStats); parsed >= 0 && fields.Index("stats") < 0 {
			adds := &columns[columns.Index("add")]
			adds.Type = types.Struct(append(slices.Clone(adds.Type.Fields()), fields[parsed])...)
		}
	}
	return columns, nil
}

func readParquetActions(ctx context.Context, file storage.File) ([]action, error) {
	decoding := parquet.NewPlainFormat(nil)
	stored, err := decoding.Schema(ctx, []storage.File{file}, false, nil)
	if err != nil {
		return nil, err
	}
	if stored == nil {
		return nil, damaged(file.Path, errors.New("it is empty"))
	}
	scan := &format.Scan{BatchRows: 4096}
	if scan.Columns, err = actionColumns(stored); err != nil {
		return nil, err
	}
	groups, err := decoding.Splits(ctx, file, scan)
	if err != nil {
		return nil, err
	}
	perGroup, err := parallel.Map(ctx, groups, func(group format.Split) ([]action, error) {
		reader := decoding.NewReader(scan, nil)
		defer func() { _ = reader.Close() }()
		if err := reader.Open(ctx, group); err != nil {
			return nil, err
		}
		return decodeActions(reader, scan.Columns, file.Path)
	})
	return slices.Concat(perGroup...), err
}

func decodeActions(reader format.Reader, columns types.Schema, path string) (actions []action, _ error) {
	decoder, err := encode.NewDecoder[action](columns, time.UTC)
	if err != nil {
		return nil, err
	}
	run := make([]*vector.Vector, len(columns))
	for {
		n, err := reader.Next()
		if n == 0 || err != nil {
			return actions, err
		}
		for i, column := range columns {
			read, err := reader.Column(i, nil, false)
			if err != nil {
				return nil, err
			}
			run[i] = read.Flat(vector.New(column.Type))
		}
		actions, err = decoder.Append(actions, run, vector.Sequence(n))
		if err != nil {
			return nil, damaged(path, err)
		}
		added := actions[len(actions)-n:]
		for i := range added {
			if err := added[i].check(); err != nil {
				return nil, damaged(path, err)
			}
		}
		takeParsedStats(added, run[columns.Index("add")])
	}
}

// takeParsedStats gives some actions their statistics as text, if the column of their adds has them as a struct.
func takeParsedStats(actions []action, adds *vector.Vector) {
	at := adds.Type.Fields().Index(parsedStats)
	if at < 0 {
		return
	}
	parsed := adds.Children[at]
	appendJSON := json.NewCellWriter(parsed.Type, format.NewOptions(map[string]string{"timeZone": "UTC"}), conf.Settings{})
	for row, a := range actions {
		if a.Add != nil && !parsed.IsNull(row) {
			a.Add.Stats = new(string(appendJSON(nil, parsed, row)))
		}
	}
}
