package shell

import (
	"os"
	"testing"

	"github.com/flint/flint/storage"
)

func TestCompletionStaysInsideTheFence(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, folder := range []string{"data/a", "data2/a"} {
		if err := os.MkdirAll(folder, 0o777); err != nil {
			t.Fatal(err)
		}
	}
	fence, err := storage.NewStores(nil, []string{"data"})
	if err != nil {
		t.Fatal(err)
	}
	s := &shell{fence: fence}
	for typed, want := range map[string]int{
		"FROM 'data/": 1, ".read data/": 1, "FROM '": 0, "FROM 'data2/": 0, "FROM csv.`data/../": 0, ".read data2/": 0,
	} {
		if got := s.complete(t.Context(), typed, "").choices; len(got) != want {
			t.Errorf("%s: got %v", typed, got)
		}
	}
}
