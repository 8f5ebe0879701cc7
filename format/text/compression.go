package text

import (
	"compress/bzip2"
	"errors"
	"io"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"

	"github.com/flint/flint/format"
	"github.com/flint/flint/types"
)

var compressionsBySignature = map[string]string{"\x1f\x8b": "gzip", "\x28\xb5\x2f\xfd": "zstd", "BZh91AY&SY": "bzip2", "PAR1\x15": ""}

// compressionOf knows gzip and zstd by content alone, since downloads often unpack a file and keep its name.
func compressionOf(path string, head []byte) string {
	for signature, name := range compressionsBySignature {
		if string(head[:min(len(head), len(signature))]) == signature {
			return name
		}
	}
	if name := format.ParseFileName(path).Compression; name != "gzip" && name != "zstd" && len(head) > 0 {
		return name
	}
	return ""
}

// decompress returns the plain bytes, and a function to call after reading them.
func decompress(compression string, stored io.Reader) (plain io.Reader, done func(), err error) {
	done = func() {}
	switch compression {
	case "":
		plain = stored
	case "gzip":
		plain, err = gzip.NewReader(stored)
	case "zstd":
		var decoder *zstd.Decoder
		decoder, err = zstd.NewReader(stored, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(128<<20))
		plain, done = decoder, decoder.Close
	case "bzip2":
		plain = bzip2.NewReader(stored)
	case "deflate":
		plain, err = zlib.NewReader(stored)
	case "snappy":
		plain = &hadoopBlocks{stored: stored, decode: decodeSnappy}
	case "lz4":
		plain = &hadoopBlocks{stored: stored, decode: decodeLZ4}
	default:
		err = types.ErrorClass("CODEC_NOT_AVAILABLE").Errorf("Flint cannot read %s files; unpack it first", compression)
	}
	return plain, done, err
}

func explainTruncation(err error) error {
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return errors.New("the compressed data is cut short")
	}
	return err
}
