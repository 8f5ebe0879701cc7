package command

import (
	"context"
	"path/filepath"

	"github.com/flint/flint/catalog/folder/write"
	"github.com/flint/flint/catalog/warehouse"
	"github.com/flint/flint/logical/unresolved"
	"github.com/flint/flint/storage/commit"
	"github.com/flint/flint/types"
)

// renamePartition moves the files of a partition to another folder, in one commit.
func (s *Statement) renamePartition(ctx context.Context, t *warehouse.Table, n *unresolved.RenamePartition) error {
	if err := mustBePartitioned(t); err != nil {
		return err
	} else if t.Kind != warehouse.Managed {
		return types.UnsupportedFeature.Errorf("the partitions of the external table %s are its folders, which RENAME "+
			"does not move", t.Name)
	}
	return s.changeFiles(ctx, t, func(folder write.Folder, change *commit.Change) error {
		from, sources, err := s.findPartition(ctx, t, n.From)
		if err != nil {
			return err
		}
		to, taken, err := s.findPartition(ctx, t, n.To)
		switch {
		case err != nil:
			return err
		case len(sources) == 0:
			return noPartition(t, from)
		case len(taken) > 0:
			return partitionExists(t, taken[0])
		case len(sources) > 1: // their files could have the same names
			return types.UnsupportedFeature.Errorf("the partition is in both %s and %s", sources[0].Path, sources[1].Path)
		}
		return moveFiles(ctx, change, folder, sources[0].Path, filepath.Join(to.folders()...))
	})
}

// moveFiles adds to a change the move of all that is in one part of a folder to a part that does not exist.
func moveFiles(ctx context.Context, change *commit.Change, folder write.Folder, from, to string) error {
	plain, _, err := folder.Contents(ctx, from)
	if err != nil {
		return err
	}
	change.Make = append(change.Make, to)
	for _, path := range plain {
		change.Add = append(change.Add, commit.Move{From: path, To: to + path[len(from):]})
	}
	return write.Clear(ctx, change, folder, from, false)
}
