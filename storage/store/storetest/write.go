package storetest

import (
	"context"
	"errors"
	"io/fs"
	"sync"

	"github.com/flint/flint/storage/store"
)

func (c suite) ifAbsent() {
	c.must("the first Put", c.tryPut("file", []byte("first"), store.IfAbsent))
	c.wantError("the second Put", c.tryPut("file", []byte("second"), store.IfAbsent), fs.ErrExist)
	c.wantContent("file", []byte("first"))
	c.remove("file")
	c.must("Put after Delete", c.tryPut("file", nil, store.IfAbsent))
	c.wantError("Put over an empty file", c.tryPut("file", []byte("x"), store.IfAbsent), fs.ErrExist)
}

func (c suite) race() {
	var results [4]error
	var group sync.WaitGroup
	for writer := range results {
		group.Go(func() { results[writer] = c.tryPut("file", noise(1000, byte(writer)), store.IfAbsent) })
	}
	group.Wait()
	winners := 0
	for writer, err := range results {
		if err == nil {
			winners++
			c.wantContent("file", noise(1000, byte(writer)))
		} else {
			c.wantError("a Put that lost", err, fs.ErrExist)
		}
	}
	if winners != 1 {
		c.Errorf("%d writers won, want 1", winners)
	}
}

func (c suite) tryBegin(name string, mode store.Mode) (upload store.Upload, err error) {
	err = retry(func() error {
		upload, err = c.store.Begin(c.Context(), c.path(name), mode)
		return err
	})
	return upload, err
}

func (c suite) begin(name string, mode store.Mode) store.Upload {
	c.Helper()
	upload, err := c.tryBegin(name, mode)
	c.must("Begin", err)
	return upload
}

func part(data []byte, number int) store.Part {
	start := (number - 1) * store.PartUnit
	end := min(start+store.PartUnit, len(data))
	return store.Part{Number: number, Offset: int64(start), Data: section(data[start:end])}
}

// send gives one part of data to the Add or the Complete of an upload.
func (c suite) send(to func(context.Context, store.Part) error, data []byte, number int) error {
	return retry(func() error { return to(c.Context(), part(data, number)) })
}

func (c suite) tryAbort(upload store.Upload) error {
	return retry(func() error { return upload.Abort(c.Context()) })
}

func (c suite) upload() {
	const name = "a b+c%20?#é"
	data := noise(2*store.PartUnit+100, 1)
	c.put(name, []byte("old"))
	upload := c.begin(name, store.Replace)
	// A part comes twice when the reply to it was lost.
	for _, number := range []int{1, 1, 2} {
		c.must("Add", c.send(upload.Add, data, number))
	}
	c.wantContent(name, []byte("old"))
	c.must("Complete", c.send(upload.Complete, data, 3))
	c.wantContent(name, data)

	if err := c.send(upload.Complete, data, 3); err != nil && !errors.Is(err, fs.ErrNotExist) {
		c.Errorf("a repeated Complete: %v", err)
	}
	c.must("Abort after Complete", c.tryAbort(upload))
	c.wantContent(name, data)
	c.wantListed(store.Query{Folder: c.folder}, name)

	c.must("Complete with one part", c.send(c.begin("small", store.Replace).Complete, data[:5], 1))
	c.wantContent("small", data[:5])
}

// uploadIfAbsent has two uploads to one path at once, whose parts must not mix.
func (c suite) uploadIfAbsent() {
	first := noise(store.PartUnit+1, 1)
	second := noise(store.PartUnit+1, 2)
	winner := c.begin("file", store.IfAbsent)
	loser := c.begin("file", store.IfAbsent)
	c.must("Add", c.send(winner.Add, first, 1))
	c.must("Add", c.send(loser.Add, second, 1))
	c.wantAbsent("file")
	c.must("Complete", c.send(winner.Complete, first, 2))
	c.wantError("the second Complete", c.send(loser.Complete, second, 2), fs.ErrExist)
	c.must("Abort", c.tryAbort(loser))

	late, err := c.tryBegin("file", store.IfAbsent)
	if err == nil {
		err = c.send(late.Complete, []byte("late"), 1)
		c.must("Abort", c.tryAbort(late))
	}
	c.wantError("an upload over a file", err, fs.ErrExist)
	c.wantContent("file", first)
}

func (c suite) abort() {
	data := noise(store.PartUnit, 1)
	c.put("old", []byte("old"))
	for _, name := range []string{"old", "new"} {
		upload := c.begin(name, store.Replace)
		c.must("Add", c.send(upload.Add, data, 1))
		c.must("Abort", c.tryAbort(upload))
		c.must("a repeated Abort", c.tryAbort(upload))
	}
	c.must("Abort without parts", c.tryAbort(c.begin("none", store.Replace)))
	c.wantContent("old", []byte("old"))
	c.wantAbsent("new")
	c.wantListed(store.Query{Folder: c.folder, Recursive: true}, "old")
}

func (c suite) delete() {
	const odd = "sub/a b+c%20?#<é>&"
	for _, name := range []string{"a", "ab", "b", odd} {
		c.put(name, []byte(name))
	}
	c.remove("a")
	c.remove("a")
	c.remove("never", odd, "b")
	c.wantAbsent("a")
	c.wantAbsent(odd)
	c.wantListed(store.Query{Folder: c.folder, Recursive: true}, "ab")
}

func (c suite) cancelledWrites() {
	data := []byte("data")
	c.put("kept", data)
	upload := c.begin("upload", store.Replace)
	ctx, cancel := context.WithCancel(c.Context())
	cancel()
	c.wantError("Put", c.store.Put(ctx, c.path("put"), section(data), store.Replace), context.Canceled)
	_, err := c.store.Begin(ctx, c.path("begin"), store.Replace)
	c.wantError("Begin", err, context.Canceled)
	c.wantError("Delete", c.store.Delete(ctx, []string{c.path("kept")}), context.Canceled)
	c.wantError("Complete", upload.Complete(ctx, part(data, 1)), context.Canceled)
	c.wantAbsent("upload")

	c.must("Complete after one that failed", c.send(upload.Complete, data, 1))
	c.wantContent("upload", data)
	c.wantListed(store.Query{Folder: c.folder}, "kept", "upload")
}
