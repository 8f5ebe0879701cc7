package delta

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"sync"

	"github.com/flint/flint/storage/store"
)

// snapshot is a table at one version. It never changes once it is complete, so statements share it.
type snapshot struct {
	log
	// version is -1 before the table exists.
	version int64
	// mark is the log file of the version, by which the table is told from another that has taken its place.
	mark     store.Info
	protocol *protocol
	metadata *metadata
	// files are in the order in which they were added.
	files      []liveFile
	tombstones []tombstone
	txns       map[string]*txn
	domains    map[string]*domain

	definition *definition
	// mu guards manifest, which is made when the snapshot is first scanned.
	mu       sync.Mutex
	manifest *manifest
}

// fileKey tells the files of a table apart. One with other rows deleted counts as another.
type fileKey struct{ location, vector string }

type liveFile struct {
	*add
	key fileKey
}

type tombstone struct {
	*remove
	key fileKey
}

func (l log) live(a *add) liveFile {
	return liveFile{a, fileKey{locate(l.Path, a.Path), a.DeletionVector.id()}}
}

func (l log) dead(r *remove) tombstone {
	return tombstone{r, fileKey{locate(l.Path, r.Path), r.DeletionVector.id()}}
}

func (s *snapshot) isMarkedBy(info store.Info) bool {
	return info.Path == s.mark.Path && info.Size == s.mark.Size && info.Version == s.mark.Version
}

// isIn reports whether a listing is of the log that the snapshot was read from.
func (s *snapshot) isIn(found listing) bool {
	return s.isMarkedBy(found.commits[s.version]) || slices.ContainsFunc(found.checkpoints[s.version], s.isMarkedBy)
}

// fromCheckpoint is quicker than a replay, since no two actions of a checkpoint are about one file.
func (l log) fromCheckpoint(version int64, actions []action) *snapshot {
	s := &snapshot{log: l, version: version, txns: map[string]*txn{}, domains: map[string]*domain{}}
	s.files = make([]liveFile, 0, len(actions))
	for _, a := range actions {
		if a.Add != nil {
			s.files = append(s.files, l.live(a.Add))
		} else if a.Remove != nil {
			s.tombstones = append(s.tombstones, l.dead(a.Remove))
		}
		s.applyToState(a)
	}
	return s
}

// applyToState takes in an action that is not about a file.
func (s *snapshot) applyToState(a action) {
	s.protocol = cmp.Or(a.Protocol, s.protocol)
	s.metadata = cmp.Or(a.Metadata, s.metadata)
	if a.Txn != nil {
		s.txns[a.Txn.AppID] = a.Txn
	}
	if a.Domain != nil && a.Domain.Removed {
		delete(s.domains, a.Domain.Domain)
	} else if a.Domain != nil {
		s.domains[a.Domain.Domain] = a.Domain
	}
}

// after returns the snapshot that some further commits make.
func (s *snapshot) after(commits [][]action) *snapshot {
	next := &snapshot{
		log: s.log, version: s.version + int64(len(commits)), protocol: s.protocol, metadata: s.metadata,
		txns: orEmpty(maps.Clone(s.txns)), domains: orEmpty(maps.Clone(s.domains)), definition: s.definition,
	}
	var files []liveFile
	var tombstones []tombstone
	// newest has the last action about each file. Within a commit, an add wins.
	newest := map[fileKey]stateAction{}
	for _, actions := range commits {
		for _, a := range actions {
			next.applyToState(a)
			if a.Remove != nil {
				tombstones = append(tombstones, s.dead(a.Remove))
				newest[tombstones[len(tombstones)-1].key] = stateAction{Remove: a.Remove}
			}
		}
		for _, a := range actions {
			if a.Add != nil {
				files = append(files, s.live(a.Add))
				newest[files[len(files)-1].key] = stateAction{Add: a.Add}
			}
		}
	}
	next.files = slices.DeleteFunc(slices.Concat(s.files, files), func(f liveFile) bool {
		last, isTouched := newest[f.key]
		return isTouched && last.Add != f.add
	})
	next.tombstones = slices.DeleteFunc(slices.Concat(s.tombstones, tombstones), func(t tombstone) bool {
		last, isTouched := newest[t.key]
		return isTouched && last.Remove != t.remove
	})
	return next
}

// complete checks that the table can be read, and finds its columns.
func (s *snapshot) complete() (err error) {
	if s.protocol != nil {
		if err := s.protocol.checkReadable(s.Path); err != nil {
			return err
		}
	}
	if s.protocol == nil || s.metadata == nil {
		return damaged(s.folder(), errors.New("it lacks the table's protocol or its metadata"))
	}
	if s.definition == nil || s.definition.metadata != s.metadata || s.definition.protocol != s.protocol {
		s.definition, err = newDefinition(s.Path, s.metadata, s.protocol)
	}
	return err
}
