package delta

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"runtime"
	"slices"

	"github.com/flint/flint/internal/parallel"
)

// The fields have the names that the protocol gives them, in JSON and in a checkpoint's columns alike. Times are in
// milliseconds since 1970.

// stateAction is a row of a checkpoint. Exactly one field is set.
type stateAction struct {
	Txn      *txn      `json:"txn,omitempty" flint:"txn"`
	Add      *add      `json:"add,omitempty" flint:"add"`
	Remove   *remove   `json:"remove,omitempty" flint:"remove"`
	Metadata *metadata `json:"metaData,omitempty" flint:"metaData"`
	Protocol *protocol `json:"protocol,omitempty" flint:"protocol"`
	Domain   *domain   `json:"domainMetadata,omitempty" flint:"domainMetadata"`
}

// action is a line of a commit. It has at most one field set.
type action struct {
	stateAction
	Sidecar    *sidecar    `json:"sidecar,omitempty" flint:"sidecar"`
	Change     *changeFile `json:"cdc,omitempty" flint:"-"`
	CommitInfo commitInfo  `json:"commitInfo,omitempty" flint:"-"`
}

// nullableTexts is a map whose values may be null.
type nullableTexts = map[string]*string

type add struct {
	Path                    string          `json:"path" flint:"path"`
	PartitionValues         nullableTexts   `json:"partitionValues" flint:"partitionValues"`
	Size                    int64           `json:"size" flint:"size"`
	ModificationTime        int64           `json:"modificationTime" flint:"modificationTime"`
	DataChange              bool            `json:"dataChange" flint:"dataChange"`
	Stats                   *string         `json:"stats,omitempty" flint:"stats"`
	Tags                    nullableTexts   `json:"tags,omitempty" flint:"tags"`
	DeletionVector          *deletionVector `json:"deletionVector,omitempty" flint:"deletionVector"`
	BaseRowID               *int64          `json:"baseRowId,omitempty" flint:"baseRowId"`
	DefaultRowCommitVersion *int64          `json:"defaultRowCommitVersion,omitempty" flint:"defaultRowCommitVersion"`
}

// remove has no partition values in a checkpoint, where it only serves VACUUM. If one is NULL there, delta-rs writes
// a column that is not valid Parquet, and cannot make its next checkpoint from a valid one.
type remove struct {
	Path                 string          `json:"path" flint:"path"`
	DeletionTimestamp    *int64          `json:"deletionTimestamp,omitempty" flint:"deletionTimestamp"`
	DataChange           bool            `json:"dataChange" flint:"dataChange"`
	ExtendedFileMetadata *bool           `json:"extendedFileMetadata,omitempty" flint:"-"`
	PartitionValues      nullableTexts   `json:"partitionValues" flint:"-"`
	Size                 *int64          `json:"size,omitempty" flint:"size"`
	DeletionVector       *deletionVector `json:"deletionVector,omitempty" flint:"deletionVector"`
}

type changeFile struct {
	Path            string        `json:"path"`
	PartitionValues nullableTexts `json:"partitionValues"`
	Size            int64         `json:"size"`
	DataChange      bool          `json:"dataChange"`
}

type metadata struct {
	ID               string            `json:"id" flint:"id"`
	Name             *string           `json:"name,omitempty" flint:"name"`
	Description      *string           `json:"description,omitempty" flint:"description"`
	Format           fileFormat        `json:"format" flint:"format"`
	SchemaString     string            `json:"schemaString" flint:"schemaString"`
	PartitionColumns []string          `json:"partitionColumns" flint:"partitionColumns"`
	Configuration    map[string]string `json:"configuration" flint:"configuration"`
	CreatedTime      *int64            `json:"createdTime,omitempty" flint:"createdTime"`
}

type fileFormat struct {
	Provider string            `json:"provider" flint:"provider"`
	Options  map[string]string `json:"options" flint:"options"`
}

