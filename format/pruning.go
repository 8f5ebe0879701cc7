package format

import (
	"fmt"
	"strings"
	"sync/atomic"
)

// Pruning counts what a source passes over as it makes the splits of a scan. It is safe for concurrent use.
type Pruning struct {
	// Folders are the partitions that are listed only if they are wanted, so Files leaves out those of UnlistedFolders.
	Folders, UnlistedFolders atomic.Int64
	// ByPartition, ByBounds and ByMetadata are those of Files that are not opened. Each counts for its first reason.
	Files, ByPartition, ByBounds, ByMetadata atomic.Int64
	// RowGroups are those of the files that are opened.
	RowGroups, SkippedRowGroups atomic.Int64
}

// Notes puts the counts in words, for each kind of thing that the source has.
func (p *Pruning) Notes() (notes []string) {
	if all := p.Folders.Load(); all > 0 {
		notes = append(notes, fmt.Sprintf("skipped %d of %d folders unlisted", p.UnlistedFolders.Load(), all))
	}
	if p.Files.Load() > 0 {
		notes = append(notes, p.noteOnFiles())
	}
	if all := p.RowGroups.Load(); all > 0 {
		notes = append(notes, fmt.Sprintf("skipped %d of %d row groups", p.SkippedRowGroups.Load(), all))
	}
	return notes
}

func (p *Pruning) noteOnFiles() string {
	var skipped int64
	var reasons []string
	add := func(files int64, reason string) {
		if files > 0 {
			skipped += files
			reasons = append(reasons, fmt.Sprintf("%d by %s", files, reason))
		}
	}
	add(p.ByPartition.Load(), "partition")
	add(p.ByBounds.Load(), "the table's bounds")
	add(p.ByMetadata.Load(), "_metadata")
	note := fmt.Sprintf("skipped %d of %d files", skipped, p.Files.Load())
	if skipped > 0 {
		note += " (" + strings.Join(reasons, ", ") + ")"
	}
	return note
}

// Counts returns the scan's Pruning, or one that nobody reads.
func (s *Scan) Counts() *Pruning {
	if s.Pruning == nil {
		return &Pruning{}
	}
	return s.Pruning
}
