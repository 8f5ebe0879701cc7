package shell

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	_ "github.com/flint/flint/format/avro"  // registers itself, for the shell and its executors
	_ "github.com/flint/flint/format/excel" // likewise
	"github.com/flint/flint/internal/lazy"
	"github.com/flint/flint/storage"
)

// openData makes a view of each file, folder or glob, which may be a URL.
func (s *shell) openData(ctx context.Context, paths []string) error {
	var taken []string
	for _, path := range paths {
		if path == "-" && len(s.commands)+len(s.files) == 0 {
			return errors.New("standard input cannot hold both data and statements; give those with -c or -f")
		} else if strings.EqualFold(filepath.Ext(storage.Shown(path)), ".sql") {
			return fmt.Errorf("%s is a script, and not data; run it with -f", path)
		}
		name := viewName(path)
		for n := 2; slices.Contains(taken, name); n++ {
			name = fmt.Sprint(viewName(path), "_", n)
		}
		taken = append(taken, name)
		err := s.interruptibly(ctx, func(ctx context.Context) error {
			return s.session.Read().Detect(path).CreateTempView(ctx, name)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

var (
	notInName  = lazy.Regexp(`[^\pL\pN\pM_]+`)
	extensions = lazy.Regexp(`(\.[a-z][a-z0-9]*)?(\.(gz|zst|bz2|snappy\.parquet))?$`)
)

// viewName returns a name that needs no quotes: sales_2024 for "Sales 2024.csv.gz", and logs for logs/*.json.
func viewName(path string) string {
	if path == "-" {
		return "stdin"
	}
	path = storage.Shown(storage.Clean(path))
	for strings.ContainsAny(path, "*?") && storage.Dir(path) != path {
		path = storage.Dir(path)
	}
	if unescaped, err := url.PathUnescape(path); err == nil && storage.IsWeb(path) {
		path = unescaped
	}
	if absolute, err := storage.Abs(path); err == nil {
		path = absolute
	}
	name := extensions().ReplaceAllString(strings.ToLower(filepath.Base(path)), "")
	name = cmp.Or(strings.Trim(notInName().ReplaceAllString(name, "_"), "_"), "data")
	if name[0] >= '0' && name[0] <= '9' {
		return "_" + name
	}
	return name
}
