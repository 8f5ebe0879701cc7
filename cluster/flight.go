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
	chunkBytes  = 256 << 10
	headerBytes = 12
	// A fetch that breaks is taken up again so many times.
	fetchRetries, retryWait = 3, 50 * time.Millisecond
)

// ticket names records by numbers only, which are looked up and never become a path.
type ticket struct {
	// id is that of an attempt, or on the driver, of shared bytes.
	id        int64
	selection blocks.Selection
}

type flightServer struct {
	flight.UnimplementedFlightServiceServer
	open func(ticket) (blocks.Reader, error)
}

// DoGet implements Flight's.
func (s flightServer) DoGet(request *flight.Ticket, stream flight.FlightService_DoGetServer) error {
	t, err := codec.Unmarshal[ticket](rules, request.Ticket)
	if err != nil {
		return status.Error(codes.InvalidArgument, err.Error())
	}
	reader, err := s.open(t)
	if err != nil {
		return status.Error(codes.NotFound, err.Error())
	}
	defer reader.Close()
	out := senders.Get().(*sender)
	defer senders.Put(out)
	defer out.Reset(nil)
	out.Reset(chunkWriter{stream})
	for {
		block, err := reader.Next()
		if err != nil {
			return status.Error(codes.DataLoss, err.Error())
		} else if block.IsEnd() {
			return out.Flush()
		} else if err := out.send(block); err != nil {
			return err
		}
	}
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
	header := s.AvailableBuffer()
	for _, field := range [...]int{len(block.Frame), block.From, block.To} {
		header = binary.LittleEndian.AppendUint32(header, uint32(field))
	}
	_, _ = s.Write(header) // its error lasts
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
func (f *fetcher) Fetch(ctx context.Context, output *dag.Output, s blocks.Selection) (blocks.Reader, error) {
	conn, err := f.connect(output.Place.Address)
	if err != nil {
		return nil, err
	}
	return newDownload(ctx, conn, ticket{int64(output.Attempt), s}, f.timeout, func(cause error) error {
		lost := output.Lost(fmt.Errorf("executor %s: %s", output.Place.Executor, status.Convert(cause).Message()))
		if code := status.Code(cause); code != codes.NotFound && code != codes.DataLoss {
			lost.Unreachable = true
			f.disconnect(output.Place.Address)
		}
		return lost
	}), nil
}

// fetchShared returns bytes that a driver shares.
func fetchShared(ctx context.Context, driver *grpc.ClientConn, id core.SharedID, timeout time.Duration) ([]byte, error) {
	d := newDownload(ctx, driver, ticket{id: int64(id)}, timeout, func(cause error) error { return cause })
	defer d.Close()
	block, err := d.Next()
	return block.Frame, err
}

// download is the frames of a ticket. It asks for them at once, so that they arrive while others are being read.
type download struct {
	ctx     context.Context
	client  flight.FlightServiceClient
	ticket  ticket
	timeout time.Duration
	explain func(error) error

	stream flight.FlightService_DoGetClient
	err    error
	cancel context.CancelFunc
	// chunk is what has arrived and has not been read.
	chunk, frame []byte
}

func newDownload(ctx context.Context, conn *grpc.ClientConn, t ticket, timeout time.Duration, explain func(error) error) *download {
	d := &download{ctx: ctx, client: flight.NewFlightServiceClient(conn), ticket: t, timeout: timeout, explain: explain}
	d.ask()
	return d
}

func (d *download) ask() {
	var ctx context.Context
	ctx, d.cancel = context.WithCancel(d.ctx)
	encoded, _ := codec.Marshal(rules, d.ticket) // it holds only numbers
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
			d.ticket.selection.Skip += int64(block.To - block.From)
			d.ticket.selection.Take -= int64(block.To - block.From)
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

func (d *download) receive() (blocks.Block, error) {
	var header [headerBytes]byte
	if _, err := io.ReadFull(d, header[:]); errors.Is(err, io.EOF) {
		return blocks.Block{}, nil
	} else if err != nil {
		return blocks.Block{}, err
	}
	field := func(i int) int { return int(binary.LittleEndian.Uint32(header[4*i:])) }
	if field(0) > blocks.MaxFrame {
		return blocks.Block{}, status.Error(codes.DataLoss, "a frame is too large")
	}
	d.frame = blocks.Aligned(d.frame, field(0))
	_, err := io.ReadFull(d, d.frame)
	return blocks.Block{Frame: d.frame, From: field(1), To: field(2)}, err
}

// Close implements blocks.Reader.
func (d *download) Close() { d.cancel() }
