package server

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"strings"
	"sync"

	"google.golang.org/grpc"

	"github.com/flint/flint/internal/wire"
	"github.com/flint/flint/server/internal/python"
)

// uploads holds the large local data of a session, in one temporary file. Names are only keys, and never paths.
type uploads struct {
	mu   sync.Mutex
	file *os.File
	size int64
	// reserved also counts the files that Python functions were given.
	reserved int64
	byName   map[string]*io.SectionReader
}

// dataPrefix starts the name of data, which goes on with its SHA-256.
const dataPrefix = "cache/"

// reserve counts an artifact of any kind against the limit. A small one still takes a block of the disk.
func (u *uploads) reserve(size int) error {
	const block = 4096
	u.mu.Lock()
	defer u.mu.Unlock()
	reserved := u.reserved + int64(max(size, block))
	if reserved > mostUploadBytes {
		return errLimit.Errorf("a session may upload %d MiB of local data and files; read them from the server's instead", mostUploadBytes>>20)
	}
	u.reserved = reserved
	return nil
}

func (u *uploads) add(dir, name string, data []byte) (err error) {
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.file == nil {
		u.file, err = os.CreateTemp(dir, "flint-upload-")
		if err != nil {
			return err
		}
		u.byName = map[string]*io.SectionReader{}
	}
	if _, err := u.file.WriteAt(data, u.size); err != nil {
		return err
	}
	u.byName[name] = io.NewSectionReader(u.file, u.size, int64(len(data)))
	u.size += int64(len(data))
	return nil
}

func (u *uploads) find(name string) *io.SectionReader {
	u.mu.Lock()
	defer u.mu.Unlock()
	return u.byName[name]
}

func (u *uploads) read(hash string) ([]byte, error) {
	section := u.find(dataPrefix + hash)
	if section == nil {
		return nil, errArgument.Errorf("the data %.64q was not uploaded", hash)
	}
	data := make([]byte, section.Size())
	_, err := io.ReadFull(io.NewSectionReader(section, 0, section.Size()), data)
	return data, err
}

func (u *uploads) close() {
	if u.file != nil { // it holds nothing that is still wanted
		_ = u.file.Close()
		_ = os.Remove(u.file.Name())
	}
}

func (s *session) uploaded(_ context.Context, request *wire.UploadedRequest) (*wire.UploadedResponse, error) {
	response := &wire.UploadedResponse{Session: s.key.id, ServerSession: s.ownID, Exists: map[string]*wire.Flag{}}
	for _, name := range request.Names {
		response.Exists[name] = &wire.Flag{Value: s.uploads.find(name) != nil}
	}
	return response, nil
}

func (s *Server) upload(stream grpc.ServerStream) error {
	response := &wire.UploadResponse{}
	for {
		request := &wire.UploadRequest{}
		if err := stream.RecvMsg(request); errors.Is(err, io.EOF) {
			return stream.SendMsg(response)
		} else if err != nil {
			return err
		}
		artifacts := request.GetBatch().GetArtifacts()
		if request.Begin != nil {
			whole, err := joinChunks(request.Begin, stream)
			if err != nil {
				return err
			}
			artifacts = append(artifacts, whole)
		}
		if err := s.keep(request, artifacts, response); err != nil {
			return err
		}
	}
}

// joinChunks reads the rest of an artifact. Its sum is that of the whole only if each chunk has its own.
func joinChunks(begin *wire.UploadRequest_Begin, stream grpc.ServerStream) (*wire.UploadRequest_Whole, error) {
	if begin.Size > mostMessageBytes {
		return nil, errLimit.Errorf("a file, or one piece of local data, may have %d MiB", mostMessageBytes>>20)
	}
	data := begin.GetChunk().GetData()
	isIntact := hasItsSum(begin.Chunk)
	for int64(len(data)) < begin.Size {
		request := &wire.UploadRequest{}
		if err := stream.RecvMsg(request); err != nil || request.Chunk == nil {
			return nil, errArgument.Errorf("an upload ends before its last chunk")
		}
		data = append(data, request.Chunk.Data...)
		isIntact = isIntact && hasItsSum(request.Chunk)
	}
	whole := &wire.UploadRequest_Chunk{Data: data, Crc: -1}
	if isIntact {
		whole.Crc = int64(crc32.ChecksumIEEE(data))
	}
	return &wire.UploadRequest_Whole{Name: begin.Name, Chunk: whole}, nil
}

func hasItsSum(chunk *wire.UploadRequest_Chunk) bool {
	return int64(crc32.ChecksumIEEE(chunk.GetData())) == chunk.GetCrc()
}

func (s *Server) keep(request addressed, artifacts []*wire.UploadRequest_Whole, response *wire.UploadResponse) error {
	own, err := s.enter(request)
	if err != nil {
		return err
	}
	defer own.leave()
	response.Session, response.ServerSession = own.key.id, own.ownID
	for _, artifact := range artifacts {
		if err := own.addArtifact(artifact.Name, artifact.Chunk); err != nil {
			return err
		}
		response.Artifacts = append(response.Artifacts, &wire.UploadResponse_Summary{Name: artifact.Name, IsIntact: true})
	}
	return nil
}

func (s *session) addArtifact(name string, chunk *wire.UploadRequest_Chunk) error {
	data := chunk.GetData()
	isData := strings.HasPrefix(name, dataPrefix)
	switch {
	case !isData && !python.IsFile(name):
		return refuse("archives, jars and classes as artifacts")
	case !isData && s.python == nil:
		return errNoPython
	case !isData && !hasItsSum(chunk), isData && name != fmt.Sprintf("%s%x", dataPrefix, sha256.Sum256(data)):
		return errArgument.Errorf("the data %.80q was damaged on its way", name)
	}
	if err := s.uploads.reserve(len(data)); err != nil {
		return err
	}
	if isData {
		return s.uploads.add(s.server.parent.TempDir, name, data)
	}
	return s.python.AddFile(name, data)
}
