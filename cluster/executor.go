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
	e := newExecutor(stream, o, w, stores)
	server := o.newServer(w.timeout)
	flight.RegisterFlightServiceServer(server, flightServer{executor: e.Executor})
	go func() { _ = server.Serve(listener) }() // others then fail to fetch, which the driver deals with
	for err == nil {
		var next order
		if next, err = receiveOrder(stream); err == nil {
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
	loaders map[string]core.Loader

	// described has the order that began the latest round of each stage. It belongs to the goroutine that receives.
	described map[dag.StageID]order
	shared    core.Leases[core.SharedID]
	// unbuilt has, by SharedID, the bytes that nothing has been made of yet.
	unbuilt sync.Map

	sending sync.Mutex
	stream  grpc.ClientStream
}

func newExecutor(stream grpc.ClientStream, o *options, w welcome, stores *storage.Stores) *executor {
	e := &executor{
		Executor: core.NewExecutor(o.cores, blocks.NewStore(memory.NewBudget(o.memoryLimit), o.tempDir, w.quota)),
		others:   &fetcher{options: o, timeout: w.timeout}, stream: stream, loaders: map[string]core.Loader{},
		described: map[dag.StageID]order{},
	}
	e.Place, e.Shared = w.place, e.fromDriver
	e.FetchOthers, e.Ended = e.others.Fetch, e.report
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
	for stage := range e.described {
		e.Rest(stage)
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
		e.Discard(o.attempt)
	case rest:
		delete(e.described, o.stage)
		e.Rest(o.stage)
	case forget:
		e.Forget(o.stage)
	case share:
		e.unbuilt.Store(o.shared, o.bytes)
	case unshare:
		e.unbuilt.Delete(o.shared)
		e.shared.Drop(func(id core.SharedID) bool { return id == o.shared })
	}
}

func (e *executor) launch(ctx context.Context, o order) {
	if o.inputs != nil {
		e.described[o.stage] = o
	}
	first := e.described[o.stage]
	stage := &dag.Stage{ID: o.stage, Load: func(ctx context.Context, inputs *dag.Inputs) (dag.Program, error) {
		return e.loaders[o.loader](ctx, first.bytes, inputs)
	}}
	e.Launch(ctx, &dag.Attempt{ID: o.attempt, Stage: stage, Task: o.task, Number: o.number, Inputs: first.inputs})
}

func (e *executor) report(ended dag.Ended) {
	const otherFields = 256 << 10
	if output := ended.Output; ended.Err == nil && len(output.Report)+16*len(output.Rows)+otherFields > maxMessage {
		e.Discard(ended.Attempt)
		ended.Err = errCluster.Errorf("a task has over %s to tell its driver, in accumulators or sizes of partitions", memory.FormatBytes(maxMessage))
	}
	end := ending{attempt: ended.Attempt, output: ended.Output}
	if ended.Err != nil {
		end.output, end.failure = nil, failureOf(ended.Err)
	}
	e.sending.Lock()
	defer e.sending.Unlock()
	_ = send(e.stream, end) // the goroutine that receives sees a broken stream too
}

func (e *executor) fromDriver(ctx context.Context, id core.SharedID, build func([]byte) (core.Releaser, error)) (core.Releaser, func(), error) {
	return e.shared.Get(ctx, id, func() (core.Releaser, error) {
		data, ok := e.unbuilt.Load(id)
		if !ok {
			return nil, errors.New("the driver no longer shares that")
		}
		built, err := build(data.([]byte))
		if err == nil {
			e.unbuilt.Delete(id)
		}
		return built, err
	})
}
