package cluster

import (
	"bufio"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/apache/arrow-go/v18/arrow/flight/gen/flight"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/flint/flint/internal/codec"
	"github.com/flint/flint/rdd/core"
	"github.com/flint/flint/rdd/core/blocks"
	"github.com/flint/flint/rdd/core/dag"
)

const (
	// The bodies of a DoGet, joined, are blocks: the length of a frame, the first and the end of its wanted records,
	// and the frame. A body has at most chunkBytes.
	chunkBytes = 256 << 10
	// A fetch that breaks is taken up again so many times.
	fetchRetries, retryWait = 3, 50 * time.Millisecond
)

// ticket names records by numbers only, which are looked up and never become a path.
type ticket struct {
	attempt   dag.AttemptID
	selection blocks.Selection
}

type flightServer struct {
	flight.UnimplementedFlightServiceServer
	executor *core.Executor
}

// DoGet implements Flight's.
func (s flightServer) DoGet(request *flight.Ticket, stream flight.FlightService_DoGetServer) error {
	t, err := codec.Unmarshal[ticket](rules, request.Ticket)
	if err != nil {
		return status.Error(codes.InvalidArgument, err.Error())
	}
	out := senders.Get().(*sender)
	defer senders.Put(out)
	defer out.Reset(nil)
	out.Reset(chunkWriter{stream})
	if err := blocks.Drain(s.executor.Kept(t.attempt).Open(t.selection), out.send); err != nil {
		return status.Error(codes.DataLoss, err.Error()) // if it is the stream that broke, nobody hears this
	}
	return out.Flush()
}

type sender struct {
	*bufio.Writer
	packer blocks.Packer
}

var senders = sync.Pool{New: func() any { return &sender{Writer: bufio.NewWriterSize(nil, chunkBytes)} }}

func (s *sender) send(block blocks.Block) error {
	block, err := s.packer.Encode(block)
	if err != nil {
		return err
	}
	header := []uint32{uint32(len(block.Frame)), uint32(block.From), uint32(block.To)}
	_ = binary.Write(s, binary.LittleEndian, header) // its error lasts
	_, err = s.Write(block.Frame)
	return err
}

type chunkWriter struct {
	stream flight.FlightService_DoGetServer
}

func (w chunkWriter) Write(data []byte) (n int, _ error) {
	for chunk := range slices.Chunk(data, chunkBytes) {
		if err := w.stream.Send(&flight.FlightData{DataBody: chunk}); err != nil {
			return n, err
		}
		n += len(chunk)
	}
	return n, nil
}

// fetcher gets frames from other processes, over one connection to each.
type fetcher struct {
	options *options
	timeout time.Duration
	mu      sync.Mutex
	conns   map[string]*grpc.ClientConn
}

func (f *fetcher) connect(address string) (conn *grpc.ClientConn, err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if conn = f.conns[address]; conn == nil {
		if conn, err = f.options.dial(address); err != nil {
			return nil, err
		} else if f.conns == nil {
			f.conns = map[string]*grpc.ClientConn{}
		}
		f.conns[address] = conn
	}
	return conn, nil
}

// disconnect keeps a connection to an executor that is gone from being tried for ever.
func (f *fetcher) disconnect(address string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if conn := f.conns[address]; conn != nil {
		_ = conn.Close()
		delete(f.conns, address)
	}
}

func (f *fetcher) disconnectAll() {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, conn := range f.conns {
		_ = conn.Close()
	}
}

// Fetch is a core.Fetch.
func (f *fetcher) Fetch(ctx context.Context, output *dag.Output, s blocks.Selection) blocks.Reader {
	conn, err := f.connect(output.Place.Address)
	if err != nil {
		return blocks.Failed{Err: err}
	}
	d := &download{fetcher: f, ctx: ctx, client: flight.NewFlightServiceClient(conn), output: output, wanted: s}
	d.ask()
	return d
}

// download is some frames of an output. It asks for them at once, so that they arrive while others are being read.
type download struct {
	*fetcher
	ctx    context.Context
	client flight.FlightServiceClient
	output *dag.Output
	wanted blocks.Selection

	stream flight.FlightService_DoGetClient
	err    error
	cancel context.CancelFunc
	// chunk is what has arrived and has not been read.
	chunk, frame []byte
}

func (d *download) ask() {
	var ctx context.Context
	ctx, d.cancel = context.WithCancel(d.ctx)
	encoded, _ := codec.Marshal(rules, ticket{d.output.Attempt, d.wanted}) // it holds only numbers
	d.chunk = nil
	d.watch(func() (err error) { d.stream, err = d.client.DoGet(ctx, &flight.Ticket{Ticket: encoded}); return err })
}

// watch ends a call to a peer that has stopped answering.
func (d *download) watch(call func() error) {
	watchdog := time.AfterFunc(d.timeout, d.cancel)
	if d.err = call(); !watchdog.Stop() {
		d.err = status.Errorf(codes.DeadlineExceeded, "no answer in %s", d.timeout)
	}
}

// Read implements io.Reader, over the chunks.
func (d *download) Read(into []byte) (int, error) {
	for len(d.chunk) == 0 && d.err == nil {
		d.watch(func() error {
			data, err := d.stream.Recv()
			d.chunk = data.GetDataBody()
			return err
		})
	}
	if len(d.chunk) == 0 {
		return 0, d.err
	}
	n := copy(into, d.chunk)
	d.chunk = d.chunk[n:]
	return n, nil
}

// Next implements blocks.Reader.
func (d *download) Next() (blocks.Block, error) {
	for retries := 0; ; retries++ {
		block, err := d.receive()
		if err == nil {
			// A fetch that is taken up again asks for the rest.
			d.wanted.Skip += int64(block.To - block.From)
			d.wanted.Take -= int64(block.To - block.From)
			return block, nil
		}
		d.cancel()
		if d.ctx.Err() != nil {
			return blocks.Block{}, context.Cause(d.ctx)
		} else if retries == fetchRetries || status.Code(err) != codes.Unavailable {
			return blocks.Block{}, d.explain(err)
		}
		time.Sleep(retryWait)
		d.ask()
	}
}

func (d *download) explain(cause error) error {
	lost := d.output.Lost(fmt.Errorf("executor %s: %s", d.output.Place.Executor, status.Convert(cause).Message()))
	if status.Code(cause) != codes.DataLoss {
		lost.Unreachable = true
		d.disconnect(d.output.Place.Address)
	}
	return lost
}

func (d *download) receive() (blocks.Block, error) {
	header := make([]uint32, 3)
	if err := binary.Read(d, binary.LittleEndian, header); errors.Is(err, io.EOF) {
		return blocks.Block{}, nil
	} else if err != nil {
		return blocks.Block{}, err
	} else if header[0] > blocks.MaxFrame {
		return blocks.Block{}, status.Error(codes.DataLoss, "a frame is too large")
	}
	d.frame = blocks.Aligned(d.frame, int(header[0]))
	_, err := io.ReadFull(d, d.frame)
	return blocks.Block{Frame: d.frame, From: int(header[1]), To: int(header[2])}, err
}

// Close implements blocks.Reader.
func (d *download) Close() { d.cancel() }
