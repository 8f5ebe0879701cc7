package storetest

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/flint/flint/storage/store"
)

// list returns the entries of all pages.
func (c suite) list(query store.Query) []store.Info {
	c.Helper()
	var entries []store.Info
	for range 10_000 {
		var page store.Page
		c.must("List", retry(func() (err error) {
			page, err = c.store.List(c.Context(), query)
			return err
		}))
		entries = append(entries, page.Entries...)
		if page.Next == "" {
			return entries
		}
		query.Token = page.Next
	}
	c.Fatalf("the listing of %s does not end", query.Folder)
	return nil
}

// wantListed compares a listing with what the query finds among the names of some files.
func (c suite) wantListed(query store.Query, names ...string) {
	c.Helper()
	var got, want []string
	for _, name := range names {
		rest, isInside := strings.CutPrefix(c.path(name), query.Folder+"/")
		if !isInside || !strings.HasPrefix(rest, query.Prefix) {
			continue
		}
		if first, _, isDeeper := strings.Cut(rest, "/"); isDeeper && !query.Recursive {
			rest = first + " (folder)"
		}
		want = append(want, query.Folder+"/"+rest)
	}
	for _, entry := range c.list(query) {
		if entry.IsFolder {
			entry.Path += " (folder)"
		}
		got = append(got, entry.Path)
	}
	slices.Sort(got)
	slices.Sort(want)
	if want = slices.Compact(want); !slices.Equal(got, want) {
		c.Errorf("List %+v gives %d entries, want %d:\n got %q\nwant %q",
			query, len(got), len(want), got[:min(len(got), 30)], want[:min(len(want), 30)])
	}
}

func (c suite) checkListing(files map[string][]byte) {
	names := slices.Sorted(maps.Keys(files))
	queries := map[store.Query]bool{
		{Folder: c.folder}:                    true,
		{Folder: c.folder, Prefix: "no-such"}: true,
		{Folder: c.path("no-such-folder")}:    true,
	}
	for _, name := range names {
		for ; name != "."; name = path.Dir(name) {
			parent, base := path.Split(name)
			folder := strings.TrimSuffix(c.path(parent), "/")
			for _, prefix := range []string{"", string([]rune(base)[:1]), base} {
				queries[store.Query{Folder: folder, Prefix: prefix}] = true
			}
		}
	}
	for query := range queries {
		c.wantListed(query, names...)
		query.Recursive = true
		c.wantListed(query, names...)
	}

	for _, listed := range c.list(store.Query{Folder: c.folder, Recursive: true}) {
		info := c.stat(strings.TrimPrefix(listed.Path, c.folder+"/"))
		isSameTime := listed.Modified.Unix() == info.Modified.Unix()
		if listed.Size != info.Size || listed.Version != info.Version || !isSameTime {
			c.Errorf("List gives %+v, but Stat gives %+v", listed, info)
		}
	}

	ctx, cancel := context.WithCancel(c.Context())
	cancel()
	_, err := c.store.List(ctx, store.Query{Folder: c.folder})
	c.wantError("a cancelled List", err, context.Canceled)
}

// paging has folders on both sides of the thousandth entry, where many stores end a page.
func (c suite) paging() {
	var names []string
	for i := range 1010 {
		name := fmt.Sprintf("n %04d", i)
		if i >= 997 && i < 1003 {
			names = append(names, name+"/a", name+"/b")
		} else {
			names = append(names, name)
		}
	}
	const writers = 8
	var failures [writers]error
	var group sync.WaitGroup
	for writer := range writers {
		group.Go(func() {
			for i := writer; i < len(names) && failures[writer] == nil; i += writers {
				failures[writer] = c.tryPut(names[i], []byte("x"), store.Replace)
			}
		})
	}
	group.Wait()
	c.must("Put", errors.Join(failures[:]...))

	c.wantListed(store.Query{Folder: c.folder}, names...)
	c.wantListed(store.Query{Folder: c.folder, Prefix: "n ", Recursive: true}, names...)
	c.wantListed(store.Query{Folder: c.folder, Prefix: "n 100"}, names...)
	c.remove(names[:store.MostDeleted]...)
	c.wantListed(store.Query{Folder: c.folder, Recursive: true}, names[store.MostDeleted:]...)
}
