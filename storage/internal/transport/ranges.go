package transport

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"

	"github.com/flint/flint/storage/store"
)

// Range returns the Range header that asks for some bytes, at least one.
func Range(offset, length int64) string { return fmt.Sprintf("bytes=%d-%d", offset, offset+length-1) }

// TotalSize returns the size of the file that a Content-Range header speaks of, or store.UnknownSize.
func TotalSize(contentRange string) int64 {
	_, total, _ := strings.Cut(contentRange, "/")
	size, err := strconv.ParseInt(total, 10, 64)
	if err != nil || size < 0 {
		return store.UnknownSize
	}
	return size
}

// CheckRange returns an error unless a reply holds exactly the bytes that were asked of a file. A reply without a
// Content-Range holds the whole file. Its contentLength is negative if it gave none.
func CheckRange(file store.Info, offset, length int64, contentRange string, contentLength int64) error {
	size := contentLength
	matches := offset == 0 && length == file.Size
	if contentRange != "" {
		size = TotalSize(contentRange)
		matches = strings.HasPrefix(contentRange, fmt.Sprintf("bytes %d-%d/", offset, offset+length-1))
	}
	if size >= 0 && size != file.Size {
		return Changed()
	}
	if !matches || contentLength >= 0 && contentLength != length {
		return store.ErrFailed.Errorf("the server sent other bytes than the %d at offset %d", length, offset)
	}
	return nil
}

// CheckEncoding refuses a reply that is compressed for the way, unless the file's name says that it is compressed.
func CheckEncoding(reply *http.Response) error {
	encoding := strings.ToLower(reply.Header.Get("Content-Encoding"))
	isGzipFile := strings.HasSuffix(encoding, "gzip") && strings.HasSuffix(reply.Request.URL.Path, ".gz")
	if encoding == "" || encoding == "identity" || isGzipFile {
		return nil
	}
	return store.ErrFailed.Errorf("the server sends the file with a Content-Encoding; download it first")
}