type txn struct {
	AppID       string `json:"appId" flint:"appId"`
	Version     int64  `json:"version" flint:"version"`
	LastUpdated *int64 `json:"lastUpdated,omitempty" flint:"lastUpdated"`
}

type domain struct {
	Domain        string `json:"domain" flint:"domain"`
	Configuration string `json:"configuration" flint:"configuration"`
	Removed       bool   `json:"removed" flint:"removed"`
}

type sidecar struct {
	Path string `json:"path" flint:"path"`
}

// commitInfo has no fixed form.
type commitInfo map[string]json.RawMessage

// Keys of a commitInfo. The last is Flint's own: how many actions its commit has, by which one that was cut short is known.
const (
	infoTime    = "inCommitTimestamp"
	infoID      = "txnId"
	infoActions = "flintActions"
)

// infoValue returns nil for a key that is absent or null, or whose value is of another type.
func infoValue[T any](info commitInfo, key string) (value *T) {
	if json.Unmarshal(info[key], &value) != nil {
		return nil
	}
	return value
}

func setInfo[T any](info commitInfo, key string, value T) {
	info[key], _ = json.Marshal(value) // it is only given plain data
}

// valueOf returns the zero value for nil.
func valueOf[T any](pointer *T) (value T) {
	if pointer == nil {
		return value
	}
	return *pointer
}

// removal returns the action that ends a file.
func (a *add) removal(now int64, changesData bool) *remove {
	return &remove{
		Path: a.Path, DeletionTimestamp: &now, DataChange: changesData, ExtendedFileMetadata: new(true),
		PartitionValues: orEmpty(a.PartitionValues), Size: &a.Size, DeletionVector: a.DeletionVector,
	}
}

// orEmpty is for the maps that must not be written as null.
func orEmpty[V any](m map[string]V) map[string]V {
	if m == nil {
		return map[string]V{}
	}
	return m
}

func (a *action) isKnown() bool {
	return a.stateAction != stateAction{} || a.Sidecar != nil || a.Change != nil || a.CommitInfo != nil
}

func (a *action) check() error {
	if a.Add != nil && a.Add.Path == "" || a.Remove != nil && a.Remove.Path == "" || a.Change != nil && a.Change.Path == "" {
		return errors.New("a file has no path")
	}
	return nil
}

// linesPerTask is how much of a large commit is parsed together.
const linesPerTask = 1024

// parseActions reads a commit, or a checkpoint in JSON. It leaves out the actions that it does not know.
func parseActions(ctx context.Context, data []byte) ([]action, error) {
	lines := slices.DeleteFunc(bytes.Split(data, []byte("\n")), func(line []byte) bool { return len(bytes.TrimSpace(line)) == 0 })
	actions := make([]action, len(lines))
	tasks := (len(lines) + linesPerTask - 1) / linesPerTask
	err := parallel.Each(ctx, tasks, runtime.GOMAXPROCS(0), func(_ context.Context, task int) error {
		for i := task * linesPerTask; i < min(len(lines), (task+1)*linesPerTask); i++ {
			if err := cmp.Or(json.Unmarshal(lines[i], &actions[i]), actions[i].check()); err != nil {
				return fmt.Errorf("action %d: %w", i+1, err)
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	if len(lines) == 0 {
		return nil, errors.New("it is empty")
	}
	actions = slices.DeleteFunc(actions, func(a action) bool { return !a.isKnown() })
	if written := valueOf(infoValue[int](infoOf(actions), infoActions)); len(actions) < written {
		return nil, fmt.Errorf("it has only %d of its %d actions", len(actions), written)
	}
	return actions, nil
}

// infoOf returns nil for a commit that has none.
func infoOf(actions []action) commitInfo {
	for _, a := range actions {
		if a.CommitInfo != nil {
			return a.CommitInfo
		}
	}
	return nil
}

func formatActions(actions []action) ([]byte, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	for _, a := range actions {
		if err := encoder.Encode(a); err != nil {
			return nil, err
		}
	}
	return out.Bytes(), nil
}
