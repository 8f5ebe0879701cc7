package cluster

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net"
	"os"
	"runtime"
	"strings"
	"sync"
	"time"

	"github.com/apache/arrow-go/v18/arrow/flight/gen/flight"
	"google.golang.org/grpc"
	"google.golang.org/grpc/keepalive"
	"google.golang.org/grpc/metadata"

	grpcpeer "google.golang.org/grpc/peer"
	"google.golang.org/grpc/status"

	"github.com/flint/flint/internal/codec"
	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/rdd/core"
	"github.com/flint/flint/rdd/core/blocks"
	"github.com/flint/flint/rdd/core/dag"
	"github.com/flint/flint/storage"
)

const (
	// An executor waits joinPatience for its driver to appear, and stops if that is then silent for driverPatience.
	joinPatience, driverPatience = 2 * time.Minute, 10 * time.Minute
	// stopPatience is how long an executor waits for tasks that have been told to stop.
	stopPatience = 5 * time.Second
)

// Serve makes the process an executor of the driver at HOST:PORT, which must be the same binary, and waits up to two
// minutes for that to listen. It returns nil when the driver's session is closed, or ctx ends. Other executors reach
// this one at a free port of the address from which it reaches the driver.
func Serve(ctx context.Context, driver string, choices ...Option) error {
	o := chosen(choices)
	if o.cores = cmp.Or(o.cores, runtime.GOMAXPROCS(0)); o.memoryLimit == 0 {
		o.memoryLimit = memory.DefaultLimit()
	}
	if o.cores < 1 || o.memoryLimit < leastMemory {
		return errArgument.Errorf("an executor needs at least one core and 16 MiB, not %d and %d bytes", o.cores, o.memoryLimit)
	}
	stores, err := o.openStores()
	if err != nil {
		return err
	}
	defer stores.Close()
	conn, err := o.dial(driver, grpc.WithKeepaliveParams(keepalive.ClientParameters{Time: 30 * time.Second, Timeout: driverPatience}))
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close() }()
	if err = join(ctx, conn, o, stores); ctx.Err() != nil || errors.Is(err, io.EOF) {
		return nil
	}
	return errCluster.Errorf("the executor of %s has stopped: %s", driver, status.Convert(err).Message())
}

const leastMemory = 16 << 20

// join returns io.EOF if the driver ends in good order.
func join(ctx context.Context, conn *grpc.ClientConn, o *options, stores *storage.Stores) error {
	build, err := thisBuild()
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	stream, err := openControl(metadata.AppendToOutgoingContext(ctx, buildKey, build), conn)
	if err != nil {
		return err
	}
	us, _ := grpcpeer.FromContext(stream.Context())
	ip, _, _ := net.SplitHostPort(us.LocalAddr.String())
	listener, err := net.Listen("tcp", net.JoinHostPort(ip, "0"))
	if err != nil {
		return err
	}
	defer func() { _ = listener.Close() }()
	host, _ := os.Hostname()
	// If this fails, receive tells why.
	_ = send(stream, hello{listener.Addr().String(), cmp.Or(host, ip), o.cores, os.Getpid(), o.memoryLimit})
	w, err := receive[welcome](stream)
	if err != nil {
		return err
	}
	e := newExecutor(conn, stream, o, w, stores)
	server := o.newServer(w.timeout)
	flight.RegisterFlightServiceServer(server, flightServer{open: e.open})
	go func() { _ = server.Serve(listener) }() // others then fail to fetch, which the driver deals with
	for err == nil {
		var next order
		if next, err = receive[order](stream); err == nil {
			e.obey(ctx, next)
		}
	}
	cancel()
	server.Stop()
	e.close()
	return err
}

// openControl waits for a driver that is not listening yet, and for no other failure.
func openControl(ctx context.Context, conn *grpc.ClientConn) (grpc.ClientStream, error) {
	for start := time.Now(); ; time.Sleep(tick) {
		stream, err := conn.NewStream(ctx, &control, "/"+controlService+"/"+control.StreamName)
		if err == nil || !strings.Contains(err.Error(), "Error while dialing") || time.Since(start) > joinPatience {
			return stream, err
		}
	}
}

