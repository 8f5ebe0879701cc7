package e2e

import (
	"path/filepath"
	"testing"

	"github.com/flint/flint"
)

func TestFileIsKeptOnlyIfThatIsAsked(t *testing.T) {
	s, ctx, path := open(t), t.Context(), filepath.Join(t.TempDir(), "a.parquet")
	must(s.Range(1, 2).Write().Mode(flint.ErrorIfExists).File(ctx, path))(t)
	_, err := s.Range(2, 3).Write().Mode(flint.ErrorIfExists).File(ctx, path)
	wantClass(t, err, "PATH_ALREADY_EXISTS")
	wantRows(t, s.Read().Parquet(path), "[[1]]")
	must(s.Range(3, 4).Write().File(ctx, path))(t)
	wantRows(t, s.Read().Parquet(path), "[[3]]")
}
