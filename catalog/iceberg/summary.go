package iceberg

import (
	"strconv"

	ice "github.com/apache/iceberg-go"

	"github.com/flint/flint/catalog/table"
)

const operationKey = "operation"

// figures is what the summary of a snapshot counts of some files, by the ends of its keys.
type figures map[string]int64

func (f figures) add(content ice.ManifestEntryContent, rows, size int64) {
	f["files-size"] += size
	switch content {
	case ice.EntryContentData:
		f["data-files"]++
		f["records"] += rows
	case ice.EntryContentPosDeletes:
		f["delete-files"]++
		f["position-deletes"] += rows
	case ice.EntryContentEqDeletes:
		f["delete-files"]++
		f["equality-deletes"] += rows
	}
}

// removalVerbs has the start of the key for what is removed of each figure.
var removalVerbs = map[string]string{
	"data-files": "deleted-", "records": "deleted-", "files-size": "removed-", "delete-files": "removed-",
	"position-deletes": "removed-", "equality-deletes": "removed-",
}

// summarize gives a total only if the parent, which may be nil, has it.
func (x *transaction) summarize(parent *snapshot, removed []*file) map[string]string {
	summary := map[string]string{operationKey: "overwrite", "engine-name": "flint"}
	if len(removed) == 0 && x.change.Replaces == table.ReplaceNone {
		summary[operationKey] = "append"
	} else if len(x.added) == 0 {
		summary[operationKey] = "delete"
	}
	more, less := figures{}, figures{}
	for _, f := range x.added {
		more.add(f.ContentType(), f.Count(), f.FileSizeBytes())
	}
	for _, f := range removed {
		less.add(f.content, f.rows, f.size)
	}
	for name, verb := range removalVerbs {
		if more[name] > 0 {
			summary["added-"+name] = strconv.FormatInt(more[name], 10)
		}
		if less[name] > 0 {
			summary[verb+name] = strconv.FormatInt(less[name], 10)
		}
		before, err := strconv.ParseInt(valueOf(parent).Summary["total-"+name], 10, 64)
		if err == nil || parent == nil {
			summary["total-"+name] = strconv.FormatInt(before+more[name]-less[name], 10)
		}
	}
	return summary
}