// executor carries out a driver's orders.
type executor struct {
	*core.Executor
	others  *fetcher
	driver  *grpc.ClientConn
	loaders map[string]core.Loader

	// rounds belongs to the goroutine that receives orders.
	rounds map[dag.StageID]map[dag.RoundID]*description
	copies core.Leases[copyKey]
	shared core.Leases[core.SharedID]

	sending sync.Mutex
	stream  grpc.ClientStream

	mu      sync.Mutex
	outputs map[dag.AttemptID]*blocks.Kept
}

func newExecutor(driver *grpc.ClientConn, stream grpc.ClientStream, o *options, w welcome, stores *storage.Stores) *executor {
	e := &executor{
		Executor: core.NewExecutor(o.cores, blocks.NewStore(memory.NewBudget(o.memoryLimit), o.tempDir, w.quota)),
		others:   &fetcher{options: o, timeout: w.timeout}, driver: driver, stream: stream, loaders: map[string]core.Loader{},
		rounds: map[dag.StageID]map[dag.RoundID]*description{}, outputs: map[dag.AttemptID]*blocks.Kept{},
	}
	e.Place, e.Shared = w.place, e.fromDriver
	e.Fetch, e.Copy = e.fetch, e.fetchCopy
	e.Stores = stores
	for name, newLoader := range core.Loaders {
		e.loaders[name] = newLoader(e.Executor)
	}
	return e
}

// close leaves memory as it is if a task is stuck, perhaps in a user's function, and may still be using it.
func (e *executor) close() {
	ended := make(chan struct{})
	go func() { e.Wait(); close(ended) }()
	select {
	case <-ended:
	case <-time.After(stopPatience):
		_ = e.Store.Folder.Close()
		return
	}
	e.shared.Drop(func(core.SharedID) bool { return true })
	e.others.disconnectAll()
	_ = e.Store.Close() // what stays is swept by the next process
	e.Budget.Close()
}

func (e *executor) obey(ctx context.Context, o order) {
	switch o.kind {
	case launch:
		e.launch(ctx, o)
	case kill:
		e.Kill(o.attempt)
	case discard:
		e.mu.Lock()
		kept := e.outputs[o.attempt]
		delete(e.outputs, o.attempt)
		e.mu.Unlock()
		kept.Release()
	case rest:
		delete(e.rounds, o.stage)
		e.Rest(o.stage)
	case forget:
		e.copies.Drop(func(key copyKey) bool { return key.stage == o.stage })
	case unshare:
		e.shared.Drop(func(id core.SharedID) bool { return id == o.shared })
	}
}

func (e *executor) launch(ctx context.Context, o order) {
	if e.rounds[o.stage] == nil {
		e.rounds[o.stage] = map[dag.RoundID]*description{}
	}
	if o.description != nil {
		e.rounds[o.stage][o.round] = o.description
	}
	described := e.rounds[o.stage][o.round]
	attempt := core.Attempt{ID: o.attempt, Stage: o.stage, Round: o.round, Task: o.task, Number: o.number}
	load := func(ctx context.Context) (core.Program, error) { return e.load(ctx, described) }
	e.Start(ctx, attempt, load, func(output *dag.Output, err error) {
		end := ending{attempt: o.attempt, output: output}
		if err == nil {
			err = e.keep(o.attempt, output)
		}
		if err != nil {
			end.output, end.failure = nil, failureOf(err)
		}
		e.sending.Lock()
		defer e.sending.Unlock()
		_ = send(e.stream, end) // the goroutine that receives sees a broken stream too
	})
}

func (e *executor) load(ctx context.Context, d *description) (core.Program, error) {
	code, err := e.unwrap(ctx, d.code)
	if err != nil {
		return nil, err
	}
	encoded, err := e.unwrap(ctx, d.inputs)
	if err != nil {
		return nil, err
	}
	inputs, err := codec.Unmarshal[dag.Inputs](rules, encoded)
	if err != nil {
		return nil, err
	}
	return e.loaders[d.loader](ctx, code, &inputs)
}

// keep takes the records out of an output, which then only describes them.
func (e *executor) keep(id dag.AttemptID, output *dag.Output) error {
	kept, _ := output.Local.(*blocks.Kept)
	output.Local = nil
	if len(output.Report)+16*len(output.Rows) > maxMessage-maxInline {
		kept.Release()
		return errCluster.Errorf("a task has over %s to tell its driver, in accumulators or sizes of partitions", memory.FormatBytes(maxMessage))
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	e.outputs[id] = kept
	return nil
}
