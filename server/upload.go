package server

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"

	"google.golang.org/grpc"

	"github.com/flint/flint/internal/wire"
)

// uploads holds the large local data of a session, in one temporary file. Names are only keys, and never paths.
type uploads struct {
	mu     sync.Mutex
	file   *os.File
	size   int64
	byName map[string]*io.SectionReader
}

// dataPrefix starts the name of data, which goes on with its SHA-256.
const dataPrefix = "cache/"

func (u *uploads) add(dir, name string, data []byte) (err error) {
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.size+int64(len(data)) > mostUploadBytes {
		return errLimit.Errorf("a session may upload %d MiB of local data; read it from files instead", mostUploadBytes>>20)
	}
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

// joinChunks reads the rest of an artifact. Its name has a digest, which makes the sums of the chunks needless.
func joinChunks(begin *wire.UploadRequest_Begin, stream grpc.ServerStream) (*wire.UploadRequest_Whole, error) {
	if begin.Size > mostMessageBytes {
		return nil, errLimit.Errorf("one piece of local data may have %d MiB", mostMessageBytes>>20)
	}
	data := begin.GetChunk().GetData()
	for int64(len(data)) < begin.Size {
		request := &wire.UploadRequest{}
		if err := stream.RecvMsg(request); err != nil || request.Chunk == nil {
			return nil, errArgument.Errorf("an upload ends before its last chunk")
		}
		data = append(data, request.Chunk.Data...)
	}
	return &wire.UploadRequest_Whole{Name: begin.Name, Chunk: &wire.UploadRequest_Chunk{Data: data}}, nil
}

func (s *Server) keep(request addressed, artifacts []*wire.UploadRequest_Whole, response *wire.UploadResponse) error {
	own, err := s.enter(request)
	if err != nil {
		return err
	}
	defer own.leave()
	response.Session, response.ServerSession = own.key.id, own.ownID
	for _, artifact := range artifacts {
		data := artifact.GetChunk().GetData()
		if !strings.HasPrefix(artifact.Name, dataPrefix) {
			return refuse("files as artifacts; install modules in the server's Python")
		}
		if artifact.Name != fmt.Sprintf("%s%x", dataPrefix, sha256.Sum256(data)) {
			return errArgument.Errorf("the data %.80q was damaged on its way", artifact.Name)
		}
		if err := own.uploads.add(s.parent.TempDir, artifact.Name, data); err != nil {
			return err
		}
		response.Artifacts = append(response.Artifacts, &wire.UploadResponse_Summary{Name: artifact.Name, IsIntact: true})
	}
	return nil
}
