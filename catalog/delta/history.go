package delta

import (
	"context"
	"slices"
	"time"

	"github.com/flint/flint/catalog/warehouse"
	"github.com/flint/flint/format"
	"github.com/flint/flint/internal/parallel"
	"github.com/flint/flint/internal/redact"
	"github.com/flint/flint/storage"
)

// Commit is a row of DESCRIBE HISTORY.
type Commit struct {
	Version             int64             `flint:"version"`
	Timestamp           time.Time         `flint:"timestamp"`
	UserID              *string           `flint:"userId"`
	UserName            *string           `flint:"userName"`
	Operation           *string           `flint:"operation"`
	OperationParameters map[string]string `flint:"operationParameters"`
	ReadVersion         *int64            `flint:"readVersion"`
	IsolationLevel      *string           `flint:"isolationLevel"`
	IsBlindAppend       *bool             `flint:"isBlindAppend"`
	OperationMetrics    map[string]string `flint:"operationMetrics"`
	UserMetadata        *string           `flint:"userMetadata"`
	EngineInfo          *string           `flint:"engineInfo"`
}

// History returns the commits that the log still has, the latest first. A limit of 0 is none.
func (t *Table) History(ctx context.Context, limit int) ([]Commit, error) {
	line, err := t.base.timeline(ctx)
	if err != nil {
		return nil, err
	}
	var files []storage.File
	for version := line.version; version >= line.first && (limit == 0 || len(files) < limit); version-- {
		files = append(files, line.Storage.File(line.commits[version]))
	}
	history := make([]Commit, len(files))
	return history, parallel.Each(ctx, len(files), storage.ReadersFor(files), func(ctx context.Context, i int) error {
		actions, err := line.readActions(ctx, files[i].Info)
		version := line.version - int64(i)
		info := infoOf(actions)
		history[i] = Commit{
			Version: version, Timestamp: line.timeOf(version, actions),
			UserID: infoValue[string](info, "userId"), UserName: infoValue[string](info, "userName"),
			Operation: infoValue[string](info, "operation"), OperationParameters: textsIn(info, "operationParameters"),
			ReadVersion: infoValue[int64](info, "readVersion"), IsolationLevel: infoValue[string](info, "isolationLevel"),
			IsBlindAppend: infoValue[bool](info, "isBlindAppend"), OperationMetrics: textsIn(info, "operationMetrics"),
			UserMetadata: infoValue[string](info, "userMetadata"), EngineInfo: infoValue[string](info, "engineInfo"),
		}
		return err
	})
}

// textsIn returns the members of an object in a commit's information: strings as they are, and others as JSON.
func textsIn(info commitInfo, key string) map[string]string {
	object := valueOf(infoValue[members](info, key))
	texts := make(map[string]string, len(object))
	for name, value := range object {
		texts[name] = string(value)
		if text := infoValue[string](object, name); text != nil {
			texts[name] = *text
		}
		texts[name] = redact.URLs(texts[name])
	}
	return texts
}

// Detail is the row of DESCRIBE DETAIL.
type Detail struct {
	Format           string            `flint:"format"`
	ID               string            `flint:"id"`
	Name             *string           `flint:"name"`
	Description      *string           `flint:"description"`
	Location         string            `flint:"location"`
	CreatedAt        *time.Time        `flint:"createdAt"`
	LastModified     time.Time         `flint:"lastModified"`
	PartitionColumns []string          `flint:"partitionColumns"`
	NumFiles         int64             `flint:"numFiles"`
	SizeInBytes      int64             `flint:"sizeInBytes"`
	Properties       map[string]string `flint:"properties"`
	MinReaderVersion int32             `flint:"minReaderVersion"`
	MinWriterVersion int32             `flint:"minWriterVersion"`
	TableFeatures    []string          `flint:"tableFeatures"`
}

// Detail describes the table.
func (t *Table) Detail() Detail {
	d := Detail{
		Format: warehouse.DeltaFormat, ID: t.metadata.ID, Name: t.metadata.Name, Description: t.metadata.Description,
		Location: storage.URLOf(t.base.Path), LastModified: t.base.mark.Modified.Truncate(time.Millisecond),
		PartitionColumns: format.Names(t.partitions), NumFiles: int64(len(t.base.files)), SizeInBytes: sizeOf(t.base.files),
		Properties: map[string]string{}, MinReaderVersion: t.protocol.MinReaderVersion,
		MinWriterVersion: t.protocol.MinWriterVersion, TableFeatures: t.protocol.featureNames(),
	}
	slices.Sort(d.TableFeatures)
	if t.stored.Name.Table != "" {
		d.Name = new("spark_catalog." + t.shownName())
	}
	if created := t.metadata.CreatedTime; created != nil {
		d.CreatedAt = new(time.UnixMilli(*created))
	}
	for key, value := range t.metadata.Configuration {
		d.Properties[key] = redact.Value(key, value)
	}
	return d
}

func sizeOf(files []liveFile) (bytes int64) {
	for _, file := range files {
		bytes += file.Size
	}
	return bytes
}
