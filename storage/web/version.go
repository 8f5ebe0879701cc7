package web

import (
	"net/http"
	"strconv"
	"strings"

	"github.com/flint/flint/storage/internal/transport"
	"github.com/flint/flint/storage/store"
)

// A version starts with the kind of thing that it is.
const (
	byETag = "etag "
	byDate = "date "
	bySize = "size "
)

// versionsOf returns the versions that a reply gives its file, the most exact first.
func versionsOf(reply *http.Response) []string {
	var versions []string
	// A weak ETag, which starts with W/, does not promise the same bytes.
	if etag := reply.Header.Get("ETag"); strings.HasPrefix(etag, `"`) {
		versions = append(versions, byETag+etag)
	}
	if date := reply.Header.Get("Last-Modified"); date != "" {
		versions = append(versions, byDate+date)
	}
	if size := sizeOf(reply); size != store.UnknownSize {
		versions = append(versions, bySize+strconv.FormatInt(size, 10))
	}
	return versions
}

func versionOf(reply *http.Response) string { return append(versionsOf(reply), "")[0] }

// hasChanged reports whether a reply gives another version of the same kind, as when a server ignores conditions.
func hasChanged(pinned string, reply *http.Response) bool {
	kind, _, _ := strings.Cut(pinned, " ")
	for _, version := range versionsOf(reply) {
		if strings.HasPrefix(version, kind+" ") {
			return version != pinned
		}
	}
	return false
}

func sizeOf(reply *http.Response) int64 {
	if reply.StatusCode == http.StatusPartialContent {
		return transport.TotalSize(reply.Header.Get("Content-Range"))
	}
	return reply.ContentLength
}
