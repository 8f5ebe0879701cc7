package storage

import (
	"bytes"
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/flint/flint/storage/store"
	"github.com/flint/flint/types"
)

func TestRequestsCoverWhatIsWantedAndLittleMore(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 2000 {
		var wanted []Range
		for range 1 + random.IntN(12) {
			start := random.Int64N(1 << (10 + random.IntN(16)))
			wanted = append(wanted, Range{start, start + 1 + random.Int64N(1<<random.IntN(25))})
		}
		requests := requestsFor(wanted)
		for i, r := range requests {
			if r.size() <= 0 || r.size() > largestRequest || i > 0 && r.Start < requests[i-1].End {
				t.Fatalf("%v gives %v", wanted, requests)
			}
		}
		for _, w := range wanted {
			if !slices.ContainsFunc(joinRanges(requests, 0), func(r Range) bool { return r.Start <= w.Start && w.End <= r.End }) {
				t.Fatalf("%v lacks %v", requests, w)
			}
		}
		if most := (bytesOf(wanted) + freeGap*int64(len(wanted))) * 5 / 4; bytesOf(requests) > most {
			t.Fatalf("%v takes %d bytes", wanted, bytesOf(requests))
		}
	}
}

// unsteady is a store whose reads fail as the function says, and whose bodies end after a few bytes if it has none.
type unsteady struct {
	store.Memory
	fault func() error
}

func (u *unsteady) Read(ctx context.Context, file store.Info, offset, length int64) (io.ReadCloser, error) {
	if u.fault == nil {
		return u.Memory.Read(ctx, file, offset, min(length, 100_000))
	}
	return nil, u.fault()
}

func fileIn(t *testing.T, s store.Store, data []byte) File {
	t.Helper()
	storage := &Storage{store: s}
	err := storage.Put(t.Context(), "memory://b/a", io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data))), store.Replace)
	info, statErr := storage.Stat(t.Context(), "memory://b/a")
	if err != nil || statErr != nil {
		t.Fatal(err, statErr)
	}
	return storage.fileOf(info, nil)
}

func TestRemoteInputGivesTheBytesAtAnyPlace(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	data := make([]byte, 3<<20)
	for i := range data {
		data[i] = byte(random.Uint32())
	}
	synctest.Test(t, func(t *testing.T) {
		file := fileIn(t, &unsteady{}, data)
		input, _ := Part{file, []Range{{1000, 90_000}, {2 << 20, 5 << 20}, {-5, 3}}}.Preload(t.Context())
		defer func() { _ = input.Close() }()
		offset := 0
		for range 3000 {
			offset = max(0, offset+(random.IntN(3)-1)*random.IntN(1<<random.IntN(22))) % len(data)
			buffer := make([]byte, random.IntN(1<<random.IntN(19)))
			want := data[offset:min(offset+len(buffer), len(data))]
			n, err := input.ReadAt(buffer, int64(offset))
			if !bytes.Equal(buffer[:n], want) || (err != nil) != (n < len(buffer)) {
				t.Fatalf("%d bytes at %d: got %d, %v", len(buffer), offset, n, err)
			}
			offset += n
		}
	})
}

func TestHowLongARequestIsTried(t *testing.T) {
	refused := store.Transient(store.ErrUnreachable.Errorf("refused"))
	for _, c := range []struct {
		name        string
		fault       error
		hasAnswered bool
		class       types.ErrorClass
		least, most time.Duration
	}{
		{"a dead endpoint", refused, false, store.ErrUnreachable, time.Second, 6 * time.Second},
		{"one that was alive", refused, true, store.ErrUnreachable, 4 * time.Second, 15 * time.Second},
		{"a busy one", store.Transient(errors.New("503")), true, store.ErrFailed, 4 * time.Second, 15 * time.Second},
		{"a denial", store.ErrDenied.Errorf("no"), true, store.ErrDenied, 0, 0},
		{"an end that is no end", io.ErrUnexpectedEOF, true, store.ErrFailed, 0, 0},
	} {
		synctest.Test(t, func(t *testing.T) { // its clock is simulated
			file := fileIn(t, &unsteady{fault: func() error { return c.fault }}, []byte("abc"))
			file.Storage.hasAnswered.Store(c.hasAnswered)
			began := time.Now()
			err := readRange(t.Context(), file, make([]byte, 3), 0)
			if took := time.Since(began); !errors.Is(err, c.class) || took < c.least || took > c.most {
				t.Errorf("%s: %v after %s", c.name, err, took)
			}
		})
	}
}

// stalling is a store whose first body gives nothing until its request is cancelled.
type stalling struct {
	store.Memory
	hasStalled bool
}

func (s *stalling) Read(ctx context.Context, file store.Info, offset, length int64) (io.ReadCloser, error) {
	if s.hasStalled {
		return s.Memory.Read(ctx, file, offset, length)
	}
	s.hasStalled = true
	body, writer := io.Pipe()
	context.AfterFunc(ctx, func() { writer.CloseWithError(ctx.Err()) })
	return body, nil
}

func TestSilentBodyIsAskedForAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		got := make([]byte, 3)
		if err := readRange(t.Context(), fileIn(t, &stalling{}, []byte("abc")), got, 0); err != nil || string(got) != "abc" {
			t.Errorf("got %q, %v", got, err)
		}
	})
}
