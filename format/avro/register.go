package avro

import (
	"bytes"
	"context"

	"github.com/flint/flint/format"
	"github.com/flint/flint/format/sequential"
)

func init() {
	format.Register(&format.Format{
		Name:          "avro",
		Extensions:    []string{".avro"},
		Recognizes:    func(head []byte) bool { return bytes.HasPrefix(head, []byte("Obj\x01")) },
		Options:       "mergeSchema recordName recordNamespace avroSchema",
		StatesColumns: true,
		NewOpener:     func() format.Opener { return opener{} },
		NewEncoding:   newEncoding,
		FileOptions:   fileOptions,
	})
}

type opener struct{}

func (opener) Open(ctx context.Context, r format.Request) (format.Opened, error) {
	r.Options.Refuse("avroSchema", "")
	return sequential.OpenFunc(open).Open(ctx, r)
}

func fileOptions(name format.FileName) map[string]string {
	if name.Compression == "" {
		return nil
	}
	// This is refused, as the format compresses only its own blocks.
	return map[string]string{"compression": "." + name.Compression}
}
