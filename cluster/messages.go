package cluster

import (
	"errors"
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"github.com/zeebo/xxh3"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/types/known/wrapperspb"

	"github.com/flint/flint/internal/codec"
	"github.com/flint/flint/rdd/core"
	"github.com/flint/flint/rdd/core/dag"
	"github.com/flint/flint/types"
)

// An executor keeps one stream open to its driver. It sends a hello and gets a welcome, and then sends an ending for
// each launch among the orders. The build is in the stream's metadata, as nothing else can be read of another build.
var control = grpc.StreamDesc{StreamName: "Join", ServerStreams: true, ClientStreams: true}

const (
	controlService = "flint.cluster.Driver"
	buildKey       = "flint-build"
)

// thisBuild is a hash of the running program.
var thisBuild = sync.OnceValues(func() (string, error) {
	path, err := os.Executable()
	if err != nil {
		return "", err
	}
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }()
	hash := xxh3.New()
	_, err = io.Copy(hash, file)
	return fmt.Sprintf("%016x", hash.Sum64()), err
})

type hello struct {
	address, host  string
	slots, process int
	memory         int64
}

type welcome struct {
	place   dag.Place
	timeout time.Duration
	quota   int64
}

type orderKind uint8

const (
	launch orderKind = iota
	kill
	discard
	rest
	forget
	share
	unshare
)

// order has the fields that its kind needs.
type order struct {
	kind         orderKind
	attempt      dag.AttemptID
	stage        dag.StageID
	shared       core.SharedID
	task, number int
	loader       string
	// Only the first launch of a round has inputs, and as its bytes the stage's code.
	inputs *dag.Inputs
	bytes  []byte
}

type ending struct {
	attempt dag.AttemptID
	output  *dag.Output
	failure *failure
}

// failure is an error that keeps its class on the way.
type failure struct {
	class   types.ErrorClass
	message string
	fetch   *dag.FetchError
}

func failureOf(err error) *failure {
	const longest = 64 << 10
	f := &failure{message: err.Error()}
	if named, ok := errors.AsType[*types.Error](err); ok {
		f.class, f.message = named.Class, named.Message
	}
	f.fetch, _ = errors.AsType[*dag.FetchError](err)
	f.message = f.message[:min(len(f.message), longest)]
	return f
}

func (f *failure) err() error {
	if f.fetch != nil {
		return f.fetch
	} else if f.class != "" {
		return f.class.Errorf("%s", f.message)
	}
	return errors.New(f.message)
}

var rules = codec.NewRules()

func send[T any](stream interface{ SendMsg(any) error }, message T) error {
	data, err := codec.Marshal(rules, message)
	if err != nil {
		return err
	}
	return stream.SendMsg(wrapperspb.Bytes(data))
}

func receive[T any](stream interface{ RecvMsg(any) error }) (T, error) {
	var data wrapperspb.BytesValue
	if err := stream.RecvMsg(&data); err != nil {
		return *new(T), err
	}
	return codec.Unmarshal[T](rules, data.Value)
}

// sendOrder sends an order in chunks, as it may be too large for a message. Its bytes follow as they are, which spares
// the driver a copy for each executor.
func sendOrder(stream grpc.ServerStream, o order) error {
	bytes := o.bytes
	o.bytes = nil
	encoded, err := codec.Marshal(rules, o)
	for _, data := range [][]byte{encoded, bytes} {
		for from := 0; from <= len(data) && err == nil; from += chunkBytes {
			err = stream.SendMsg(wrapperspb.Bytes(data[from:min(from+chunkBytes, len(data))]))
		}
	}
	return err
}

func receiveOrder(stream grpc.ClientStream) (order, error) {
	var parts [2][]byte
	for i := 0; i < len(parts); {
		var chunk wrapperspb.BytesValue
		if err := stream.RecvMsg(&chunk); err != nil {
			return order{}, err
		}
		parts[i] = append(parts[i], chunk.Value...)
		if len(chunk.Value) < chunkBytes { // which ends a part
			i++
		}
	}
	o, err := codec.Unmarshal[order](rules, parts[0])
	o.bytes = parts[1]
	return o, err
}
