package server

import (
	"hash/crc32"
	"path/filepath"
	"testing"

	"github.com/flint/flint/internal/wire"
)

func chunkOf(text string) *wire.UploadRequest_Chunk {
	return &wire.UploadRequest_Chunk{Data: []byte(text), Crc: int64(crc32.ChecksumIEEE([]byte(text)))}
}

func TestFilesAsArtifacts(t *testing.T) {
	s, err := New(open(t))
	check(t, err)
	defer s.Close()
	own := s.open(sessionKey{})
	defer s.end(own)
	check(t, own.addArtifact("pyfiles/a.py", chunkOf("A = 1")))
	check(t, own.addArtifact("pyfiles/a.py", chunkOf("A = 1")))
	wantError(t, own.addArtifact("pyfiles/a.py", chunkOf("A = 2")), "ARTIFACT_ALREADY_EXISTS")
	wantError(t, own.addArtifact("pyfiles/b.py", &wire.UploadRequest_Chunk{Data: []byte("B = 1"), Crc: 1}), "damaged")
	wantError(t, own.addArtifact("jars/a.jar", chunkOf("")), "UNSUPPORTED_FEATURE")
	for _, name := range []string{"pyfiles/", "pyfiles/.", "pyfiles/..", "pyfiles/../a.py", "files/a/b", "files//a"} {
		wantError(t, own.addArtifact(name, chunkOf("")), "INVALID_ARTIFACT_PATH")
	}
	folders := func() int {
		found, err := filepath.Glob(filepath.Join(s.parent.TempDir, "flint-artifacts-*"))
		check(t, err)
		return len(found)
	}
	before := folders()
	s.end(own)
	if after := folders(); before != 1 || after != 0 {
		t.Errorf("the session had %d folders, and left %d", before, after)
	}
}
