package delta

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"slices"
	"time"

	"github.com/flint/flint/format"
	"github.com/flint/flint/internal/conf"
	"github.com/flint/flint/internal/encode"
	"github.com/flint/flint/storage/store"
)

// checkpointGroupRows is the size of a checkpoint's row groups, which are read in parallel.
const checkpointGroupRows = 1 << 14

// state returns the actions that make the snapshot, less the tombstones that have expired.
func (s *snapshot) state(now time.Time) ([]stateAction, error) {
	retention, err := s.definition.duration(deletedFileRetention)
	described := *s.metadata
	described.fillEmpty()
	actions := []stateAction{{Protocol: s.protocol}, {Metadata: &described}}
	for _, app := range slices.Sorted(maps.Keys(s.txns)) {
		actions = append(actions, stateAction{Txn: s.txns[app]})
	}
	for _, name := range slices.Sorted(maps.Keys(s.domains)) {
		actions = append(actions, stateAction{Domain: s.domains[name]})
	}
	for _, file := range s.files {
		kept := *file.add
		kept.DataChange = false
		kept.PartitionValues = orEmpty(kept.PartitionValues)
		actions = append(actions, stateAction{Add: &kept})
	}
	for _, t := range s.tombstones {
		if valueOf(t.DeletionTimestamp) > now.Add(-retention).UnixMilli() {
			kept := *t.remove
			kept.DataChange = false
			actions = append(actions, stateAction{Remove: &kept})
		}
	}
	return actions, err
}

func encodeCheckpoint(actions []stateAction) ([]byte, error) {
	rows, err := encode.NewEncoder[stateAction]()
	if err != nil {
		return nil, err
	}
	encoding, err := format.NewEncoding("parquet", rows.Schema, nil, conf.Settings{})
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	file := encoding.NewFile()
	encoder := encoding.NewEncoder(nil)
	for group := range slices.Chunk(actions, checkpointGroupRows) {
		batch := rows.NewBatch()
		if err := rows.Append(batch, group); err != nil {
			return nil, err
		}
		piece, err := encoder.Encode(batch)
		if err != nil {
			return nil, err
		}
		if err := file.Append(&out, piece); err != nil {
			return nil, err
		}
	}
	err = file.Finish(&out)
	return out.Bytes(), err
}

func (l log) put(ctx context.Context, name string, data []byte, mode store.Mode) error {
	return l.Storage.Put(ctx, l.pathOf(name), io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data))), mode)
}

// writeCheckpoint writes a classic one, which every reader knows.
func (s *snapshot) writeCheckpoint(ctx context.Context) error {
	actions, err := s.state(time.Now())
	if err != nil {
		return err
	}
	data, err := encodeCheckpoint(actions)
	if err != nil {
		return err
	}
	err = s.put(ctx, versionName(s.version)+".checkpoint.parquet", data, store.IfAbsent)
	if errors.Is(err, fs.ErrExist) {
		return nil
	}
	if err != nil {
		return err
	}
	return s.put(ctx, lastCheckpointName, fmt.Appendf(nil, `{"version":%d,"size":%d}`, s.version, len(actions)), store.Replace)
}
