package arrow

import (
	"bytes"

	"github.com/flint/flint/format"
	"github.com/flint/flint/format/sequential"
)

var fileMagic, streamMagic = []byte("ARROW1\x00\x00"), []byte("\xff\xff\xff\xff")

func init() {
	format.Register(&format.Format{
		Name:       "arrow",
		Extensions: []string{".arrow", ".arrows", ".feather", ".ipc"},
		Recognizes: func(head []byte) bool {
			return bytes.HasPrefix(head, fileMagic) || bytes.HasPrefix(head, streamMagic)
		},
		Options:       "mergeSchema stream",
		StatesColumns: true,
		NewOpener:     func() format.Opener { return sequential.OpenFunc(open) },
		NewEncoding:   newEncoding,
		FileOptions:   fileOptions,
	})
}

// fileOptions makes a stream of standard output, which cannot be read from its end.
func fileOptions(name format.FileName) map[string]string {
	options := map[string]string{}
	if name.Path == "" || name.Extension == ".arrows" {
		options["stream"] = "true"
	}
	if name.Compression != "" { // which is refused, as the format compresses only its own buffers
		options["compression"] = "." + name.Compression
	}
	return options
}
