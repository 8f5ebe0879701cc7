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
	conn, err := o.dial(driver, grpc.WithKeepaliveParams(keepalive.ClientParameters{Time: 30 * time.Second, Timeout: driverPatience}))
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close() }()
	if err = join(ctx, conn, o); ctx.Err() != nil || errors.Is(err, io.EOF) {
		return nil
	}
	return errCluster.Errorf("the executor of %s has stopped: %s", driver, status.Convert(err).Message())
}

const leastMemory = 16 << 20

// join returns io.EOF if the driver ends in good order.
func join(ctx context.Context, conn *grpc.ClientConn, o *options) error {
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
	e := newExecutor(conn, stream, o, w)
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
	core.Worker
	others  *fetcher
	driver  *grpc.ClientConn
	loaders map[string]core.Loader
	tasks   sync.WaitGroup

	// stages belongs to the goroutine that receives orders.
	stages   map[dag.StageID]*stage
	programs leases[*round]
	copies   leases[copyKey]
	shared   leases[core.SharedID]

	sending sync.Mutex
	stream  grpc.ClientStream

	mu      sync.Mutex
	cancels map[dag.AttemptID]context.CancelFunc
	outputs map[dag.AttemptID]*blocks.Kept
}

type stage struct {
	ctx    context.Context
	cancel context.CancelFunc
	rounds []*round
}

type round struct {
	*description
	of *stage
}

func newExecutor(driver *grpc.ClientConn, stream grpc.ClientStream, o *options, w welcome) *executor {
	e := &executor{
		others: &fetcher{options: o, timeout: w.timeout}, driver: driver, stream: stream, loaders: map[string]core.Loader{},
		stages: map[dag.StageID]*stage{}, cancels: map[dag.AttemptID]context.CancelFunc{}, outputs: map[dag.AttemptID]*blocks.Kept{},
	}
	budget := memory.NewBudget(o.memoryLimit)
	e.Worker = core.Worker{
		Place: w.place, Scheduler: core.NewScheduler(o.cores), Budget: budget, Store: blocks.NewStore(budget, o.tempDir, w.quota),
		Fetch: e.fetch, FetchWhole: e.fetchWhole, Shared: e.fromDriver,
	}
	for name, newLoader := range core.Loaders {
		e.loaders[name] = newLoader(&e.Worker)
	}
	return e
}

// close leaves memory as it is if a task is stuck, perhaps in a user's function, and may still be using it.
func (e *executor) close() {
	ended := make(chan struct{})
	go func() { e.tasks.Wait(); close(ended) }()
	select {
	case <-ended:
	case <-time.After(stopPatience):
		_ = e.Store.Folder.Close()
		return
	}
	e.programs.drop(func(*round) bool { return true })
	e.shared.drop(func(core.SharedID) bool { return true })
	e.others.disconnectAll()
	_ = e.Store.Close() // what stays is swept by the next process
	e.Budget.Close()
}

func (e *executor) obey(ctx context.Context, o order) {
	switch o.kind {
	case launch:
		e.launch(ctx, o)
	case kill:
		e.kill(o.attempt)
	case discard:
		e.mu.Lock()
		kept := e.outputs[o.attempt]
		delete(e.outputs, o.attempt)
		e.mu.Unlock()
		kept.Release()
	case rest:
		if s := e.stages[o.stage]; s != nil {
			s.cancel()
			delete(e.stages, o.stage)
			e.programs.drop(func(r *round) bool { return r.of == s })
		}
	case forget:
		e.copies.drop(func(key copyKey) bool { return key.stage == o.stage })
	case unshare:
		e.shared.drop(func(id core.SharedID) bool { return id == o.shared })
	}
}

func (e *executor) kill(id dag.AttemptID) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if cancel := e.cancels[id]; cancel != nil {
		cancel()
		delete(e.cancels, id)
	}
}

func (e *executor) launch(ctx context.Context, o order) {
	s := e.stages[o.stage]
	if s == nil {
		s = &stage{}
		s.ctx, s.cancel = context.WithCancel(ctx)
		e.stages[o.stage] = s
	}
	if o.description != nil {
		s.rounds = append(s.rounds, &round{o.description, s})
	}
	r := s.rounds[o.round]
	e.mu.Lock()
	defer e.mu.Unlock()
	ctx, e.cancels[o.attempt] = context.WithCancel(s.ctx)
	e.tasks.Go(func() {
		err, end := errCluster.Errorf("a task ended its goroutine"), ending{attempt: o.attempt}
		defer func() {
			if e.kill(o.attempt); err != nil {
				end.failure = failureOf(err)
			}
			e.sending.Lock()
			defer e.sending.Unlock()
			_ = send(e.stream, end) // the goroutine that receives sees a broken stream too
		}()
		err = core.Protect(func() (err error) { end.output, err = e.run(ctx, r, o); return err })
	})
}

// loaded is a program, and the inputs that it was made for.
type loaded struct {
	core.Program
	inputs *dag.Inputs
}

func (e *executor) load(r *round) (core.Closer, error) {
	code, err := e.unwrap(r.of.ctx, r.code)
	if err != nil {
		return nil, err
	}
	encoded, err := e.unwrap(r.of.ctx, r.inputs)
	if err != nil {
		return nil, err
	}
	inputs, err := codec.Unmarshal[dag.Inputs](rules, encoded)
	if err != nil {
		return nil, err
	}
	program, err := e.loaders[r.loader](r.of.ctx, code, &inputs)
	return loaded{program, &inputs}, err
}

func (e *executor) run(ctx context.Context, r *round, o order) (*dag.Output, error) {
	made, release, err := e.programs.get(ctx, r, func() (core.Closer, error) { return e.load(r) })
	if err != nil {
		return nil, err
	}
	defer release()
	program := made.(loaded)
	output, err := program.Run(ctx, &dag.Attempt{ID: o.attempt, Task: o.task, Number: o.number, Place: e.Place, Inputs: program.inputs})
	if err != nil {
		return nil, err
	}
	kept := output.Local.(*blocks.Kept)
	if output.Local = nil; len(output.Report)+16*len(output.Rows) > maxMessage-maxInline {
		kept.Release()
		return nil, errCluster.Errorf("a task has over %s to tell its driver, in accumulators or sizes of partitions", memory.FormatBytes(maxMessage))
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	e.outputs[o.attempt] = kept
	return output, nil
}
