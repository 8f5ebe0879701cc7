package blocks

import (
	"bytes"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/flint/flint/internal/conf"
	"github.com/flint/flint/internal/memory"
)

// letters is live records of one byte each.
type letters string

func (l letters) AppendEncoded(frame []byte, from, to int) ([]byte, error) {
	return append(frame, l[from:to]...), nil
}

// readAll returns the records of each block.
func readAll(reader Reader) (all []string, _ error) {
	defer reader.Close()
	var packer, unpacker Packer
	for {
		block, err := reader.Next()
		if block.IsEnd() || err != nil {
			return all, err
		} else if block, err = packer.Encode(block); err != nil {
			return nil, err
		}
		body, err := unpacker.Unpack(block.Frame)
		if err != nil {
			return nil, err
		}
		all = append(all, string(body[block.From:block.To]))
	}
}

// keep adds a frame of each text, to the bucket that its first byte names.
func keep(t *testing.T, s *Store, how Keeping, texts ...string) *Kept {
	k := s.Keep(how)
	for _, text := range texts {
		frame, _ := new(Packer).Pack(append(Begin(nil), text...), len(text))
		if err := k.Append(int(text[0]-'0'), frame); err != nil {
			t.Fatal(err)
		}
	}
	if err := k.Finish(); err != nil {
		t.Fatal(err)
	}
	return k
}

func newStore(t *testing.T) *Store {
	s := NewStore(memory.NewBudget(1<<20), t.TempDir(), math.MaxInt64)
	t.Cleanup(func() {
		if err := s.Close(); err != nil || s.Budget.Used() != 0 {
			t.Errorf("%d bytes are left, %v", s.Budget.Used(), err)
		}
	})
	return s
}

func TestBucketsAreReadInOrder(t *testing.T) {
	for _, most := range []int64{0, 60, 1 << 20} {
		k := keep(t, newStore(t), Keeping{MostMemory: most}, "3a", "1b", "0c", "1d", "3e")
		for bucket, want := range map[int][]string{1: {"1b", "1d"}, 3: {"3a", "3e"}} {
			if got, err := readAll(k.Open(Buckets(bucket, bucket+1))); err != nil || !slices.Equal(got, want) {
				t.Errorf("with %d bytes of memory: %q, %v", most, got, err)
			}
		}
		if got, err := readAll(k.Open(Buckets(2, 3))); err != nil || got != nil {
			t.Errorf("an empty bucket: %q, %v", got, err)
		}
	}
}

// Readers share out the rows of several buckets by position, so the order must not change when they leave memory.
func TestLiveRecordsHaveOneOrderWhereverTheyAre(t *testing.T) {
	for _, how := range []Keeping{{MostMemory: 1 << 20}, {}, {Scratch: true}, {Compression: withLZ4}} {
		k := newStore(t).Keep(how)
		defer k.Release()
		for _, records := range []letters{"abcde", "fghij"} {
			if _, err := k.Room(5); err != nil {
				t.Fatal(err)
			} else if err := k.AppendLive(0, []int32{0, 1, 3, 3, 5}, records); err != nil {
				t.Fatal(err)
			}
		}
		if err := k.Finish(); err != nil {
			t.Fatal(err)
		}
		got, err := readAll(k.Open(Selection{From: 1, To: 4, Skip: 1, Take: 6}))
		if err != nil || strings.Join(got, "") != "cdeghi" {
			t.Errorf("%+v: got %q, %v", how, got, err)
		}
	}
}

func TestEveryDamagedByteIsNoticed(t *testing.T) {
	k := keep(t, newStore(t), Keeping{}, "3a", "1b", "0c")
	path := k.Stored().path
	data, _ := os.ReadFile(path)
	if got, err := readAll(k.Stored().Open(Buckets(0, 4))); err != nil || !slices.Equal(got, []string{"3a", "1b", "0c"}) {
		t.Fatalf("before any damage: %q, %v", got, err)
	}
	for at := range data {
		data[at] ^= 4
		_ = os.WriteFile(path, data, 0o600)
		if got, err := readAll(k.Open(Buckets(0, 4))); err == nil {
			t.Errorf("byte %d: read %q", at, got)
		}
		data[at] ^= 4
	}
}

func TestExecutionEvictsDownToAFloorButNotWhatIsRead(t *testing.T) {
	s := newStore(t)
	var all []*Kept
	for range 6 {
		all = append(all, keep(t, s, Keeping{Owner: 1, MostMemory: math.MaxInt64}, string(bytes.Repeat([]byte("0"), 128<<10-HeaderBytes))))
	}
	reading := all[0].Open(Buckets(0, 1))
	// A third of the budget is kept for what cannot spill.
	arena := s.Budget.NewArena("a test")
	if arena.Fits(768<<10) || !arena.Fits(512<<10) || all[0].left || !all[1].left {
		t.Errorf("%d bytes are resident", s.bytes)
	}
	if arena.Reserve(1<<20) == nil || arena.Reserve(896<<10) != nil || all[0].left {
		t.Errorf("%d bytes are resident, and %d used", s.bytes, s.Budget.Used())
	}
	arena.Release()
	for _, k := range all {
		if got, err := readAll(k.Open(Buckets(0, 1))); err != nil || len(got[0]) != 128<<10-HeaderBytes {
			t.Errorf("after the eviction: %v", err)
		}
		k.Release()
	}
	if got, _ := readAll(reading); got[0][100] != '0' {
		t.Error("frames were freed while they were being read")
	}
}

func TestOnlyStaleFoldersAreSwept(t *testing.T) {
	parent := t.TempDir()
	live, dead := &Folder{Parent: parent}, &Folder{Parent: parent}
	for _, f := range []*Folder{live, dead} {
		if _, err := f.ensure(); err != nil {
			t.Fatal(err)
		} else if !f.hold.Locked() {
			t.Skip("this system cannot lock a folder")
		}
	}
	_ = dead.hold.Close() // as the end of its process would
	Sweep(parent)
	if left, _ := filepath.Glob(filepath.Join(parent, "*")); !slices.Equal(left, []string{live.path}) {
		t.Errorf("left %q", left)
	}
	_ = live.Close()
}

func TestCompression(t *testing.T) {
	body := bytes.Repeat([]byte("abc"), 1000)
	for _, name := range []string{"lz4", "zstd"} {
		settings, _ := conf.Settings{}.With(conf.CompressSpill.Name, "true")
		settings, _ = settings.With(conf.SpillCodec.Name, name)
		frame, _ := (&Packer{Compression: CompressionOf(settings)}).Pack(append(Begin(nil), body...), 7)
		if got, err := new(Packer).Unpack(frame); err != nil || !bytes.Equal(got, body) || Records(frame) != 7 || len(frame) > 200 {
			t.Errorf("%s: a frame of %d bytes, %v", name, len(frame), err)
		}
	}
}
