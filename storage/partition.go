package storage

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/flint/flint/internal/lazy"
	"github.com/flint/flint/storage/commit"
)

// nullPartition stands for NULL, and for the empty string, in a folder's name.
const nullPartition = "__HIVE_DEFAULT_PARTITION__"

// PartitionValue is what the name of one folder says. An empty Text is NULL.
type PartitionValue struct{ Column, Text string }

// Folder returns the folder's name, which never leads out of its parent, and is never one that readers pass over.
func (p PartitionValue) Folder() string {
	name := escape(p.Column) + "=" + cmp.Or(escape(p.Text), nullPartition)
	if name[0] == '.' || commit.IsReserved(name) {
		name = fmt.Sprintf("%%%02X%s", name[0], name[1:])
	}
	return strings.ReplaceAll(name, beingCopied, "%2E"+beingCopied[1:])
}

// ParsePartition returns what the name=value folders of a relative path say.
func ParsePartition(path string) []PartitionValue {
	var values []PartitionValue
	for name := range strings.SplitSeq(path, string(filepath.Separator)) {
		if column, text, ok := strings.Cut(name, "="); ok && column != "" {
			if text == nullPartition {
				text = ""
			}
			values = append(values, PartitionValue{unescape(column), unescape(text)})
		}
	}
	return values
}

// escape follows Hive, and adds the characters that Windows refuses.
func escape(text string) string {
	var escaped strings.Builder
	for _, c := range []byte(text) {
		if c < ' ' || strings.IndexByte("\"#%'*/:=?\\\x7F{[]^<>|", c) >= 0 {
			fmt.Fprintf(&escaped, "%%%02X", c)
		} else {
			escaped.WriteByte(c)
		}
	}
	return escaped.String()
}

var escapeSequence = lazy.Regexp(`%[0-9a-fA-F]{2}`)

// unescape, unlike a URL's, leaves a stray percent sign as it is.
func unescape(text string) string {
	return escapeSequence().ReplaceAllStringFunc(text, func(sequence string) string {
		c, _ := strconv.ParseUint(sequence[1:], 16, 8)
		return string([]byte{byte(c)})
	})
}
