package blocks

import (
	"bytes"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/flint/flint/internal/conf"
	"github.com/flint/flint/internal/memory"
)

func readAll(frames Frames, err error) (all []string, _ error) {
	if err != nil {
		return nil, err
	}
	defer frames.Close()
	for {
		frame, err := frames.Next()
		if frame == nil {
			return all, err
		}
		all = append(all, string(frame))
	}
}

func keep(t *testing.T, s *Store, how Keeping, frames ...string) *Kept {
	k := s.Keep(4, how)
	for _, frame := range frames {
		if err := k.Append(int(frame[0]-'0'), []byte(frame)); err != nil {
			t.Fatal(err)
		}
	}
	if _, err := k.Finish(); err != nil {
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
	for _, most := range []int64{0, 20, 1 << 20} {
		k := keep(t, newStore(t), Keeping{MostMemory: most}, "3a", "1b", "0c", "1d", "3e")
		if got, err := readAll(k.Open(1, 4)); err != nil || !slices.Equal(got, []string{"1b", "1d", "3a", "3e"}) {
			t.Errorf("with %d bytes of memory: %q, %v", most, got, err)
		}
		if got, err := readAll(k.Open(2, 3)); err != nil || got != nil {
			t.Errorf("an empty bucket: %q, %v", got, err)
		}
	}
}

func TestEveryDamagedByteIsNoticed(t *testing.T) {
	k := keep(t, newStore(t), Keeping{}, "3a", "1b", "0c")
	for _, path := range []string{k.file.name + ".data", k.file.name + ".index"} {
		data, _ := os.ReadFile(path)
		for at := range data {
			data[at] ^= 4
			_ = os.WriteFile(path, data, 0o600)
			if got, err := readAll(k.Open(0, 4)); err == nil {
				t.Errorf("byte %d of %s: read %q", at, path, got)
			}
			data[at] ^= 4
		}
		_ = os.WriteFile(path, data, 0o600)
	}
}

func TestExecutionEvictsDownToAFloorButNotWhatIsRead(t *testing.T) {
	s := newStore(t)
	var all []*Kept
	for range 6 {
		all = append(all, keep(t, s, Keeping{Owner: 1, MostMemory: math.MaxInt64}, string(bytes.Repeat([]byte("0"), 128<<10))))
	}
	reading, _ := all[0].Open(0, 1)
	if arena := s.Budget.NewArena("a test"); arena.Fits(1<<20) || !arena.Fits(768<<10) || all[0].left || !all[1].left {
		t.Errorf("%d bytes are resident", s.bytes)
	}
	for _, k := range all {
		if got, err := readAll(k.Open(0, 1)); err != nil || len(got[0]) != 128<<10 {
			t.Errorf("after the eviction: %v", err)
		}
		k.Release()
	}
	if got, _ := readAll(reading, nil); got[0][100] != '0' {
		t.Error("frames were freed while they were being read")
	}
}

func TestOnlyStaleFoldersAreSwept(t *testing.T) {
	parent := t.TempDir()
	live, dead := &Folder{Parent: parent}, &Folder{Parent: parent}
	for _, f := range []*Folder{live, dead} {
		if _, err := f.newName(); err != nil {
			t.Fatal(err)
		} else if f.hold == nil {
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
		frame, _ := NewPacker(settings).Pack(append(Begin(nil), body...), 7)
		if got, err := new(Packer).Unpack(frame); err != nil || !bytes.Equal(got, body) || Records(frame) != 7 || len(frame) > 200 {
			t.Errorf("%s: a frame of %d bytes, %v", name, len(frame), err)
		}
	}
}
