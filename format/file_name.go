package format

import (
	"path/filepath"
	"strings"
)

// FileName is what the end of a path says of a file.
type FileName struct {
	// Path is empty for a file that has no name, such as standard output.
	Path string
	// Extension is in lower case, with its dot. Compression is what a further extension names, if there is one.
	Extension, Compression string
}

// compressionsByExtension also has those that Flint lacks, so that they are refused, and not parsed as text.
var compressionsByExtension = map[string]string{
	".gz": "gzip", ".zst": "zstd", ".zstd": "zstd", ".bz2": "bzip2", ".deflate": "deflate", ".snappy": "snappy", ".lz4": "lz4",
	".xz": "xz", ".lzma": "lzma", ".br": "brotli", ".lzo": "lzo", ".lzo_deflate": "lzo", ".z": "compress", ".zip": "zip", ".7z": "7z",
}

// ParseFileName reads the extensions of a path.
func ParseFileName(path string) FileName {
	lower := strings.ToLower(path)
	last := filepath.Ext(lower)
	compression := compressionsByExtension[last]
	if compression == "" {
		return FileName{Path: path, Extension: last}
	}
	return FileName{Path: path, Extension: filepath.Ext(strings.TrimSuffix(lower, last)), Compression: compression}
}
