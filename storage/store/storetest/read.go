package storetest

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"time"

	"github.com/flint/flint/storage/store"
)

func (c suite) files() {
	files := map[string][]byte{"empty": {}, "large": noise(300_000, 0)}
	for i, name := range []string{
		"a b.csv", "a+b", "a%20b", "a%2Fb", "100%", "what?x=1", "a#b", "k=v&w;x", `<"it's">`, "größe 東京.txt",
		".hidden",
		"day=1/part-0", "day=1/part-1", "day=1/deep/er/x", "day=10/part-0", "day=1.csv", "city=São Paulo+%3A/x y",
	} {
		files[name] = noise(10+i, byte(i))
	}
	for name, data := range files {
		c.put(name, data)
	}
	c.checkReading(files)
	c.checkListing(files)
	for _, folder := range []string{c.folder, c.path("day=1")} {
		if info, err := c.tryStat(folder); err != nil || !info.IsFolder {
			c.wantError("Stat of a folder", err, fs.ErrNotExist)
		}
	}
	if age := time.Since(c.stat("large").Modified); age.Abs() > time.Hour {
		c.Errorf("a new file is %v old", age)
	}
}

func (c suite) checkReading(files map[string][]byte) {
	var largest string
	for name, data := range files {
		c.checkFile(name, data)
		if len(data) >= len(files[largest]) {
			largest = name
		}
	}
	c.wantAbsent("no-such-file")
	c.wantAbsent("no-such-folder/file")

	info := c.stat(largest)
	ctx, cancel := context.WithCancel(c.Context())
	cancel()
	_, err := c.store.Stat(ctx, info.Path)
	c.wantError("a cancelled Stat", err, context.Canceled)
	_, err = c.store.Read(ctx, info, 0, info.Size)
	c.wantError("a cancelled Read", err, context.Canceled)

	if closer, ok := c.store.(io.Closer); ok {
		c.must("Close", closer.Close())
		c.wantContent(largest, files[largest])
	}
}

func (c suite) checkFile(name string, data []byte) {
	c.wantContent(name, data)
	info := c.stat(name)
	size := int64(len(data))
	if info.Path != c.path(name) || info.IsFolder || info.Size != size && info.Size != store.UnknownSize {
		c.Fatalf("Stat %s gives %+v, want a file of %d bytes", name, info, size)
	}
	if info.Size <= 0 {
		return
	}
	for _, span := range [][2]int64{{0, 1}, {size - 1, size}, {size / 3, size/2 + 1}, {size / 2, size}, {0, 0}} {
		got, err := c.tryRead(info, span[0], span[1]-span[0])
		c.must("Read "+name, err)
		if !bytes.Equal(got, data[span[0]:span[1]]) {
			c.Errorf("%s has the wrong bytes from %d to %d", name, span[0], span[1])
		}
	}
}

func (c suite) pinning() {
	c.put("file", []byte("first"))
	for _, next := range []string{"other", "a longer one", "ab"} {
		old := c.stat("file")
		time.Sleep(20 * time.Millisecond) // A version may be a time, by a coarse clock.
		c.put("file", []byte(next))
		if c.stat("file").Version == old.Version {
			c.Errorf("the version stays %q when the file is replaced", old.Version)
		}
		c.wantStale(old)
		c.wantContent("file", []byte(next))
	}
	last := c.stat("file")
	c.remove("file")
	c.wantStale(last)
}

func (c suite) wantStale(old store.Info) {
	c.Helper()
	for _, offset := range []int64{0, old.Size - 1} {
		if _, err := c.tryRead(old, offset, old.Size-offset); !errors.Is(err, fs.ErrNotExist) {
			c.wantError("Read of an old version", err, store.ErrChanged)
		}
	}
}
