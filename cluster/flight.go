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
	// The bodies of a DoGet, joined, are frames, each after its length. A body has at most chunkBytes.
	chunkBytes = 256 << 10
	// A fetch that breaks is taken up again so many times.
	fetchRetries, retryWait = 3, 50 * time.Millisecond
)

// ticket names frames by numbers only, which are looked up and never become a path.
type ticket struct {
	// id is that of an attempt, or on the driver, of shared bytes. skip counts the frames that have arrived before.
	id             int64
	from, to, skip int
}

type flightServer struct {
	flight.UnimplementedFlightServiceServer
	open func(ticket) (blocks.Frames, error)
}

// DoGet implements Flight's.
func (s flightServer) DoGet(request *flight.Ticket, stream flight.FlightService_DoGetServer) error {
	t, err := codec.Unmarshal[ticket](rules, request.Ticket)
	if err != nil {
		return status.Error(codes.InvalidArgument, err.Error())
	}
	frames, err := s.open(t)
	if err != nil {
		return status.Error(codes.NotFound, err.Error())
	}
	defer frames.Close()
	out := writers.Get().(*bufio.Writer)
	defer writers.Put(out)
	defer out.Reset(nil)
	out.Reset(chunkWriter{stream})
	for n := 0; err == nil; n++ {
		var frame []byte
		if frame, err = frames.Next(); err != nil {
			return status.Error(codes.DataLoss, err.Error())
		} else if frame == nil {
			return out.Flush()
		} else if n >= t.skip {
			_, _ = out.Write(binary.LittleEndian.AppendUint32(out.AvailableBuffer(), uint32(len(frame)))) // its error lasts
			_, err = out.Write(frame)
		}
	}
	return err
}

var writers = sync.Pool{New: func() any { return bufio.NewWriterSize(nil, chunkBytes) }}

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
func (f *fetcher) Fetch(ctx context.Context, output *dag.Output, from, to int) (blocks.Frames, error) {
	conn, err := f.connect(output.Place.Address)
	if err != nil {
		return nil, err
	}
	return newDownload(ctx, conn, ticket{id: int64(output.Attempt), from: from, to: to}, f.timeout, func(cause error) error {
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
	return d.Next()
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

// Next implements blocks.Frames.
func (d *download) Next() ([]byte, error) {
	for retries := 0; ; retries++ {
		var length [4]byte
		_, err := io.ReadFull(d, length[:])
		size := binary.LittleEndian.Uint32(length[:])
		if errors.Is(err, io.EOF) {
			return nil, nil
		} else if err == nil && size > blocks.MaxFrame {
			err = status.Error(codes.DataLoss, "a frame is too large")
		} else if err == nil {
			d.frame = blocks.Aligned(d.frame, int(size))
			if _, err = io.ReadFull(d, d.frame); err == nil {
				d.ticket.skip++
				return d.frame, nil
			}
		}
		if d.cancel(); d.ctx.Err() != nil {
			return nil, context.Cause(d.ctx)
		} else if retries == fetchRetries || status.Code(err) != codes.Unavailable {
			return nil, d.explain(err)
		}
		time.Sleep(retryWait)
		d.ask()
	}
}

// Close implements blocks.Frames.
func (d *download) Close() { d.cancel() }
