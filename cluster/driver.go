package cluster

import (
	"cmp"
	"context"
	"errors"
	"net"
	"strconv"
	"sync"
	"time"

	"github.com/apache/arrow-go/v18/arrow/flight/gen/flight"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"

	"github.com/flint/flint/internal/conf"
	"github.com/flint/flint/rdd/core"
	"github.com/flint/flint/rdd/core/blocks"
	"github.com/flint/flint/rdd/core/dag"
)

// tick is how often the scheduler looks at waiting and slow tasks.
const tick = 100 * time.Millisecond

// driver is a core.Cluster.
type driver struct {
	*fetcher
	jobs     dag.Driver
	address  string
	server   *grpc.Server
	settings conf.Settings
	memory   int64
	// children is nil unless the driver starts its executors.
	children *children

	life    context.Context
	end     context.CancelFunc
	running sync.WaitGroup

	mu         sync.Mutex
	peers      map[*peer]bool
	joined     int
	shared     map[core.SharedID][]byte
	lastShared core.SharedID
}

// listen returns a driver that takes no executor until serve is called. The memory is what it supposes them to have.
func listen(address string, o *options, settings conf.Settings, memory int64) (_ *driver, serve func(), _ error) {
	if err := o.check(address); err != nil {
		return nil, nil, err
	}
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return nil, nil, errCluster.Errorf("the driver cannot listen: %w", err)
	}
	timeout := max(conf.NetworkTimeout.Get(settings), tick)
	d := &driver{
		fetcher: &fetcher{options: o, timeout: timeout}, address: listener.Addr().String(), server: o.newServer(timeout),
		settings: settings, memory: memory, peers: map[*peer]bool{}, shared: map[core.SharedID][]byte{},
	}
	d.life, d.end = context.WithCancel(context.Background())
	join := control
	join.Handler = func(_ any, stream grpc.ServerStream) error { return d.join(stream) }
	d.server.RegisterService(&grpc.ServiceDesc{ServiceName: controlService, Streams: []grpc.StreamDesc{join}}, nil)
	flight.RegisterFlightServiceServer(d.server, flightServer{open: d.openShared})
	return d, func() {
		d.running.Go(func() { _ = d.server.Serve(listener) }) // jobs then find that they have no executors
		d.running.Go(d.keepTime)
	}, nil
}

func (d *driver) keepTime() {
	ticker := time.NewTicker(tick)
	defer ticker.Stop()
	for {
		select {
		case <-ticker.C:
			d.jobs.Post(dag.Tick{})
		case <-d.life.Done():
			return
		}
	}
}

// Close ends each executor's stream, which is its signal to clean up and stop.
func (d *driver) Close() error {
	d.end()
	d.disconnectAll()
	force := time.AfterFunc(time.Second, d.server.Stop)
	d.server.GracefulStop()
	force.Stop()
	d.running.Wait()
	d.children.wait()
	return nil
}

// Driver implements core.Cluster.
func (d *driver) Driver() *dag.Driver { return &d.jobs }

// Slots implements core.Cluster.
func (d *driver) Slots() (slots int) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for p := range d.peers {
		slots += p.slots
	}
	// A job that is planned before executors have joined should still be able to use a few.
	const supposed = 4
	return cmp.Or(slots, supposed)
}

// Memory implements core.Cluster.
func (d *driver) Memory() (least int64) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for p := range d.peers {
		least = min(cmp.Or(least, p.memory), p.memory)
	}
	return cmp.Or(least, d.memory)
}

// Share implements core.Cluster.
func (d *driver) Share(data []byte) (core.SharedID, func()) {
	id := d.share(data)
	return id, func() {
		d.unshare(id)
		d.mu.Lock()
		defer d.mu.Unlock()
		for p := range d.peers {
			p.post(order{kind: unshare, shared: id}, nil)
		}
	}
}

func (d *driver) share(data []byte) core.SharedID {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.lastShared++
	d.shared[d.lastShared] = data
	return d.lastShared
}

func (d *driver) unshare(id core.SharedID) {
	d.mu.Lock()
	defer d.mu.Unlock()
	delete(d.shared, id)
}

func (d *driver) openShared(t ticket) (blocks.Reader, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	data, ok := d.shared[core.SharedID(t.id)]
	if !ok {
		return nil, errors.New("the driver no longer shares that")
	}
	return &oneFrame{data}, nil
}

type oneFrame struct{ data []byte }

func (f *oneFrame) Next() (blocks.Block, error) {
	block := blocks.Block{Frame: f.data}
	f.data = nil
	return block, nil
}

func (*oneFrame) Close() {}

// join serves one executor for as long as it is there.
func (d *driver) join(stream grpc.ServerStream) error {
	build, err := thisBuild()
	if theirs := metadata.ValueFromIncomingContext(stream.Context(), buildKey); err != nil {
		return status.Errorf(codes.Internal, "the driver cannot read its own program: %v", err)
	} else if len(theirs) != 1 || theirs[0] != build {
		return status.Error(codes.FailedPrecondition, "the executor is another build than the driver; copy the driver's binary, and run that")
	}
	h, err := receive[hello](stream)
	if err != nil {
		return err
	} else if err := d.options.check(h.address); err != nil {
		return status.Error(codes.FailedPrecondition, err.Error())
	}
	p := &peer{hello: h, driver: d, stream: stream, wake: make(chan struct{}, 1), rounds: map[dag.StageID]*rounds{}}
	d.mu.Lock()
	d.joined++
	place := dag.Place{Executor: strconv.Itoa(d.joined), Host: h.host, Address: h.address}
	d.peers[p] = true
	d.mu.Unlock()
	defer func() {
		d.mu.Lock()
		delete(d.peers, p)
		d.mu.Unlock()
		d.jobs.Post(dag.Left{Executor: place.Executor})
		d.disconnect(place.Address)
		d.children.lost(h.process)
	}()
	if err := send(stream, welcome{place, d.timeout, conf.SpillQuota.Get(d.settings)}); err != nil {
		return err
	}
	d.jobs.Add(place, h.slots, p)
	d.children.joined(h.process)
	return p.serve()
}
